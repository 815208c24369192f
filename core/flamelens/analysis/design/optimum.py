"""The best design under limits, and the trade-off between two goals."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from flamelens.analysis.design.estimates import MetricModel
from flamelens.arrays import Floats, Ints
from flamelens.errors import FlamelensError

_FIRST_DESIGNS, _DESIGNS_A_ROUND = 4096, 1024
# Each round searches around the best so far, this far in the unit cube.
_RADII = (0.2, 0.1, 0.05, 0.02, 0.01, 0.004)
_OVERHANG = 0.08  # optima often lie on the ends of ranges
_FRONT_DESIGNS = 30
_STARTS = 8
_SPARE = 0.02  # of the margin, since round-off moves an interval's ends from one batch to the next


@dataclass(frozen=True)
class Goal:
    metric: str
    maximize: bool = False

    def cost(self, values: Floats | float) -> Floats:
        """Lower is better."""
        return np.multiply(values, -1 if self.maximize else 1)


@dataclass(frozen=True)
class Limit:
    metric: str
    value: float
    at_most: bool = True

    def __str__(self) -> str:
        return f"{self.metric} {'<=' if self.at_most else '>='} {self.value:g}"

    def excess(self, values: Floats | float) -> Floats:
        """Positive where the limit is broken."""
        return np.subtract(values, self.value) * (1 if self.at_most else -1)


@dataclass(frozen=True)
class Problem:
    """With `margin`, a limit must hold over its metric's whole 90 % interval, not only for the estimate."""

    goals: tuple[Goal, ...]
    limits: tuple[Limit, ...] = ()
    margin: bool = True

    def __post_init__(self) -> None:
        if not 1 <= len(self.goals) <= 2 or len({goal.metric for goal in self.goals}) < len(self.goals):
            raise FlamelensError(
                "Give one metric to --minimize or --maximize, or two different ones for a Pareto front."
            )

    @property
    def metrics(self) -> list[str]:
        return [goal.metric for goal in self.goals] + [limit.metric for limit in self.limits]


def best_designs(model: MetricModel, problem: Problem) -> Floats:
    """Rows (n, d): the one best design for one goal; for two, the Pareto front along the first goal."""
    space, rng = model.space, np.random.default_rng(0)
    rows = space.spread(_FIRST_DESIGNS, overhang=_OVERHANG)
    scores = _scores(model, problem, rows)
    for radius in _RADII:
        centres = space.unit(rows[rng.choice(_leaders(scores), _DESIGNS_A_ROUND)])
        nearby = space.from_unit(centres + radius * rng.standard_normal(centres.shape))
        rows, scores = np.vstack([rows, nearby]), np.vstack([scores, _scores(model, problem, nearby)])
    leaders = _leaders(scores)
    if scores[leaders[0], 0] > 0:
        raise FlamelensError(_infeasible(model, problem, rows[leaders[:1]]))
    return rows[leaders[:1] if len(problem.goals) == 1 else leaders[_evenly(scores[leaders, 1:])]]


def non_dominated(costs: Floats) -> Ints:
    """The rows of costs (n, 2) that no other beats in both, by rising first cost."""
    order = np.lexsort((costs[:, 1], costs[:, 0]))
    second = costs[order, 1]
    return order[np.r_[True, second[1:] < np.minimum.accumulate(second)[:-1]]]


def balanced(costs: Floats) -> int:
    """The design of a front that comes nearest to the best of both goals, each scaled by its span."""
    return int(np.linalg.norm(_scaled(costs), axis=1).argmin())


def costs_of(model: MetricModel, goals: Sequence[Goal], rows: Floats) -> Floats:
    """(n, goals)."""
    return np.column_stack([goal.cost(model.estimate(goal.metric, rows).value) for goal in goals])


def _scores(model: MetricModel, problem: Problem, rows: Floats) -> Floats:
    """For each design, how far it breaks the limits, then its costs."""
    broken = np.zeros(len(rows))
    for limit in problem.limits:
        excess = limit.excess(_held_to(model, limit, rows, margin=problem.margin))
        broken += np.maximum(excess, 0) / (abs(limit.value) or 1.0)
    return np.column_stack([broken, costs_of(model, problem.goals, rows)])


def _held_to(model: MetricModel, limit: Limit, rows: Floats, *, margin: bool) -> Floats:
    estimates = model.estimate(limit.metric, rows)
    end = estimates.upper if limit.at_most else estimates.lower
    return end + _SPARE * (end - estimates.value) if margin else estimates.value


def _leaders(scores: Floats) -> Ints:
    allowed = np.flatnonzero(scores[:, 0] == 0)
    if scores.shape[1] == 3 and allowed.size:
        return allowed[non_dominated(scores[allowed, 1:])]
    return np.lexsort((scores[:, 1], scores[:, 0]))[:_STARTS]


def _scaled(costs: Floats) -> Floats:
    spans = np.ptp(costs, axis=0)
    return (costs - costs.min(axis=0)) / np.where(spans > 0, spans, 1)


def _evenly(front: Floats) -> Ints:
    along = np.r_[0, np.cumsum(np.linalg.norm(np.diff(_scaled(front), axis=0), axis=1))]
    return np.unique(np.searchsorted(along, np.linspace(0, along[-1], _FRONT_DESIGNS)))


def _infeasible(model: MetricModel, problem: Problem, nearest: Floats) -> str:
    reached = {limit: _held_to(model, limit, nearest, margin=problem.margin) for limit in problem.limits}
    missed = [f"{value[0]:.4g} for {limit}" for limit, value in reached.items() if limit.excess(value) > 0]
    how = " over their whole 90 % intervals" if problem.margin else ""
    return (
        f"No design in the study's ranges meets the limits{how}. The nearest reaches {', '.join(missed)}. "
        f"Loosen a limit{', or drop the margin (--no-margin)' if problem.margin else ''}."
    )
