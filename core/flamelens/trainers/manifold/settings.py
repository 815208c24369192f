"""The choices in a transfer, with their defaults."""

import math
from dataclasses import dataclass, replace

from flamelens.errors import FlamelensError

VARIANCE_KEPT = 0.999
FINE_BETA_GRID = (0.0, *(10 ** (eighth / 8) for eighth in range(-64, 1)))
BETA_GRID = (0.0, *FINE_BETA_GRID[1::2])


def nearest_beta(beta: float) -> float:
    """The stop of the fine grid that is nearest in ratio."""
    return min(FINE_BETA_GRID[1:], key=lambda stop: abs(math.log(stop / beta))) if beta else 0.0


@dataclass(frozen=True)
class Method:
    """`last_modes` limits the transfer to that many of the smallest modes.

    With `morph`, the source flames are bent towards the target's before they are learnt;
    without it, the method is the paper's.
    Sigma is held at the source's value unless `infer_noise`.
    """

    morph: bool = True
    infer_noise: bool = False
    last_modes: int | None = None

    @property
    def rival(self) -> "Method":
        return replace(self, morph=not self.morph)


MORPHED, PAPER = Method(), Method(morph=False)


@dataclass(frozen=True)
class SviSettings:
    """The particles are the paper's. The learning rate starts at three times its 1e-3, and falls."""

    particles: int = 400
    steps: int = 1500
    learning_rate: float = 3e-3
    seed: int = 0

    def __post_init__(self) -> None:
        if min(self.particles, self.steps) < 1:
            raise FlamelensError("--particles and --steps must be at least 1.")
