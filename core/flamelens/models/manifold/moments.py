"""All that a linear autoencoder needs to know about its data, whatever the number of rows."""

from dataclasses import dataclass

import numpy as np

from flamelens.arrays import Floats
from flamelens.models.manifold.threads import one_thread


@dataclass(frozen=True, eq=False)
class Moments:
    """The count, mean (D,) and scatter (D, D) of some rows. The scatter is X^T X about the mean."""

    count: int
    mean: Floats
    scatter: Floats

    @classmethod
    def of(cls, rows: Floats) -> "Moments":
        mean = rows.mean(axis=0)
        centred = rows - mean
        return cls(len(rows), mean, centred.T @ centred)

    def scatter_about(self, centre: Floats) -> Floats:
        offset = self.mean - centre
        return self.scatter + self.count * np.outer(offset, offset)


@one_thread
def principal_components(scatter: Floats) -> tuple[Floats, Floats]:
    """Eigenvalues (D,), largest first, and eigenvectors (D, D), each with its largest entry positive."""
    values, vectors = np.linalg.eigh(scatter)
    values, vectors = np.maximum(values[::-1], 0.0), vectors[:, ::-1]
    largest = vectors[np.abs(vectors).argmax(axis=0), np.arange(len(values))]
    return values, vectors * np.sign(largest)


def cumulative_variance(scatter: Floats) -> Floats:
    """(D,): the share of the variance that the first 1, 2, ... principal components hold."""
    held = np.cumsum(principal_components(scatter)[0])
    return held / held[-1]
