"""Every field's network: pre-trained on the low fidelity, then fine-tuned on the high."""

import shutil
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from functools import partial
from typing import Any

from flamelens.jobs.progress import Progress, silent
from flamelens.models.storage import StoredModel, model_path
from flamelens.models.unet.field import FieldNetwork
from flamelens.models.unet.storage import SOURCE, TARGET, as_stored, pack
from flamelens.study.description import Description
from flamelens.study.store import Study
from flamelens.trainers.unet.checkpoints import Trainer, train_resumably
from flamelens.trainers.unet.loss import check_regions
from flamelens.trainers.unet.recipe import Recipe
from flamelens.trainers.unet.run import Start
from flamelens.trainers.unet.samples import Samples
from flamelens.trainers.unet.stages import FINE_TUNING, PRETRAINING, Stage, stage_cases
from flamelens.trainers.unet.validation import Folds, HeldOut, cross_validate

CHECKPOINTS = ".unet-checkpoints"


@dataclass(frozen=True)
class Choices:
    """How one stage departs from its defaults. `recipe` holds `Recipe` values, and wins over `by_field`."""

    recipe: Mapping[str, Any] = field(default_factory=dict)
    by_field: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    folds: int | None = None
    splits: int | None = None

    def recipe_of(self, stage: Stage, description: Description, field: str, cases: int) -> Recipe:
        recipe = replace(stage.recipe_for(cases), **{**self.by_field.get(field, {}), **self.recipe})
        check_regions(description, recipe.region_weights)
        return recipe

    def folds_of(self, stage: Stage) -> Folds:
        """Asking for a number of folds, and not for fewer splits, runs them all."""
        return Folds(self.folds or stage.folds.count, self.splits or self.folds or stage.folds.splits)


DEFAULTS = Choices()


def fit(
    study: Study,
    progress: Progress = silent,
    *,
    pretraining: Choices = DEFAULTS,
    fine_tuning: Choices = DEFAULTS,
) -> dict[str, StoredModel]:
    """The source and the transferred model; with one fidelity, that one's model alone.

    Progress counts epochs. An interrupted call resumes from its checkpoints.
    """
    cases, fields = stage_cases(study), study.description.fields
    recipes, folds, total = {}, {}, 0
    for stage, choices in zip(
        (PRETRAINING, FINE_TUNING)[: len(cases)], (pretraining, fine_tuning), strict=False
    ):
        count = len(cases[stage.name])
        folds[stage.name] = choices.folds_of(stage)
        runs = len(folds[stage.name].of(count)) + (stage is FINE_TUNING)
        for each in fields:
            recipes[stage.name, each.name] = recipe = choices.recipe_of(
                stage, study.description, each.name, count
            )
            total += runs * recipe.epochs

    checkpoints = model_path(study, SOURCE).with_name(CHECKPOINTS)
    train = partial(train_resumably, checkpoints, _Counter(progress, total))
    models: dict[str, StoredModel] = {}
    sources: dict[str, FieldNetwork] = {}
    for stage_name, training_cases in cases.items():
        networks, records = {}, {}
        for each in fields:
            samples, recipe = Samples.read(study, each, training_cases), recipes[stage_name, each.name]
            step = partial(_fine_tune, sources[each.name]) if sources else _pretrain
            networks[each.name], held_out = step(samples, recipe, folds[stage_name], train)
            records[each.name] = {"recipe": asdict(recipe), "held_out_errors": held_out.errors}
        models[SOURCE if training_cases[0].fidelity == "low" else TARGET] = pack(networks, sources, records)
        sources = networks
    shutil.rmtree(checkpoints)
    return models


def _pretrain(samples: Samples, recipe: Recipe, folds: Folds, train: Trainer) -> tuple[FieldNetwork, HeldOut]:
    """Keeps the first split's network: a second run, for a tenth more cases, would double the cost."""
    start = Start.untrained(samples, recipe.seed)
    networks, held_out = cross_validate(start, samples, recipe, folds, train)
    return FieldNetwork(as_stored(networks[0]), start.scaling, held_out.rms_map()), held_out


def _fine_tune(
    source: FieldNetwork, samples: Samples, recipe: Recipe, folds: Folds, train: Trainer
) -> tuple[FieldNetwork, HeldOut]:
    """High-fidelity cases are too few to spare, so after the splits a last run takes them all."""
    start = Start(source.network, source.scaling)
    _, held_out = cross_validate(start, samples, recipe, folds, train)
    return FieldNetwork(train(start, samples, recipe), source.scaling, held_out.rms_map()), held_out


class _Counter:
    def __init__(self, progress: Progress, total: int) -> None:
        self._progress, self._total, self._done = progress, total, 0
        progress(0, total)

    def __call__(self, epochs: int) -> None:
        self._done += epochs
        self._progress(self._done, self._total)
