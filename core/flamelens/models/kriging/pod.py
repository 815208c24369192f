"""Proper orthogonal decomposition of aligned cases."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from flamelens.arrays import Floats

MOST_MODES = 64
_LEAST_ENERGY = 1e-10


@dataclass(frozen=True)
class Pod:
    """Case i is about `mean + amplitudes[i] @ modes`; `truncated` is the variance (cells,) left out.

    Modes are kept as half-precision `shapes` times their `peaks`. That rounding counts as left out, too.
    """

    mean: Floats
    shapes: Floats
    peaks: Floats
    amplitudes: Floats
    truncated: Floats

    @classmethod
    def of(cls, snapshots: Floats) -> "Pod":
        """From snapshots (cases, cells), by the method of snapshots."""
        mean = snapshots.mean(axis=0)
        centred = snapshots - mean
        energies, vectors = np.linalg.eigh(centred @ centred.T)
        kept = np.flatnonzero(energies > _LEAST_ENERGY * energies[-1])[::-1][:MOST_MODES]
        amplitudes = vectors[:, kept]
        modes = amplitudes.T @ centred
        peaks = np.abs(modes).max(axis=1, keepdims=True).astype(np.float32)
        shapes = (modes / peaks).astype(np.float16)
        centred -= amplitudes @ (shapes * peaks)
        truncated = np.einsum("ij,ij->j", centred, centred) / len(centred)
        return cls(mean.astype(np.float32), shapes, peaks, amplitudes, truncated.astype(np.float32))

    @cached_property
    def modes(self) -> Floats:
        return self.shapes * self.peaks

    def deviation(self, amplitudes: Floats) -> Floats:
        """Amplitudes (..., modes) as departures (..., cells) from the mean."""
        return amplitudes.astype(np.float32) @ self.modes
