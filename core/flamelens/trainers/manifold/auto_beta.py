"""Choosing beta from the source and the sparse target alone."""

from flamelens.analysis.manifold.errors import nrmse, squared_errors
from flamelens.models.manifold.moments import Moments
from flamelens.trainers.manifold.settings import BETA_GRID, Method
from flamelens.trainers.manifold.task import Task

MOST_FOLDS = 5
HALF_DECADE = 2  # stops of the grid
# Held-out flames are few, so they overrule the stand-in only for a clear fall in squared error.
CLEAR_GAIN = 0.95


def auto_beta(task: Task, method: Method) -> float:
    """The beta that best rebuilds the stand-in for the whole target, lowered if held-out flames object.

    The stand-in is made from the source, so it cannot tell that a source is misleading. Held-out flames
    can; but each fold trains on fewer flames and so favours too much transfer, and may only lower beta.
    """
    best = _best_on_stand_in(task, method)
    count = min(len(task.target), MOST_FOLDS)
    if count < 2:
        return BETA_GRID[best]
    folds = [
        (
            Task(task.source, [rows for index, rows in enumerate(task.target) if index % count != fold]),
            [Moments.of(rows) for rows in task.target[fold::count]],
        )
        for fold in range(count)
    ]

    def held_out_error(stop: int) -> float:
        models = [(fold.fit(BETA_GRID[stop], method).model, tests) for fold, tests in folds]
        return sum(squared_errors(model, test).sum() for model, tests in models for test in tests)

    least = held_out_error(best)
    for stop in range(best - HALF_DECADE, -1, -HALF_DECADE):
        error = held_out_error(stop)
        if error < CLEAR_GAIN * least:
            best, least = stop, error
        elif error > least / CLEAR_GAIN or best - stop >= 4 * HALF_DECADE:
            break
    return 0.0 if held_out_error(0) < least else BETA_GRID[best]


def _best_on_stand_in(task: Task, method: Method) -> int:
    """Walks down from beta = 1 until the error has doubled: the smallest betas are the slowest fits."""
    errors: dict[int, float] = {}
    for stop in reversed(range(len(BETA_GRID))):
        errors[stop] = nrmse(task.fit(BETA_GRID[stop], method).model, task.stand_in.moments)
        if errors[stop] > 2 * min(errors.values()):
            break
    return min(errors, key=errors.__getitem__)
