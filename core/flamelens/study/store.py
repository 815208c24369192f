"""A study on disk: `study.json`, and one file a case under `cases/`."""

import hashlib
from dataclasses import asdict, dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from flamelens.arrays import Floats
from flamelens.errors import FlamelensError
from flamelens.files import atomic_path
from flamelens.study.cases import Case, FailedCase, Fidelity, FieldSummary, PlannedCase, Split
from flamelens.study.description import Description
from flamelens.study.geometry import BlockGeometry, Design, Geometry
from flamelens.study.lattice import gridded
from flamelens.study.mesh import Mesh
from flamelens.study.resampling import raster, resample
from flamelens.study.shapes import SampledGeometry
from flamelens.study.solution import Solution

FORMAT_VERSION = 1
MANIFEST = "study.json"


@dataclass(frozen=True)
class _Version:
    format: int


@dataclass(frozen=True)
class _Manifest(_Version):
    description: Description
    cases: tuple[Case, ...]
    failures: tuple[FailedCase, ...]


@dataclass(frozen=True)
class Study:
    """Methods that write return the changed study. Fields are read from disk on demand.

    With `case_folder`, it borrows the cases of the study there, and keeps only its models in `folder`.
    """

    folder: Path
    description: Description
    cases: tuple[Case, ...] = ()
    failures: tuple[FailedCase, ...] = ()
    case_folder: Path | None = None

    @classmethod
    def open(cls, folder: Path) -> "Study":
        path = folder / MANIFEST
        if not path.is_file():
            raise FlamelensError(
                f"{folder} is not a study: it has no {MANIFEST}. "
                "Make one with `flamelens import` or `campaign`."
            )
        content = path.read_bytes()
        try:
            version = msgspec.json.decode(content, type=_Version).format
            if version > FORMAT_VERSION:
                raise FlamelensError(
                    f"{folder} has format {version}, and this flamelens reads up to {FORMAT_VERSION}. "
                    "Upgrade flamelens."
                )
            manifest = msgspec.json.decode(content, type=_Manifest, dec_hook=_geometry)
        except msgspec.DecodeError as error:
            raise FlamelensError(f"{path} is damaged ({error}). Restore it from a copy.") from error
        return cls(folder, manifest.description, manifest.cases, manifest.failures)

    def select(self, fidelity: Fidelity, split: Split) -> list[Case]:
        return [case for case in self.cases if (case.fidelity, case.split) == (fidelity, split)]

    def case_at(self, design: Design, fidelity: Fidelity) -> Case | None:
        return next((c for c in self.cases if c.fidelity == fidelity and c.design == design), None)

    def solution(self, case: Case) -> Solution:
        """On a rectilinear grid. The arrays may be shared with other callers: copy before changing them."""
        if case.mesh:
            return gridded(self.mesh(case), self.own_values(case), self.description.geometry, case.design)
        return _read(self.path(case), case.digest)

    def own_values(self, case: Case) -> dict[str, Floats]:
        """An imported case's fields as its file held them, on the samples of `mesh(case)`."""
        from flamelens.study.mesh_files import read_values

        return read_values(self.path(case), [field.name for field in self.description.fields])

    def mesh(self, case: Case) -> Mesh:
        from flamelens.study.mesh_files import read_mesh

        return read_mesh(mesh_path(self.case_folder or self.folder, case))

    def training_digest(self) -> str:
        """Changes whenever a model trained on this study would."""
        training = [(c.design, c.fidelity, c.digest) for c in self.cases if c.split == "train"]
        described = (self.description.parameters, self.description.fields, self.description.geometry)
        return hashlib.sha256(msgspec.json.encode((described, training), order="sorted")).hexdigest()

    def add(self, planned: PlannedCase, solution: Solution, *, origin: str, cost: float | None) -> "Study":
        """Stores the case, and forgets any earlier failure of it."""
        from flamelens.study.netcdf import write_solution

        digest = hashlib.sha256()
        for _, values in sorted(solution.fields.items()):
            digest.update(values.astype(np.float32).tobytes())
        case = Case(
            **asdict(planned),
            origin=origin,
            cost=cost,
            cells=int(solution.grid.fluid.sum()),
            digest=digest.hexdigest()[:16],
            summary=self.summarise(planned.design, solution),
        )
        write_solution(self.path(case), solution, self.description)
        others = self._without(planned)
        return replace(others, cases=tuple(sorted((*others.cases, case), key=lambda c: c.name))).save()

    def add_failure(self, planned: PlannedCase, reason: str) -> "Study":
        others = self._without(planned)
        failures = sorted(
            (*others.failures, FailedCase(**asdict(planned), reason=reason)), key=lambda c: c.name
        )
        return replace(others, failures=tuple(failures)).save()

    def save(self) -> "Study":
        manifest = _Manifest(FORMAT_VERSION, self.description, self.cases, self.failures)
        with atomic_path(self.folder / MANIFEST) as partial:
            partial.write_bytes(msgspec.json.format(msgspec.json.encode(manifest), indent=1) + b"\n")
        return self

    def summarise(self, design: Design, solution: Solution) -> dict[str, FieldSummary]:
        cells = raster(self.description.geometry, design)
        summary = {}
        for field in self.description.fields:
            own = solution.fields[field.name]
            values = resample(own, solution.grid, cells)[cells.fluid]
            figures = (np.nanmin(own), np.nanmax(own), values.mean(), np.abs(values).mean())
            summary[field.name] = FieldSummary(*(float(f"{figure:.6g}") for figure in figures))
        return summary

    def _without(self, planned: PlannedCase) -> "Study":
        return replace(
            self,
            cases=tuple(case for case in self.cases if case.name != planned.name),
            failures=tuple(case for case in self.failures if case.name != planned.name),
        )

    def path(self, case: PlannedCase) -> Path:
        return case_path(self.case_folder or self.folder, case)


def case_path(folder: Path, case: PlannedCase) -> Path:
    """An imported case's file is named after its content, so no user's text becomes a path."""
    return folder / "cases" / f"{case.digest if isinstance(case, Case) and case.mesh else case.name}.nc"


def mesh_path(folder: Path, case: Case) -> Path:
    return folder / "meshes" / f"{case.mesh}.nc"


def _geometry(_: type, stored: Any) -> Geometry:
    return msgspec.convert(stored, SampledGeometry if "shapes" in stored else BlockGeometry)


@lru_cache(maxsize=8)
def _read(path: Path, digest: str) -> Solution:
    # Deferred: HDF5 is slow to import, and predicting needs no case.
    from flamelens.study.netcdf import read_solution

    return read_solution(path)
