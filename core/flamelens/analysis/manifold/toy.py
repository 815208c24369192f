"""Eq. 13: tempered transfer when the model is one Gaussian weight."""

import math
from dataclasses import dataclass

import numpy as np

from flamelens.arrays import Floats


@dataclass(frozen=True)
class Gaussian:
    mean: float
    spread: float

    def density(self, at: Floats) -> Floats:
        return np.exp(-0.5 * ((at - self.mean) / self.spread) ** 2) / (self.spread * math.sqrt(2 * math.pi))


def tempered_posterior(source: Gaussian, target: Gaussian, beta: float) -> Gaussian:
    """Precisions add. The first line of the paper's Eq. 13 misprints the target's as a variance."""
    from_source, from_target = beta / source.spread**2, 1 / target.spread**2
    precision = from_source + from_target
    return Gaussian((from_source * source.mean + from_target * target.mean) / precision, precision**-0.5)
