"""Error against the number of high-fidelity runs, and what the low-fidelity ones save."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from flamelens.arrays import Floats


@dataclass(frozen=True)
class LearningCurve:
    """Errors in percent are (orders, counts, fields): each order is another way to pick the runs.

    `high_cost` is of one HF run and `low_cost` of all LF training runs, in CPU seconds, where known.
    """

    counts: tuple[int, ...]
    fields: tuple[str, ...]
    with_low: Floats
    without_low: Floats
    tested_on: tuple[str, ...]
    high_cost: float | None
    low_cost: float | None

    def errors(self, field: str | None) -> tuple[Floats, Floats]:
        """(counts,) with and without LF data: geometric means over orders, and over fields unless named."""
        chosen = slice(None) if field is None else [self.fields.index(field)]
        logs = np.log(np.array([self.with_low, self.without_low])[..., chosen] + 1e-12)
        with_low, without_low = np.exp(logs.mean(axis=(1, 3)))
        return with_low, without_low

    def matching_runs(self, field: str | None) -> Floats:
        """How many HF runs alone reach the error of each count with LF data. NaN beyond those tried."""
        with_low, without_low = self.errors(field)
        best_so_far = np.minimum.accumulate(without_low)
        return np.interp(-np.log(with_low), -np.log(best_so_far), self.counts, right=np.nan)

    def seconds_saved(self, field: str | None) -> Floats:
        """The HF runs spared, less the cost of the LF ones. Negative where LF data did not pay."""
        if self.high_cost is None or self.low_cost is None:
            return np.full(len(self.counts), np.nan)
        return (self.matching_runs(field) - self.counts) * self.high_cost - self.low_cost


def spread_order(points: Floats, first: int) -> Sequence[int]:
    """Indices of points (n, d), each next one the farthest from those before it."""
    order = [first]
    nearest = np.linalg.norm(points - points[first], axis=1)
    while len(order) < len(points):
        nearest[order] = -1
        order.append(int(nearest.argmax()))
        nearest = np.minimum(nearest, np.linalg.norm(points - points[order[-1]], axis=1))
    return order
