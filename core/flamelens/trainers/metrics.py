"""From a study's training cases to emulators of its metrics."""

from collections.abc import Sequence

import numpy as np
from threadpoolctl import threadpool_limits

from flamelens.analysis.comparison import FIDELITIES
from flamelens.analysis.design.estimates import FluxModel, wall_heat_flux_at
from flamelens.analysis.design.metrics import Metric
from flamelens.analysis.learning_curve import spread_order
from flamelens.arrays import Floats
from flamelens.errors import FlamelensError
from flamelens.models.scalar import ScalarEmulator
from flamelens.study.cases import Case, Fidelity
from flamelens.study.injector import FACEPLATE, OUTLET
from flamelens.study.store import Study
from flamelens.trainers.kriging.emulators import Snapshots, fit_emulator, fit_fusion
from flamelens.trainers.scalar import Observations, fit_scalar

MOST_CASES = 200  # of each fidelity; one smooth number gains little from more
_LEAST_CASES = 2
_STATIONS = 96


@threadpool_limits.wrap(limits=1, user_api="blas")
def fit_metrics(study: Study, metrics: Sequence[Metric]) -> dict[str, ScalarEmulator]:
    """Measures the cases with each metric's one definition, and kriges those numbers."""
    tables = []
    for designs, cases in _training(study):
        solved = ((case.design, study.solution(case)) for case in cases)
        tables.append((designs, np.array([[metric.measure(*case) for metric in metrics] for case in solved])))
    emulators = {}
    for column, metric in enumerate(metrics):
        best, *cheap = (_defined(designs, table[:, column]) for designs, table in tables)
        if best is None:
            raise FlamelensError(
                f"{metric.name} has a value in fewer than {_LEAST_CASES} training cases. "
                "Add cases, or choose a region that holds fluid."
            )
        emulators[metric.name] = fit_scalar(best, *cheap)
    return emulators


@threadpool_limits.wrap(limits=1, user_api="blas")
def fit_flux(study: Study) -> FluxModel | None:
    """Only our solver's cases hold the wall heat flux."""
    if study.description.solver != "injector":
        return None
    x = FACEPLATE.offset + (OUTLET.offset - FACEPLATE.offset) * (np.arange(_STATIONS) + 0.5) / _STATIONS
    shares = np.full(_STATIONS, 1 / _STATIONS)
    data, *cheap = (
        Snapshots(designs, np.array([wall_heat_flux_at(x, study.solution(case)) for case in cases]), shares)
        for designs, cases in _training(study)
    )
    best = fit_emulator(data)
    if not cheap or len(cheap[0].designs) < _LEAST_CASES:
        return FluxModel(x, best, None, None)
    low = fit_emulator(cheap[0])
    return FluxModel(x, best, low, fit_fusion(data, best, low, lambda values: values))


def _training(study: Study) -> list[tuple[Floats, list[Case]]]:
    """Each fidelity's distinct designs with their cases, the best fidelity first."""
    found = [_distinct(study, each) for each in reversed(FIDELITIES) if study.select(each, "train")]
    if not found:
        raise FlamelensError(f"{study.folder} has no training cases.")
    return found


def _distinct(study: Study, fidelity: Fidelity) -> tuple[Floats, list[Case]]:
    cases = study.select(fidelity, "train")
    points = [study.description.unit_cube(case.design) for case in cases]
    designs, firsts = np.unique(points, axis=0, return_index=True)
    kept = list(spread_order(designs, 0)[:MOST_CASES])
    return designs[kept], [cases[index] for index in firsts[kept]]


def _defined(designs: Floats, values: Floats) -> Observations | None:
    known = np.isfinite(values)
    return (designs[known], values[known]) if known.sum() >= _LEAST_CASES else None
