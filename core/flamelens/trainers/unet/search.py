"""Bayesian search for one field's recipe in one stage. Trials are kept in SQLite, so a search resumes."""

import math
from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import optuna
from optuna.distributions import BaseDistribution, CategoricalDistribution, FloatDistribution
from optuna.trial import TrialState
from sqlalchemy.exc import DatabaseError

from flamelens.errors import FlamelensError
from flamelens.jobs.executor import Failure, run_tasks
from flamelens.jobs.progress import Progress, silent
from flamelens.trainers.unet.recipe import LAYER_SETS, Recipe
from flamelens.trainers.unet.run import DivergedError, Start
from flamelens.trainers.unet.samples import Samples
from flamelens.trainers.unet.stages import FINE_TUNING, PRETRAINING
from flamelens.trainers.unet.validation import Folds, cross_validate

_SHARED: dict[str, BaseDistribution] = {
    "learning_rate": FloatDistribution(5e-4, 8e-3, log=True),
    "final_rate_share": FloatDistribution(0.01, 0.3, log=True),
    "weight_decay": FloatDistribution(1e-8, 1e-4, log=True),
    "gradient_weight": FloatDistribution(0.1, 30.0, log=True),
    "dropout": CategoricalDistribution((0.0, 0.01)),
    "beta1": CategoricalDistribution((0.5, 0.8, 0.9)),
}
SPACES = {
    PRETRAINING.name: _SHARED
    | {
        "batch_size": CategoricalDistribution((2, 4, 8, 16)),
        "norm_share": FloatDistribution(0.02, 1.0, log=True),
    },
    FINE_TUNING.name: _SHARED
    | {
        "batch_size": CategoricalDistribution((2, 4, 12)),
        "layers": CategoricalDistribution(tuple(LAYER_SETS)),
    },
}
_RANDOM_TRIALS = 6


@dataclass(frozen=True)
class Experiment:
    """A cross-validation that a worker can run with no access to the study."""

    start: Start
    samples: Samples
    recipe: Recipe
    folds: Folds


@dataclass(frozen=True)
class Outcome:
    """Errors are cross-validated, in percent. The first trial is always the default recipe."""

    trials: int
    default_error: float
    best_error: float
    best: dict[str, Any]


@contextmanager
def open_history(path: Path) -> Iterator[optuna.storages.RDBStorage]:
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        storage = optuna.storages.RDBStorage(f"sqlite:///{path}")
    except DatabaseError as error:
        raise FlamelensError(f"{path} is not a history of searches. Delete it and search again.") from error
    try:
        yield storage
    finally:
        storage.remove_session()
        storage.engine.dispose()


def search(
    history: optuna.storages.RDBStorage,
    name: str,
    stage: str,
    experiment: Experiment,
    executor: Executor,
    *,
    trials: int,
    at_once: int,
    progress: Progress = silent,
) -> Outcome:
    """Continues the search called `name` until it has `trials` results, proposing `at_once` at a time."""
    space = SPACES[stage]
    study = optuna.create_study(storage=history, study_name=name, load_if_exists=True)
    for abandoned in study.get_trials(states=[TrialState.RUNNING]):
        study.tell(abandoned.number, state=TrialState.FAIL)
        study.enqueue_trial(abandoned.params)
    if not study.trials:
        study.enqueue_trial({key: getattr(experiment.recipe, key) for key in space})
    # Seeded by the history, or a resumed search would propose its first trials again.
    study.sampler = optuna.samplers.TPESampler(seed=len(study.trials), n_startup_trials=_RANDOM_TRIALS)
    while (done := len(study.get_trials(states=[TrialState.COMPLETE]))) < trials:
        progress(done, trials)
        asked = [study.ask(space) for _ in range(min(at_once, trials - done))]
        tasks = [
            (t.number, replace(experiment, recipe=replace(experiment.recipe, **t.params))) for t in asked
        ]
        for (number, _), error in run_tasks(executor, _validation_error, tasks):
            if isinstance(error, Failure):
                raise FlamelensError(f"Trial {number} failed: {error.reason}")
            study.tell(number, error)
    progress(trials, trials)
    first = study.get_trials(states=[TrialState.COMPLETE])[0]
    return Outcome(done, first.values[0], study.best_value, study.best_params)


def best_found(history: optuna.storages.RDBStorage, prefix: str) -> dict[str, Any] | None:
    """The best recipe values of the newest search, among those whose name starts with `prefix`."""
    for name in reversed(optuna.get_all_study_names(history)):
        study = optuna.load_study(study_name=name, storage=history)
        if name.startswith(prefix) and study.get_trials(states=[TrialState.COMPLETE]):
            return study.best_params
    return None


def _validation_error(task: tuple[int, Experiment]) -> float:
    _, experiment = task
    try:
        _, held_out = cross_validate(
            experiment.start, experiment.samples, experiment.recipe, experiment.folds
        )
    except DivergedError:
        return math.inf
    return held_out.error
