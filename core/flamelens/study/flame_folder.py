"""Solved flames on disk: one Cantera-style CSV a flame, and `flames.json` to say what they are."""

import io
import lzma
from dataclasses import dataclass
from pathlib import Path

import msgspec
import numpy as np

from flamelens.errors import FlamelensError
from flamelens.files import atomic_path
from flamelens.study.flame import Flame

FORMAT_VERSION = 1
MANIFEST = "flames.json"
ROUND_OFF = 1e-15  # a million times below the solver's tolerance: such digits only fill the disk


@dataclass(frozen=True)
class FailedFlame:
    equivalence_ratio: float
    reason: str


@dataclass(frozen=True)
class FlameRecord:
    """What a folder's flames were solved with. `temperature` is the unburnt gas's, in K."""

    mechanism: str
    mechanism_digest: str
    fuel: str
    temperature: float
    solver: str
    species_with_estimated_transport: int
    failures: tuple[FailedFlame, ...] = ()
    format: int = FORMAT_VERSION


def read_record(folder: Path) -> FlameRecord | None:
    """None for a folder that `flames` did not write."""
    path = folder / MANIFEST
    if not path.is_file():
        return None
    try:
        record = msgspec.json.decode(path.read_bytes(), type=FlameRecord)
    except msgspec.DecodeError as error:
        raise FlamelensError(f"{path} is damaged ({error}). Restore it, or delete it.") from error
    if record.format > FORMAT_VERSION:
        raise FlamelensError(f"{path} has the newer format {record.format}. Upgrade flamelens.")
    return record


def write_record(folder: Path, record: FlameRecord) -> None:
    with atomic_path(folder / MANIFEST) as partial:
        partial.write_bytes(msgspec.json.format(msgspec.json.encode(record), indent=1) + b"\n")


def stored_flame(folder: Path, equivalence_ratio: float) -> Path | None:
    paths = (_path(folder, equivalence_ratio, compress) for compress in (False, True))
    return next((path for path in paths if path.is_file()), None)


def write_flame(folder: Path, flame: Flame, *, compress: bool = False) -> None:
    assert flame.equivalence_ratio is not None
    assert flame.position is not None
    assert flame.velocity is not None
    states = np.where(np.abs(flame.states) < ROUND_OFF, 0.0, flame.states)
    # Quoted, since some mechanisms have commas in their species' names.
    species = [f'"Y_{name}"' if "," in name else f"Y_{name}" for name in flame.names[1:]]
    text = io.BytesIO()
    np.savetxt(
        text,
        np.column_stack([flame.position, flame.velocity, states]),
        fmt=["%.10g", "%.6g", "%.6g"] + ["%.5g"] * (len(flame.names) - 1),
        delimiter=",",
        header=",".join(["grid", "velocity", "T", *species]),
        comments="",
        encoding="utf-8",
    )
    with atomic_path(_path(folder, flame.equivalence_ratio, compress)) as partial:
        partial.write_bytes(lzma.compress(text.getvalue()) if compress else text.getvalue())


def _path(folder: Path, equivalence_ratio: float, compress: bool) -> Path:
    return folder / f"phi_{float(equivalence_ratio)}.csv{'.xz' if compress else ''}"
