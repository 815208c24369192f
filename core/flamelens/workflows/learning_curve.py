"""Refitting kriging on fewer and fewer high-fidelity runs."""

from collections.abc import Sequence
from itertools import product

import numpy as np

from flamelens.analysis.errors import OVERALL, Scorer, typical_sizes
from flamelens.analysis.evaluation import held_out_sets
from flamelens.analysis.learning_curve import LearningCurve, spread_order
from flamelens.errors import FlamelensError
from flamelens.jobs.progress import Progress, silent
from flamelens.models.kriging.model import KrigingModel
from flamelens.models.storage import StoredModel, is_current, read_model, write_model
from flamelens.study.cases import Case
from flamelens.study.store import Study

_NAME = "learning-curve"
_ORDERS = 3
_MOST_COUNTS = 9
_MOST_TEST_CASES = 50


def learning_curve(study: Study, *, progress: Progress = silent) -> LearningCurve:
    """Kriging's error on the largest test set, from two HF training runs up to all, with and without LF."""
    # Deferred: showing a stored curve needs no optimiser.
    from flamelens.trainers.kriging.levels import LEAST_DESIGNS, align_cases, fit_fusions, fit_level

    description = study.description
    high, low, tests = study.select("high", "train"), study.select("low", "train"), _test_cases(study)
    if len(high) <= LEAST_DESIGNS or not low or not tests:
        raise FlamelensError("A learning curve needs LF training cases, three HF ones, and HF test cases.")
    counts = np.unique(np.geomspace(LEAST_DESIGNS, len(high), _MOST_COUNTS).round()).astype(int).tolist()
    points = np.array([description.unit_cube(case.design) for case in high])
    orders = [spread_order(points, first * len(high) // _ORDERS) for first in range(_ORDERS)]
    subsets = [tuple(sorted(order[:count])) for order, count in product(orders, counts)]

    sizes = typical_sizes(study)
    scorers = [Scorer(description, sizes, case.design, study.solution(case)) for case in tests]

    def mean_errors(model: KrigingModel) -> np.ndarray:
        predictions = (model.predict(case.design) for case in tests)
        scores = [
            scorer.score(each.grid, each.fields) for scorer, each in zip(scorers, predictions, strict=True)
        ]
        return np.mean(
            [[score.error for score in case if score.region == OVERALL] for case in scores], axis=0
        )

    low_level = fit_level(align_cases(study, low))
    errors = {}
    for done, subset in enumerate(distinct := sorted(set(subsets))):
        progress(done, len(distinct))
        data = align_cases(study, [high[index] for index in subset])
        level = fit_level(data)
        fused = KrigingModel.of(description, level, low_level, fit_fusions(data, level, low_level))
        errors[subset] = mean_errors(fused), mean_errors(KrigingModel.of(description, level))
    progress(len(distinct), len(distinct))

    table = np.array([errors[subset] for subset in subsets]).reshape(len(orders), len(counts), 2, -1)
    high_cost = _total_cost(high)
    return LearningCurve(
        counts=tuple(counts),
        fields=tuple(field.name for field in description.fields),
        with_low=table[:, :, 0],
        without_low=table[:, :, 1],
        tested_on=tuple(case.digest for case in tests),
        high_cost=None if high_cost is None else high_cost / len(high),
        low_cost=_total_cost(low),
    )


def store_learning_curve(study: Study, curve: LearningCurve) -> None:
    write_model(study, _NAME, StoredModel.pack(curve))


def stored_learning_curve(study: Study) -> LearningCurve | None:
    """None unless it was computed from the study's present training and test cases."""
    if not is_current(study, _NAME):
        return None
    curve = read_model(study, _NAME).unpack(LearningCurve)
    return curve if curve.tested_on == tuple(case.digest for case in _test_cases(study)) else None


def _test_cases(study: Study) -> list[Case]:
    return (
        next(iter(held_out_sets(study).values()))[:_MOST_TEST_CASES] if study.select("high", "test") else []
    )


def _total_cost(cases: Sequence[Case]) -> float | None:
    costs = [case.cost for case in cases if case.cost is not None]
    return sum(costs) if len(costs) == len(cases) else None
