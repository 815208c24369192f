"""Choosing beta from the source and the sparse target alone."""

from collections.abc import Callable
from itertools import zip_longest

import numpy as np

from flamelens.analysis.manifold.errors import nrmse, squared_errors
from flamelens.jobs.progress import Progress, silent, standing_at
from flamelens.models.manifold.moments import Moments
from flamelens.trainers.manifold.morph import within_reach
from flamelens.trainers.manifold.settings import BETA_GRID, Method
from flamelens.trainers.manifold.task import Task

MOST_FOLDS = 5
HALF_DECADE = 2  # stops of the grid
# Held-out flames are few, so they overrule the stand-in only for a clear fall in squared error.
CLEAR_GAIN = 0.95


def auto_beta(task: Task, method: Method, progress: Progress = silent) -> float:
    """The beta that best rebuilds the stand-in for the whole target, lowered if held-out flames object.

    The stand-in is made from the source, so it cannot tell that a source is misleading. Held-out flames
    can; but each fold trains on fewer flames and so favours too much transfer, and may only lower beta.
    """
    best = _best_on_stand_in(task, method, standing_at(progress, 0, 2))
    if len(task.target) < 3:  # of two, each fold would be the very different task of learning from one
        return BETA_GRID[best]
    error_at = _cross_validation(task, method, standing_at(progress, 1, 2))
    least = error_at(BETA_GRID[best])
    for stop in range(best - HALF_DECADE, -1, -HALF_DECADE):
        error = error_at(BETA_GRID[stop])
        if error < CLEAR_GAIN * least:
            best, least = stop, error
        elif error > least / CLEAR_GAIN or best - stop >= 4 * HALF_DECADE:
            break
    return 0.0 if error_at(0.0) < least else BETA_GRID[best]


def _cross_validation(task: Task, method: Method, going_on: Callable[[], None]) -> Callable[[float], float]:
    """The mean squared error by beta: of held-out flames where they reach, and of the stand-in elsewhere.

    Target flames that huddle together predict each other well, and say nothing about other mixtures.
    """
    count, stand_in = min(len(task.target), MOST_FOLDS), task.stand_in(method)
    folds = [
        (
            Task(task.source, [rows for index, rows in enumerate(task.target) if index % count != fold]),
            Moments.of(np.concatenate(task.target[fold::count])),
        )
        for fold in range(count)
    ]
    reached = within_reach(task.source.flames if task.morphable else stand_in.flames, task.target)
    beyond = [Moments.of(rows) for rows, near in zip_longest(stand_in.flames, reached) if not near]

    def error_at(beta: float) -> float:
        held_out = 0.0
        for fold, test in folds:
            going_on()
            held_out += squared_errors(fold.fit(beta, method).model, test).sum()
        guessed = sum(squared_errors(task.fit(beta, method).model, flame).sum() for flame in beyond)
        return reached.mean() * held_out / task.data.count + guessed / stand_in.moments.count

    return error_at


def _best_on_stand_in(task: Task, method: Method, going_on: Callable[[], None]) -> int:
    """Walks down from beta = 1 until the error has doubled: the smallest betas are the slowest fits."""
    errors: dict[int, float] = {}
    for stop in reversed(range(len(BETA_GRID))):
        going_on()
        errors[stop] = nrmse(task.fit(BETA_GRID[stop], method).model, task.stand_in(method).moments)
        if errors[stop] > 2 * min(errors.values()):
            break
    return min(errors, key=errors.__getitem__)
