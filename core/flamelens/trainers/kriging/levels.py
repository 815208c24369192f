"""From a study's cases to its kriging models."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import count

import numpy as np
from threadpoolctl import threadpool_limits

from flamelens.analysis.comparison import FIDELITIES
from flamelens.errors import FlamelensError
from flamelens.jobs.progress import Progress, silent
from flamelens.models.alignment import Alignment, form_for, lift
from flamelens.models.kriging import FUSED, HIGH, LOW
from flamelens.models.kriging.emulator import Fusion
from flamelens.models.kriging.model import Level
from flamelens.models.storage import StoredModel
from flamelens.study.cases import Case, Fidelity
from flamelens.study.store import Study
from flamelens.trainers.kriging.emulators import Snapshots, fit_emulator, fit_fusion

LEAST_DESIGNS = 2
# Cases x cells x fields. Past it, fields are read one at a time and in single precision, to bound the memory.
_MOST_VALUES_AT_ONCE = 30_000_000
_MOST_AREAS = 200


@dataclass(frozen=True)
class AlignedCases:
    """One fidelity's training data, by field."""

    alignment: Alignment
    snapshots: Mapping[str, Snapshots]
    logarithmic: tuple[str, ...]
    central_design: Mapping[str, float]


def fit(study: Study, progress: Progress = silent) -> dict[str, StoredModel]:
    """The multi-fidelity model and its single-fidelity forms. With one fidelity, it is that form."""
    cases = {fidelity: found for fidelity in FIDELITIES if (found := study.select(fidelity, "train"))}
    if not cases:
        raise FlamelensError(f"{study.folder} has no training cases.")
    parts = _parts(study)
    steps, total = count(1), len(parts) * (2 * len(cases) + 1)
    levels: dict[Fidelity, Level] = {}
    fusions: dict[str, Fusion] = {}
    for part in parts:
        for fidelity, found in cases.items():
            data = align_cases(part, found)
            progress(next(steps), total)
            level = fit_level(data)
            earlier = levels[fidelity].emulators if fidelity in levels else {}
            levels[fidelity] = Level(level.alignment, earlier | level.emulators, _logarithmic(study))
            progress(next(steps), total)
        if len(levels) == 2:
            fusions |= fit_fusions(data, levels["high"], levels["low"])
        progress(next(steps), total)
    stored = {
        HIGH if fidelity == "high" else LOW: StoredModel.pack(level) for fidelity, level in levels.items()
    }
    return stored | {FUSED: StoredModel.pack(fusions)}


def align_cases(study: Study, cases: Sequence[Case]) -> AlignedCases:
    """Cases that repeat a design are averaged: left out alone, each would be predicted by its twin."""
    description = study.description
    points = np.array([description.unit_cube(case.design) for case in cases])
    designs, twins, repeats = np.unique(points, axis=0, return_inverse=True, return_counts=True)
    if len(designs) < LEAST_DESIGNS:
        raise FlamelensError(
            f"Kriging needs {LEAST_DESIGNS} different {cases[0].fidelity}-fidelity training designs, "
            f"and the study has {len(designs)}. Add cases."
        )
    alignment = form_for(description.geometry, cases).of(study, cases)
    areas = np.mean(
        [alignment.areas(case.design) for case in cases[:: 1 + len(cases) // _MOST_AREAS]], axis=0
    )
    names = [field.name for field in description.fields]
    shape = (len(names), len(designs), len(areas))
    values = np.zeros(shape, np.float32 if np.prod(shape) > _MOST_VALUES_AT_ONCE else float)
    for case, row in zip(cases, twins, strict=True):
        values[:, row] += alignment.read(study, case) / repeats[row]

    logarithmic = _logarithmic(study)
    snapshots = {
        name: Snapshots(designs, np.log(field) if name in logarithmic else field, areas)
        for name, field in zip(names, values, strict=True)
    }
    return AlignedCases(alignment, snapshots, logarithmic, description.design({}))


# The matrices are small, so BLAS threads would only wait for each other.
@threadpool_limits.wrap(limits=1, user_api="blas")
def fit_level(data: AlignedCases) -> Level:
    return Level(
        data.alignment, {name: fit_emulator(each) for name, each in data.snapshots.items()}, data.logarithmic
    )


@threadpool_limits.wrap(limits=1, user_api="blas")
def fit_fusions(data: AlignedCases, high: Level, low: Level) -> dict[str, Fusion]:
    lifted = lift(low.alignment, high.alignment, data.central_design)
    return {
        name: fit_fusion(each, high.emulators[name], low.emulators[name], lifted)
        for name, each in data.snapshots.items()
    }


def _parts(study: Study) -> list[Study]:
    """The study itself if it is small, and else one for each field."""
    description = study.description
    if len(description.fields) * sum(case.cells for case in study.cases) <= _MOST_VALUES_AT_ONCE:
        return [study]
    return [replace(study, description=replace(description, fields=(field,))) for field in description.fields]


def _logarithmic(study: Study) -> tuple[str, ...]:
    """Fields whose error is relative are fitted as logarithms, if they are positive."""
    training = [case for case in study.cases if case.split == "train"]
    return tuple(
        field.name
        for field in study.description.fields
        if field.error_scale == "local" and all(case.summary[field.name].low > 0 for case in training)
    )
