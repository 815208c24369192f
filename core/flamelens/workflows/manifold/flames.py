"""A resumable sweep of free flames over equivalence ratio."""

import hashlib
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import cantera as ct

from flamelens.errors import FlamelensError
from flamelens.jobs.executor import Failure, open_executor, run_tasks
from flamelens.jobs.progress import Progress, silent
from flamelens.readers.flames import read_flame
from flamelens.simulation.flames import FlameRequest, Mixture, solve_flame
from flamelens.simulation.fuels import load_mechanism
from flamelens.study.flame import Flame
from flamelens.study.flame_folder import (
    FailedFlame,
    FlameRecord,
    read_record,
    stored_flame,
    write_flame,
    write_record,
)

EQUIVALENCE_RATIOS = tuple(tenths / 10 for tenths in range(5, 21))
COLDEST, HOTTEST = 200.0, 1000.0  # K: hotter gas ignites by itself, and has no flame speed
# Flames a wave adds on each side. More would fill more cores, but each would start from a worse guess.
REACH = 2


@dataclass(frozen=True)
class FlameSweep:
    """`speeds` maps the equivalence ratio of each stored flame to its speed in m/s."""

    folder: Path
    record: FlameRecord
    speeds: dict[float, float]


def solve_flames(
    folder: Path,
    *,
    mechanism: str,
    fuel: str,
    temperature: float,
    equivalence_ratios: Iterable[float] = EQUIVALENCE_RATIOS,
    phase: str | None = None,
    compress: bool = False,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress = silent,
) -> FlameSweep:
    """Solves the flames that `folder` lacks. One that fails is recorded, and tried again by a rerun."""
    ratios = sorted(set(equivalence_ratios))
    _check(temperature, ratios)
    mixture = Mixture(load_mechanism(mechanism, phase), fuel, temperature)
    record = _open_record(folder, mixture)
    solved: dict[float, Flame] = {}
    missing = {ratio for ratio in ratios if stored_flame(folder, ratio) is None}
    with open_executor(workers=workers, scheduler=scheduler) as executor:
        write_record(folder, record)
        progress(len(ratios) - len(missing), len(ratios))
        for wave in _waves(ratios):
            requests = [FlameRequest(mixture, r, _nearest(solved, r)) for r in wave if r in missing]
            for request, outcome in run_tasks(executor, solve_flame, requests):
                record = _store(folder, record, request.equivalence_ratio, outcome, compress)
                missing.remove(request.equivalence_ratio)
                progress(len(ratios) - len(missing), len(ratios))
            # Guesses come from the files, so that a resumed sweep sees the digits an unbroken one does.
            solved |= {ratio: read_flame(path) for ratio in wave if (path := stored_flame(folder, ratio))}
    speeds = {
        r: float(flame.velocity[0]) for r, flame in sorted(solved.items()) if flame.velocity is not None
    }
    return FlameSweep(folder, record, speeds)


def _store(
    folder: Path, record: FlameRecord, ratio: float, outcome: Flame | Failure, compress: bool
) -> FlameRecord:
    """The record goes first: a kill in between then leaves a flame to redo, never a stale failure."""
    failures = [failure for failure in record.failures if failure.equivalence_ratio != ratio]
    if isinstance(outcome, Failure):
        failures.append(FailedFlame(ratio, outcome.reason))
    record = replace(record, failures=tuple(sorted(failures, key=lambda failure: failure.equivalence_ratio)))
    write_record(folder, record)
    if isinstance(outcome, Flame):
        write_flame(folder, outcome, compress=compress)
    return record


def _check(temperature: float, ratios: Sequence[float]) -> None:
    if not COLDEST <= temperature <= HOTTEST:
        raise FlamelensError(
            f"--temperature is {temperature:g}. Give the unburnt gas's in kelvin, {COLDEST:g} to {HOTTEST:g}."
        )
    if not ratios or not all(math.isfinite(ratio) and ratio > 0 for ratio in ratios):
        raise FlamelensError("--phi needs positive equivalence ratios, such as --phi 0.8 --phi 1.2.")


def _open_record(folder: Path, mixture: Mixture) -> FlameRecord:
    """The folder's record, new or resumed. Flames of another mixture are never mixed in."""
    mixture.gas(1.0)  # refuses a bad fuel before anything is written
    chemistry = mixture.mechanism.yaml.partition("\nphases:")[2]  # what precedes it holds today's date
    wanted = FlameRecord(
        mechanism=Path(mixture.mechanism.name).name,
        mechanism_digest=hashlib.sha256(chemistry.encode()).hexdigest()[:16],
        fuel=mixture.fuel,
        temperature=mixture.temperature,
        solver=f"Cantera {ct.__version__}, free flame in air at 1 atm, mixture-averaged transport",
        species_with_estimated_transport=len(mixture.mechanism.estimated),
    )
    found = read_record(folder)
    if found is None:
        if any(folder.glob("[!.]*")):
            raise FlamelensError(f"{folder} already holds other files. Give -o a new or empty folder.")
        return wanted
    if replace(found, failures=(), mechanism=wanted.mechanism) != wanted:
        raise FlamelensError(
            f"{folder} holds flames of another mixture or solver: {found.fuel} at {found.temperature:g} K, "
            f"{found.mechanism}, {found.solver}. Give -o another folder."
        )
    return found


def _waves(ratios: Sequence[float]) -> list[list[float]]:
    """Sorted ratios in groups that can be solved at once, outward from the one nearest 1."""
    first = min(range(len(ratios)), key=lambda index: abs(ratios[index] - 1.0))
    waves: dict[int, list[float]] = {}
    for index, ratio in enumerate(ratios):
        waves.setdefault(math.ceil(abs(index - first) / REACH), []).append(ratio)
    return [waves[number] for number in sorted(waves)]


def _nearest(solved: dict[float, Flame], ratio: float) -> Flame | None:
    return solved[min(solved, key=lambda other: abs(other - ratio))] if solved else None
