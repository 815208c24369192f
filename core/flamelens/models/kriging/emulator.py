"""One field as a function of the design, on aligned cells. Nothing here knows of geometry or units."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from flamelens.arrays import Floats
from flamelens.models.kriging.pod import Pod
from flamelens.models.kriging.process import Process

Lift = Callable[[Floats], Floats]
"""Takes values (..., cells) from the low fidelity's cells to the high fidelity's."""


@dataclass(frozen=True)
class Spread:
    """The error's size in each cell at unit remoteness, and its shapes as POD amplitudes."""

    size: Floats
    shapes: Floats


@dataclass(frozen=True)
class Estimate:
    """A mean and a standard deviation, each (cells,)."""

    mean: Floats
    std: Floats
    pod: Pod
    spread: Spread

    @classmethod
    def of(cls, mean: Floats, remoteness: float, pod: Pod, spread: Spread) -> "Estimate":
        return cls(mean, np.sqrt((remoteness * spread.size) ** 2 + pod.truncated), pod, spread)

    def sample(self, normals: Floats) -> Floats:
        """Draws (count, cells) from standard normals (count, cases), shaped like the left-out errors."""
        shapes = self.pod.deviation(self.spread.shapes)
        lengths = np.linalg.norm(shapes, axis=0)
        return self.mean + (normals @ shapes) * (self.std / np.where(lengths > 0, lengths, 1))


@dataclass(frozen=True)
class Emulator:
    """One fidelity: POD amplitudes, kriged over the designs."""

    process: Process
    pod: Pod
    spread: Spread

    def amplitudes(self, points: Floats) -> Floats:
        return self.process.weights(points) @ self.pod.amplitudes

    def estimate(self, point: Floats) -> Estimate:
        mean = self.pod.mean + self.pod.deviation(self.amplitudes(point[None])[0])
        return Estimate.of(mean, self.process.remoteness(point[None])[0], self.pod, self.spread)


@dataclass(frozen=True)
class Fusion:
    """High fidelity as `gain * low + discrepancy`, with a gain for each cell. `process` is the discrepancy's.

    That estimate has the weight `share`, and the high fidelity's own emulator has the rest. `low_amplitudes`
    are the low fidelity's at the high fidelity's designs.
    """

    process: Process
    gain: Floats
    share: float
    low_amplitudes: Floats
    spread: Spread


@dataclass(frozen=True)
class FusedEmulator:
    low: Emulator
    high: Emulator
    fusion: Fusion
    lift: Lift

    def estimate(self, point: Floats) -> Estimate:
        fusion, pod, share = self.fusion, self.high.pod, self.fusion.share
        (own,) = self.high.process.weights(point[None])
        (fused,) = fusion.process.weights(point[None])
        # What the low fidelity shows here, beyond what its values at the high fidelity's designs imply.
        surprise = self.low.amplitudes(point[None])[0] - fused @ fusion.low_amplitudes
        mean = (
            pod.mean
            + pod.deviation((share * fused + (1 - share) * own) @ pod.amplitudes)
            + share * fusion.gain * self.lift(self.low.pod.deviation(surprise))
        )
        return Estimate.of(mean, self.high.process.remoteness(point[None])[0], pod, fusion.spread)
