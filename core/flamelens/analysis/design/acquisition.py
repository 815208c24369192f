"""Which designs to solve next: those that take the most variance out of the fields, over all designs."""

from collections.abc import Sequence

import numpy as np

from flamelens.arrays import Floats
from flamelens.models.kriging.process import Kernel

_MEAN_VARIANCE = 100.0  # stands for kriging's unknown constant mean
_LEAST_NUGGET = 1e-7


def most_informative(
    kernels: Sequence[Kernel], solved: Floats, candidates: Floats, count: int
) -> tuple[list[int], list[float]]:
    """Picks `count` of the candidates (m, d) one by one, by integrated variance (Cohn, 1996).

    The candidates also stand for the designs that matter. A kriging variance does not depend on the values
    found, so a whole batch can be chosen before any of it is solved. Also gives the share of the present
    variance that is left after each pick.
    """
    covariances = np.array([_relative_covariance(kernel, solved, candidates) for kernel in kernels])
    picks: list[int] = []
    left = []
    for _ in range(count):
        variances = np.einsum("kii->ki", covariances).clip(0) + _LEAST_NUGGET
        gains = (np.einsum("kij,kij->kj", covariances, covariances) / variances).sum(axis=0)
        gains[picks] = -np.inf
        picks.append(pick := int(gains.argmax()))
        column = covariances[:, :, pick] / np.sqrt(variances[:, pick, None])
        covariances -= column[:, :, None] * column[:, None, :]
        left.append(max(float(np.einsum("kii->ki", covariances).mean()), 0.0))
    return picks, left


def _relative_covariance(kernel: Kernel, solved: Floats, candidates: Floats) -> Floats:
    """Among the candidates, given the solved designs. Its mean variance is 1, so all kernels count alike."""
    across = kernel.between(solved, candidates) + _MEAN_VARIANCE
    known = kernel.among(solved) + _MEAN_VARIANCE + _LEAST_NUGGET * np.eye(len(solved))
    covariance = kernel.among(candidates) + _MEAN_VARIANCE - across.T @ np.linalg.solve(known, across)
    return covariance / np.diagonal(covariance).mean()
