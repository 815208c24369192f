"""Fine-tuning one field's network in memory, and asking what it kept. Nothing here writes to the study."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import cast

from flamelens.analysis.unet_features import FeaturePreservation, feature_preservation
from flamelens.errors import FlamelensError
from flamelens.jobs.progress import Progress, silent
from flamelens.models.unet.model import UNetModel
from flamelens.models.unet.storage import SOURCE, TARGET
from flamelens.models.unet.threads import one_thread
from flamelens.study.cases import Case
from flamelens.study.description import Field
from flamelens.study.store import Study
from flamelens.trainers.unet.recipe import Recipe
from flamelens.trainers.unet.samples import Samples
from flamelens.trainers.unet.stages import FINE_TUNING, stage_cases
from flamelens.trainers.unet.watched import Epoch, tune_watched
from flamelens.workflows.models import open_model

_MOST_FEATURE_DESIGNS = 100


def open_networks(study: Study, name: str) -> UNetModel:
    return cast(UNetModel, open_model(study, name))


@dataclass(frozen=True)
class Transfer:
    """A study's stored networks, and the high-fidelity training cases that one can tune them on."""

    study: Study
    source: UNetModel
    target: UNetModel
    cases: Sequence[Case]

    @classmethod
    def open(cls, study: Study) -> "Transfer":
        if (cases := stage_cases(study).get(FINE_TUNING.name)) is None:
            raise FlamelensError(
                "Fine-tuning needs training cases at both fidelities, and this study has one."
            )
        return cls(study, open_networks(study, SOURCE), open_networks(study, TARGET), cases)

    def usual_cases(self) -> list[Case]:
        """All but the first fold of the cross-validation."""
        kept, _ = FINE_TUNING.folds.of(len(self.cases))[0]
        return [self.cases[index] for index in kept]

    def held_out(self, chosen: Sequence[Case]) -> list[Case]:
        """What measures a network tuned on `chosen`. Test cases never do: they would steer choices."""
        others = [case for case in self.cases if case not in chosen]
        if not chosen:
            raise FlamelensError("Choose at least one case to learn from.")
        if not others:
            raise FlamelensError("Leave at least one case out: it measures the network's error.")
        return others

    @one_thread()
    def fine_tune(
        self,
        field: Field,
        chosen: Sequence[Case],
        recipe: Recipe,
        report: Callable[[Epoch], None] = lambda epoch: None,
    ) -> UNetModel:
        """The transferred model, with this field's network tuned afresh from the source on `chosen`."""
        held_out, training = (
            Samples.read(self.study, field, cases) for cases in (self.held_out(chosen), chosen)
        )
        tuned = tune_watched(self.source.networks[field.name], training, held_out, recipe, report)
        return replace(self.target, networks={**self.target.networks, field.name: tuned})

    @one_thread()
    def feature_preservation(
        self, field: Field, tuned: UNetModel | None = None, progress: Progress = silent
    ) -> FeaturePreservation:
        """Compares the source with `tuned`, or with the stored network, over the training designs."""
        designs = [case.design for case in self.study.cases if case.split == "train"]
        stride = -(-len(designs) // _MOST_FEATURE_DESIGNS)
        source, target = (model.networks[field.name] for model in (self.source, tuned or self.target))
        return feature_preservation(
            source, target, self.study.description.geometry, designs[::stride], progress
        )
