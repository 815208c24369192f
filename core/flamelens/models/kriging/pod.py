"""Proper orthogonal decomposition of aligned cases."""

from dataclasses import dataclass

import numpy as np

from flamelens.arrays import Floats

MOST_MODES = 64
_LEAST_ENERGY = 1e-10


@dataclass(frozen=True)
class Pod:
    """Case i is about `mean + amplitudes[i] @ modes`; `truncated` is the variance (cells,) left out."""

    mean: Floats
    modes: Floats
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
        centred -= amplitudes @ modes
        truncated = np.einsum("ij,ij->j", centred, centred) / len(centred)
        return cls(
            mean.astype(np.float32), modes.astype(np.float32), amplitudes, truncated.astype(np.float32)
        )

    def deviation(self, amplitudes: Floats) -> Floats:
        """Amplitudes (..., modes) as departures (..., cells) from the mean."""
        return amplitudes.astype(np.float32) @ self.modes
