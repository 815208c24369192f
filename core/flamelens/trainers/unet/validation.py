"""Cross-validation over training cases, and the map of held-out error that it leaves."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.ndimage import gaussian_filter

from flamelens.arrays import Floats
from flamelens.errors import FlamelensError
from flamelens.models.unet.fast import FastUNet
from flamelens.models.unet.field import Scaling
from flamelens.models.unet.network import UNet
from flamelens.trainers.unet.checkpoints import Trainer, train_through
from flamelens.trainers.unet.recipe import Recipe
from flamelens.trainers.unet.run import Start
from flamelens.trainers.unet.samples import Samples

# A few held-out cases give a speckled map, and a flame that has moved a little would miss its peaks.
_BLUR_CELLS = 2.0
_OVERALL_WEIGHT = 1e-3


@dataclass(frozen=True)
class Folds:
    """The cases are dealt into `count` folds, and the first `splits` are held out in turn."""

    count: int
    splits: int

    def __post_init__(self) -> None:
        if self.count < 2 or not 1 <= self.splits <= self.count:
            raise FlamelensError(
                f"Cannot hold out {self.splits} of {self.count} folds. "
                "Give at least 2 folds, and from 1 split up to one a fold."
            )

    def of(self, cases: int) -> list[tuple[list[int], list[int]]]:
        """The kept and the held-out cases of each split. With few cases, each is a fold of its own."""
        folds = np.array_split(np.random.default_rng(0).permutation(cases), min(self.count, cases))
        return [
            (sorted(set(range(cases)) - set(fold)), sorted(fold.tolist())) for fold in folds[: self.splits]
        ]


@dataclass(frozen=True)
class HeldOut:
    """For each held-out case: its error in percent, and its `misses` (nx, ny) in the field's unit."""

    errors: list[float]
    misses: Floats

    @classmethod
    def measure(cls, network: UNet, scaling: Scaling, samples: Samples) -> "HeldOut":
        predicted = samples.predict(FastUNet(network), scaling)
        return cls(samples.errors(predicted), predicted - samples.values)

    @classmethod
    def pooled(cls, parts: Sequence["HeldOut"]) -> "HeldOut":
        return cls(
            [error for part in parts for error in part.errors], np.concatenate([p.misses for p in parts])
        )

    @property
    def error(self) -> float:
        return float(np.mean(self.errors))

    def rms_map(self) -> Floats:
        """(nx, ny). Far from every held-out case's fluid, it is the RMS over the whole domain."""
        squares = self.misses.astype(float) ** 2
        total = gaussian_filter(np.nansum(squares, axis=0), _BLUR_CELLS)
        count = gaussian_filter(np.isfinite(squares).sum(axis=0, dtype=float), _BLUR_CELLS)
        overall = _OVERALL_WEIGHT * np.clip(1 - count / _OVERALL_WEIGHT, 0, None)
        return np.sqrt((total + overall * np.nanmean(squares)) / (count + overall))


def cross_validate(
    start: Start, samples: Samples, recipe: Recipe, folds: Folds, train: Trainer = train_through
) -> tuple[list[UNet], HeldOut]:
    """Each split's network, and their errors on the cases that they did not see."""
    networks, parts = [], []
    for kept, held_out in folds.of(len(samples)):
        networks.append(train(start, samples.take(kept), recipe))
        parts.append(HeldOut.measure(networks[-1], start.scaling, samples.take(held_out)))
    return networks, HeldOut.pooled(parts)
