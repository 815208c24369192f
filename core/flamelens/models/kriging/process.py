"""Ordinary kriging over the designs. A prediction is a weighted sum of the training cases."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from flamelens.arrays import Floats


@dataclass(frozen=True)
class Kernel:
    """Matern 5/2 on the unit cube, with a length and a warp for each parameter.

    A warp stretches one end of a parameter's range, where the fields change faster than at the other.
    """

    lengths: Floats
    warps: Floats
    nugget: float

    def between(self, first: Floats, second: Floats) -> Floats:
        """Correlations (n, m) between designs (n, d) and (m, d)."""
        return _correlation(self.stretched(first), self.stretched(second))

    def among(self, designs: Floats) -> Floats:
        return self.between(designs, designs) + self.nugget * np.eye(len(designs))

    def stretched(self, designs: Floats) -> Floats:
        """Warped, and in units of length."""
        inside = np.minimum(np.maximum(designs, 0), 1)
        warps = np.copysign(np.maximum(np.abs(self.warps), 1e-9), self.warps)
        # Straight outside the cube, so that uncertainty keeps growing there.
        return (np.expm1(warps * inside) / np.expm1(warps) + designs - inside) / self.lengths


def matern(distance: Floats) -> Floats:
    """Of smoothness 5/2, at a distance that is already multiplied by the root of 5."""
    return (1 + distance * (1 + distance / 3)) * np.exp(-distance)


def _correlation(first: Floats, second: Floats) -> Floats:
    gaps = first[:, None] - second
    return matern(np.sqrt(5 * np.einsum("ijk,ijk->ij", gaps, gaps)))


@dataclass(frozen=True)
class Process:
    """A Gaussian process of unit variance and unknown constant mean, observed at `designs` (n, d)."""

    designs: Floats
    kernel: Kernel

    def weights(self, points: Floats) -> Floats:
        """The weights (m, n) of the cases at points (m, d)."""
        simple = self._correlation_at(points) @ self._inverse
        return simple + (1 - simple.sum(axis=1, keepdims=True)) * self._mean_weights

    def left_out(self, values: Floats) -> Floats:
        """Each case's residuals (n, cells) when it is left out (Dubrule, 1983)."""
        precision = self.precision()
        return (precision / np.diagonal(precision)[:, None]) @ (values - values.mean(axis=0))

    def remoteness(self, points: Floats) -> Floats:
        """(m,): how errors grow with distance from the cases, up to a factor."""
        return np.sqrt(np.maximum(self._plain._variance(points), 0))

    def left_out_remoteness(self) -> Floats:
        """(n,): each case's remoteness from the others."""
        return np.diagonal(self._plain.precision()) ** -0.5

    def precision(self) -> Floats:
        """(n, n), with the mean integrated out."""
        ones = self._inverse.sum(axis=1)
        return self._inverse - np.outer(ones, ones) / ones.sum()

    def log_determinant(self) -> float:
        """That of the restricted likelihood."""
        return float(2 * np.log(np.diagonal(self._factor)).sum() + np.log(self._inverse.sum()))

    def _variance(self, points: Floats) -> Floats:
        correlation = self._correlation_at(points)
        simple = correlation @ self._inverse
        missing = 1 - simple.sum(axis=1)
        return 1 + self.kernel.nugget - (simple * correlation).sum(axis=1) + missing**2 / self._inverse.sum()

    def _correlation_at(self, points: Floats) -> Floats:
        return _correlation(self.kernel.stretched(points), self._stretched)

    @cached_property
    def _stretched(self) -> Floats:
        return self.kernel.stretched(self.designs)

    @cached_property
    def _mean_weights(self) -> Floats:
        return self._inverse.sum(axis=1) / self._inverse.sum()

    @cached_property
    def _plain(self) -> "Process":
        """With unit lengths and no warps. A kernel fitted to a few cases is too sure of the gaps."""
        ones = np.ones(self.designs.shape[1])
        return Process(self.designs, Kernel(ones, 0 * ones, self.kernel.nugget))

    @cached_property
    def _factor(self) -> Floats:
        return np.linalg.cholesky(self.kernel.among(self.designs))

    @cached_property
    def _inverse(self) -> Floats:
        root = np.linalg.inv(self._factor)
        return root.T @ root
