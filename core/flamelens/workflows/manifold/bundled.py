"""The paper's experiments on the bundled flames."""

from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Literal

from flamelens.analysis.manifold.scaling import Scaling
from flamelens.analysis.manifold.sparsity import probe, spread_flames
from flamelens.paths import ASSETS
from flamelens.readers.flames import read_flames
from flamelens.simulation.fuels import FUELS
from flamelens.study.flame import Flame
from flamelens.study.flame_folder import read_record
from flamelens.trainers.manifold.settings import VARIANCE_KEPT
from flamelens.trainers.manifold.task import Source, Task
from flamelens.trainers.manifold.trial import Trial

Sparsity = Literal["flames", "probes"]

BUNDLED_FLAMES = ASSETS / "flames"
TEMPERATURES = (400, 300, 450, 600)
TARGET_TEMPERATURES = (300, 450, 600)
SOURCE_TEMPERATURE: dict[Sparsity, int] = {"flames": 400, "probes": 300}
SIZES: dict[Sparsity, tuple[int, ...]] = {
    "flames": tuple(range(1, 11)),
    "probes": (3, 5, 7, 10, 15, 20, 30, 50, 100),
}
PROBED_SOURCE_RATIO, PROBED_TARGET_RATIO = 1.0, 1.2


def flame_folder(fuel: str, temperature: int, root: Path = BUNDLED_FLAMES) -> Path:
    return root / fuel / f"{temperature}K"


@dataclass(frozen=True)
class Experiment:
    """`size` target flames out of all, or `size` probes in one, at `temperature` in K.

    `root` holds a folder for each fuel, and in it one for each temperature.
    """

    fuel: str = "ammonia"
    sparsity: Sparsity = "flames"
    size: int = 1
    temperature: int = 300
    variance: float = VARIANCE_KEPT
    root: Path = BUNDLED_FLAMES

    @property
    def source_folder(self) -> Path:
        return flame_folder(self.fuel, SOURCE_TEMPERATURE[self.sparsity], self.root)

    @property
    def target_folder(self) -> Path:
        return flame_folder(self.fuel, self.temperature, self.root)

    @property
    def sizes(self) -> tuple[int, ...]:
        return SIZES[self.sparsity]

    def trial(self) -> Trial:
        """Shared by all who ask, with the fits made so far: they depend on nothing but the experiment."""
        return _trial(self)

    def at_size(self, size: int) -> "Experiment":
        return replace(self, size=size)

    def at_every_size(self) -> dict[int, Trial]:
        return {size: self.at_size(size).trial() for size in self.sizes}

    def provenance(self) -> str:
        """Where the data came from, and which flames failed."""
        trial = self.trial()
        records = [
            r for f in dict.fromkeys((self.source_folder, self.target_folder)) if (r := read_record(f))
        ]
        source = f"{len(trial.source)} flames" if len(trial.source) > 1 else f"φ = {PROBED_SOURCE_RATIO:g}"
        probes = f"{self.size} probes in " if self.sparsity == "probes" else ""
        ratios = ", ".join(f"{flame.equivalence_ratio:g}" for flame in trial.target)
        sentences = [
            f"{FUELS[self.fuel].label} by {records[0].solver}, with {records[0].mechanism}.",
            f"Source: {source} at {records[0].temperature:g} K.",
            f"Target: {probes}φ = {ratios} at {self.temperature} K.",
        ]
        if records[0].species_with_estimated_transport:
            sentences.append("This mechanism's transport data are estimated.")
        sentences += [
            f"Left out: φ = {failure.equivalence_ratio:g} at {record.temperature:g} K, as {failure.reason}."
            for record in records
            for failure in record.failures
        ]
        return " ".join(sentences)


@lru_cache(maxsize=32)
def _trial(experiment: Experiment) -> Trial:
    probed = experiment.sparsity == "probes"
    flames, scaling, source = _source(experiment.source_folder, probed, experiment.variance)
    test = _flames(experiment.target_folder)
    if probed:
        test = _at_ratio(test, PROBED_TARGET_RATIO)
    target = [probe(test[0], experiment.size)] if probed else spread_flames(test, experiment.size)
    return Trial(scaling, Task(source, [scaling.rows(flame) for flame in target]), flames, target, test)


@lru_cache(maxsize=16)
def _source(folder: Path, probed: bool, variance: float) -> tuple[list[Flame], Scaling, Source]:
    flames = _at_ratio(_flames(folder), PROBED_SOURCE_RATIO) if probed else _flames(folder)
    scaling = Scaling.of(flames)
    return flames, scaling, Source.keeping([scaling.rows(flame) for flame in flames], variance)


_flames = lru_cache(maxsize=16)(read_flames)


def _at_ratio(flames: list[Flame], ratio: float) -> list[Flame]:
    return [flame for flame in flames if flame.equivalence_ratio == ratio]
