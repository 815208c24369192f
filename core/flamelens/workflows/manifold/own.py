"""The Transfer page's experiments, on flames that a visitor uploaded."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import ClassVar

from flamelens.analysis.manifold.sparsity import spread_flames
from flamelens.study.flame import Basis
from flamelens.trainers.manifold.task import Task
from flamelens.trainers.manifold.trial import Trial
from flamelens.workflows.importing.upload import Upload
from flamelens.workflows.manifold.bundled import Sparsity
from flamelens.workflows.manifold.inputs import Inputs, read_inputs

_MOST_SIZES = 10


@dataclass(frozen=True, eq=False)
class OwnFlames:
    """It keeps its own trials, where no other visitor can reach them."""

    inputs: Inputs
    variance: float
    trials: dict[int, Trial] = field(default_factory=dict, repr=False)

    @classmethod
    def read(
        cls, source: Upload, target: Upload, test: Upload | None, *, variance: float, fractions: Basis | None
    ) -> "OwnFlames":
        folders = _flame_folder(source), _flame_folder(target), _flame_folder(test) if test else None
        with source.own_paths(), target.own_paths(), (test or target).own_paths():
            inputs = read_inputs(*folders, variance=variance, fractions=fractions)
        notes = [source.shown(target.shown((test or target).shown(note))) for note in inputs.notes]
        return cls(replace(inputs, notes=notes), variance)

    @property
    def sizes(self) -> tuple[int, ...]:
        count = len(self.inputs.trial.target)
        return (*range(1, min(count, _MOST_SIZES)), count)


@dataclass(frozen=True)
class OwnExperiment:
    """`size` of the target's flames are fitted. Without test flames, all of the target's are scored."""

    sparsity: ClassVar[Sparsity] = "flames"
    fuel: ClassVar[None] = None

    flames: OwnFlames
    size: int

    @property
    def variance(self) -> float:
        return self.flames.variance

    @property
    def sizes(self) -> tuple[int, ...]:
        return self.flames.sizes

    @property
    def scores_what_it_fits(self) -> bool:
        return not self.flames.inputs.trial.test and self.size == self.sizes[-1]

    def trial(self) -> Trial:
        whole = self.flames.inputs.trial
        if self.size not in self.flames.trials:
            target = spread_flames(whole.target, self.size)
            task = Task(whole.task.source, [whole.scaling.rows(flame) for flame in target])
            test = whole.test or whole.target
            self.flames.trials[self.size] = Trial(
                whole.scaling, task, whole.source, target, test, "Your file"
            )
        return self.flames.trials[self.size]

    def at_size(self, size: int) -> "OwnExperiment":
        return replace(self, size=size)

    def at_every_size(self) -> dict[int, Trial]:
        return {size: self.at_size(size).trial() for size in self.sizes}

    def provenance(self) -> str:
        inputs, trial = self.flames.inputs, self.trial()
        scored = "test flames" if inputs.trial.test else "target flames, fitted ones included"
        basis = f", as {inputs.basis} fractions" if inputs.basis else ""
        return (
            f"Truth is from your own files{basis}. Source: {len(trial.source)} flames. "
            f"Fitted: {', '.join(flame.title for flame in trial.target)}. "
            f"Scored on {len(trial.test)} {scored}."
        )


def _flame_folder(upload: Upload) -> Path:
    """An archive usually wraps its files in one folder."""
    folders = {path.parent for path in upload.listing()}
    return folders.pop() if len(folders) == 1 else upload.files
