"""From a study's cases to its kriging models."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import count

import numpy as np
from threadpoolctl import threadpool_limits

from flamelens.analysis.comparison import FIDELITIES
from flamelens.errors import FlamelensError
from flamelens.jobs.progress import Progress, silent
from flamelens.models.alignment import Alignment
from flamelens.models.kriging import FUSED, HIGH, LOW
from flamelens.models.kriging.emulator import Fusion
from flamelens.models.kriging.model import Level
from flamelens.models.storage import StoredModel
from flamelens.study.cases import Case
from flamelens.study.store import Study
from flamelens.trainers.kriging.emulators import Snapshots, fit_emulator, fit_fusion

LEAST_DESIGNS = 2


@dataclass(frozen=True)
class AlignedCases:
    """One fidelity's training data, by field."""

    alignment: Alignment
    snapshots: Mapping[str, Snapshots]
    logarithmic: tuple[str, ...]


def fit(study: Study, progress: Progress = silent) -> dict[str, StoredModel]:
    """The multi-fidelity model and its single-fidelity forms. With one fidelity, it is that form."""
    cases = {fidelity: found for fidelity in FIDELITIES if (found := study.select(fidelity, "train"))}
    if not cases:
        raise FlamelensError(f"{study.folder} has no training cases.")
    steps, total = count(1), 2 * len(cases) + 1
    data, levels = {}, {}
    for fidelity, found in cases.items():
        data[fidelity] = align_cases(study, found)
        progress(next(steps), total)
        levels[fidelity] = fit_level(data[fidelity])
        progress(next(steps), total)
    fusions = fit_fusions(data["high"], levels["high"], levels["low"]) if len(levels) == 2 else {}
    progress(total, total)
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
    finest = max(cases, key=lambda case: case.cells)
    alignment = Alignment.like(description.geometry, finest.design, study.solution(finest).grid)
    names = [field.name for field in description.fields]
    values = np.zeros((len(names), len(designs), alignment.fluid.sum()))
    for case, row in zip(cases, twins, strict=True):
        solution = study.solution(case)
        fields = np.stack([solution.fields[name] for name in names])
        values[:, row] += alignment.gather(case.design, solution.grid, fields) / repeats[row]
    areas = np.mean([alignment.areas(case.design) for case in cases], axis=0)

    logarithmic = _logarithmic(study)
    snapshots = {
        name: Snapshots(designs, np.log(field) if name in logarithmic else field, areas)
        for name, field in zip(names, values, strict=True)
    }
    return AlignedCases(alignment, snapshots, logarithmic)


# The matrices are small, so BLAS threads would only wait for each other.
@threadpool_limits.wrap(limits=1, user_api="blas")
def fit_level(data: AlignedCases) -> Level:
    return Level(
        data.alignment, {name: fit_emulator(each) for name, each in data.snapshots.items()}, data.logarithmic
    )


@threadpool_limits.wrap(limits=1, user_api="blas")
def fit_fusions(data: AlignedCases, high: Level, low: Level) -> dict[str, Fusion]:
    lift = low.alignment.lift_to(high.alignment)
    return {
        name: fit_fusion(each, high.emulators[name], low.emulators[name], lift)
        for name, each in data.snapshots.items()
    }


def _logarithmic(study: Study) -> tuple[str, ...]:
    """Fields whose error is relative are fitted as logarithms, if they are positive."""
    training = [case for case in study.cases if case.split == "train"]
    return tuple(
        field.name
        for field in study.description.fields
        if field.error_scale == "local" and all(case.summary[field.name].low > 0 for case in training)
    )
