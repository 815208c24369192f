"""From a study's cases to its kriging models."""

import dataclasses
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import count, product

import numpy as np
from threadpoolctl import threadpool_limits

from flamelens.analysis.comparison import FIDELITIES
from flamelens.arrays import Floats
from flamelens.errors import FlamelensError
from flamelens.jobs.progress import Progress, silent
from flamelens.models.alignment import Alignment, MaskedAlignment, ScaledAlignment, form_for, lift
from flamelens.models.alignment.scaled import Axes, bounds_of, even_grid, moving_axes, outlining
from flamelens.models.kriging import FUSED, HIGH, LOW
from flamelens.models.kriging.emulator import Fusion
from flamelens.models.kriging.model import Level
from flamelens.models.storage import StoredModel
from flamelens.study.cases import Case, Fidelity
from flamelens.study.resampling import resample
from flamelens.study.store import Study
from flamelens.trainers.kriging.emulators import Snapshots, fit_emulator, fit_fusion
from flamelens.trainers.kriging.likelihood import fit_process

LEAST_DESIGNS = 2
# Cases x cells x fields. Past it, fields are read one at a time and in single precision, to bound the memory.
_MOST_VALUES_AT_ONCE = 30_000_000
_MOST_AREAS = 200
# The trial of whether to scale a masked grid is kept small beside the fit itself.
_TRIAL_CASES, _TRIAL_FIELDS, _TRIAL_SHAPE = 32, 6, (96, 48)
_TRIAL_RESOLUTION = 1e-3  # of a field's range: smaller errors decide nothing
_WORTH_SCALING = 0.95  # the ratio of errors that each scaled axis must earn


@dataclass(frozen=True)
class AlignedCases:
    """One fidelity's training data, by field."""

    alignment: Alignment
    snapshots: Mapping[str, Snapshots]
    logarithmic: tuple[str, ...]
    central_design: Mapping[str, float]


@dataclass(frozen=True)
class _Training:
    """A study as a cache's key: the same wherever its training data is."""

    digest: str
    study: Study = dataclasses.field(compare=False)


def fit(study: Study, progress: Progress = silent) -> dict[str, StoredModel]:
    """The multi-fidelity model and its single-fidelity forms. With one fidelity, it is that form."""
    cases = {fidelity: found for fidelity in FIDELITIES if (found := study.select(fidelity, "train"))}
    if not cases:
        raise FlamelensError(f"{study.folder} has no training cases.")
    parts, axes = _parts(study), scaled_axes(study)
    alignments = {fidelity: _alignment(study, found, axes) for fidelity, found in cases.items()}
    steps, total = count(1), len(parts) * (2 * len(cases) + 1)
    levels: dict[Fidelity, Level] = {}
    fusions: dict[str, Fusion] = {}
    for part in parts:
        for fidelity, found in cases.items():
            data = align_cases(part, found, alignments[fidelity])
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


def align_cases(study: Study, cases: Sequence[Case], alignment: Alignment | None = None) -> AlignedCases:
    """Cases that repeat a design are averaged: left out alone, each would be predicted by its twin."""
    description = study.description
    points = np.array([description.unit_cube(case.design) for case in cases])
    designs, twins, repeats = np.unique(points, axis=0, return_inverse=True, return_counts=True)
    if len(designs) < LEAST_DESIGNS:
        raise FlamelensError(
            f"Kriging needs {LEAST_DESIGNS} different {cases[0].fidelity}-fidelity training designs, "
            f"and the study has {len(designs)}. Add cases."
        )
    alignment = alignment or _alignment(study, cases, scaled_axes(study))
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


def scaled_axes(study: Study) -> Axes:
    """Along which axes a masked grid follows each design's bounds, judged by the training cases alone.

    A flow may stretch with its domain, or stay put while a pipe grows longer. Leaving cases out tells which.
    One answer serves both fidelities, since they are fused cell by cell.
    """
    return _scaled_axes(_Training(study.training_digest(), study))


@lru_cache(maxsize=4)  # an import's summary asks before the fit, and a learning curve at every step
def _scaled_axes(training: _Training) -> Axes:
    study, trials, moving = training.study, [], np.zeros(2, bool)
    for fidelity in FIDELITIES:
        found = study.select(fidelity, "train")
        cases = list({tuple(study.description.unit_cube(case.design)): case for case in found}.values())
        if len(cases) >= LEAST_DESIGNS and form_for(study.description.geometry, found) is MaskedAlignment:
            cases = [cases[i] for i in np.random.default_rng(0).permutation(len(cases))[:_TRIAL_CASES]]
            trials.append(cases)
            moving |= moving_axes(np.array([bounds_of(study.mesh(case)) for case in cases]), cases)
    choices = [(x, y) for x, y in product((False, True), repeat=2) if (moving >= (x, y)).all()]
    if len(choices) == 1:
        return choices[0]
    errors = np.mean([_trial_errors(study, cases, choices) for cases in trials], axis=0)
    return choices[int(np.argmin(errors - np.log(_WORTH_SCALING) * np.sum(choices, axis=1)))]


@threadpool_limits.wrap(limits=1, user_api="blas")
def _trial_errors(study: Study, cases: Sequence[Case], choices: Sequence[Axes]) -> Floats:
    """(choices,): the log of the left-out error on a coarse grid, averaged over fields.

    Each case counts over its own fluid only, which makes the grids comparable.
    """
    description = study.description
    fields = description.fields[:: -(-len(description.fields) // _TRIAL_FIELDS)]
    study = replace(study, description=replace(description, fields=fields))
    outlines = outlining([case for case in study.cases if case.split == "train"])
    bounds = np.array([bounds_of(study.mesh(outlines[frozenset(case.design.items())])) for case in cases])
    whole = np.array([bounds[:, 0].min(axis=0), bounds[:, 1].max(axis=0)])
    values = np.empty((len(choices), len(fields), len(cases), np.prod(_TRIAL_SHAPE)))
    shares = np.empty_like(values[:, 0])
    for row, (case, own) in enumerate(zip(cases, bounds, strict=True)):
        solution = study.solution(case)
        grid, stacked = solution.grid, np.stack(list(solution.fields.values()))
        for index, axes in enumerate(choices):
            cells = even_grid(np.where(axes, own, whole), _TRIAL_SHAPE)
            values[index, :, row] = resample(stacked, grid, cells).reshape(len(fields), -1)
            i, j = np.searchsorted(grid.x_faces, cells.x), np.searchsorted(grid.y_faces, cells.y)
            fluid = np.pad(grid.fluid, 1)[np.ix_(i, j)].ravel()
            shares[index, row] = fluid / max(fluid.sum(), 1) / len(cases)
    designs = np.array([description.unit_cube(case.design) for case in cases])
    errors = [
        [
            np.sum(np.abs(fit_process(designs, field, share.sum(axis=0)).left_out(field)) * share)
            for field in chosen
        ]
        for chosen, share in zip(values, shares, strict=True)
    ]
    # A constant field has only round-off for a range.
    floors = _TRIAL_RESOLUTION * np.ptp(values, axis=(0, 2, 3)) + 1e-5 * np.abs(values).max(axis=(0, 2, 3))
    return np.log(errors + floors + np.finfo(float).tiny).mean(axis=1)


def _alignment(study: Study, cases: Sequence[Case], axes: Axes) -> Alignment:
    form = form_for(study.description.geometry, cases)
    return (
        ScaledAlignment.of(study, cases, axes)
        if form is MaskedAlignment and any(axes)
        else form.of(study, cases)
    )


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
