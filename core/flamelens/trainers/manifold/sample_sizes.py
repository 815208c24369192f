"""One transfer repeated over sample sizes, or over the modes transferred."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from flamelens.jobs.progress import Progress, part_of, silent, standing_at
from flamelens.trainers.manifold.settings import BETA_GRID, Method
from flamelens.trainers.manifold.trial import Baselines, BetaCurve, Trial

HALF_DECADES = BETA_GRID[1::2]


@dataclass(frozen=True)
class SizeResult:
    size: int
    curve: BetaCurve
    auto_beta: float
    auto_error: float
    baselines: Baselines
    best_penalty: float


def compare_sizes(
    trials: Mapping[int, Trial], method: Method, progress: Progress = silent
) -> list[SizeResult]:
    results = []
    for index, (size, trial) in enumerate(trials.items()):
        curve = trial.curve(method, progress=part_of(progress, index, len(trials)))
        beta = trial.auto_beta(method, standing_at(progress, index + 1, len(trials)))
        results.append(
            SizeResult(size, curve, beta, trial.error_at(beta, method), trial.baselines, trial.best_penalty)
        )
    return results


def compare_noise(
    trials: Mapping[int, Trial], method: Method, progress: Progress = silent
) -> dict[int, BetaCurve]:
    """Curves with sigma inferred."""
    return {
        size: trial.curve(
            replace(method, infer_noise=True), HALF_DECADES, part_of(progress, index, len(trials))
        )
        for index, (size, trial) in enumerate(trials.items())
    }


def compare_last_modes(trial: Trial, method: Method, progress: Progress = silent) -> dict[int, BetaCurve]:
    """Curves when all modes are transferred, and only the last 10 or 4 in every 14, as in the paper."""
    modes = trial.task.source.modes
    counts = sorted({math.ceil(modes * share / 14) for share in (14, 10, 4)}, reverse=True)
    return {
        count: trial.curve(
            replace(method, last_modes=None if count == modes else count),
            HALF_DECADES,
            part_of(progress, index, len(counts)),
        )
        for index, count in enumerate(counts)
    }


def size_without_transfer(results: Sequence[SizeResult], error: float) -> int | None:
    """The smallest sample that reaches `error` with no transfer, if any of those tried does."""
    return next((result.size for result in results if result.baselines.no_transfer <= error), None)
