"""Training a study's U-Nets on a chosen budget, and searching for their hyperparameters."""

import hashlib
import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from flamelens.errors import FlamelensError
from flamelens.jobs.executor import open_executor
from flamelens.jobs.progress import Progress, silent
from flamelens.models.storage import model_path, write_model
from flamelens.models.unet.storage import SOURCE, fingerprint
from flamelens.study.store import Study
from flamelens.trainers.unet.pipeline import DEFAULTS, Choices, fit
from flamelens.trainers.unet.run import Start
from flamelens.trainers.unet.samples import Samples
from flamelens.trainers.unet.search import Experiment, Outcome, best_found, open_history, search
from flamelens.trainers.unet.stages import FINE_TUNING, PRETRAINING, stage_cases
from flamelens.workflows.unet_tuning import open_networks

STAGES = {stage.name: stage for stage in (PRETRAINING, FINE_TUNING)}


def train_unet(
    study: Study,
    *,
    pretraining: Choices = DEFAULTS,
    fine_tuning: Choices = DEFAULTS,
    searched: bool = False,
    progress: Progress = silent,
) -> list[str]:
    """Fits and stores the models, and returns their names. `searched` takes up `search_unet`'s best."""
    if searched:
        pretraining, fine_tuning = _with_searches(study, pretraining, fine_tuning)
    fitted = fit(study, progress, pretraining=pretraining, fine_tuning=fine_tuning)
    for name, stored in fitted.items():
        write_model(study, name, stored)
    return list(fitted)


def search_unet(
    study: Study,
    stage: str,
    *,
    trials: int,
    fields: Sequence[str] = (),
    choices: Choices = DEFAULTS,
    workers: int | None = None,
    scheduler: str | None = None,
    parallel: int | None = None,
    progress: Progress = silent,
) -> dict[str, Outcome]:
    """Searches each field (all by default) until it has `trials` results. Only training cases are read.

    `parallel` trials are proposed at a time: by default one a worker, or one a core of this machine.
    """
    cases, names = stage_cases(study), [field.name for field in study.description.fields]
    if stage not in cases:
        raise FlamelensError(f"The study has no {stage!r} stage. Choose from {', '.join(cases)}.")
    if unknown := [name for name in fields if name not in names]:
        raise FlamelensError(f"Unknown field {unknown[0]!r}. Choose from {', '.join(names)}.")
    folds = choices.folds_of(STAGES[stage])
    recipes = {
        name: choices.recipe_of(STAGES[stage], study.description, name, len(cases[stage]))
        for name in fields or names
    }
    sources = open_networks(study, SOURCE).networks if stage == FINE_TUNING.name else {}
    outcomes: dict[str, Outcome] = {}
    with (
        open_executor(workers=workers, scheduler=scheduler) as executor,
        open_history(_history_path(study)) as history,
    ):
        for name, recipe in recipes.items():
            samples = Samples.read(study, study.description.field(name), cases[stage])
            source = sources.get(name)
            start = Start(source.network, source.scaling) if source else Start.untrained(samples, recipe.seed)
            # Trials compare only under the same conditions, so other conditions make another search.
            conditions = hashlib.sha256(
                repr((recipe, folds, fingerprint(start.network))).encode()
            ).hexdigest()
            outcomes[name] = search(
                history,
                _prefix(study, stage, name) + conditions[:12],
                stage,
                Experiment(start, samples, recipe, folds),
                executor,
                trials=trials,
                at_once=parallel or workers or os.cpu_count() or 1,
                progress=lambda done, _: progress(len(outcomes) * trials + done, len(recipes) * trials),
            )
    return outcomes


def _with_searches(study: Study, *choices: Choices) -> list[Choices]:
    found: dict[str, dict] = {stage: {} for stage in STAGES}
    if _history_path(study).is_file():
        with open_history(_history_path(study)) as history:
            for stage in STAGES:
                for field in study.description.fields:
                    if best := best_found(history, _prefix(study, stage, field.name)):
                        found[stage][field.name] = best
    if not any(found.values()):
        raise FlamelensError(
            f"No search matches the study's cases. Run `flamelens search {study.folder}` first."
        )
    return [replace(chosen, by_field=best) for chosen, best in zip(choices, found.values(), strict=True)]


def _history_path(study: Study) -> Path:
    return model_path(study, SOURCE).with_name("unet-search.db")


def _prefix(study: Study, stage: str, field: str) -> str:
    return f"{stage} of {field} on {study.training_digest()[:12]} with "
