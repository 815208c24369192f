"""A tied linear autoencoder, x W W^T, whose weights are independent Gaussians."""

from dataclasses import dataclass

import numpy as np

from flamelens.arrays import Floats
from flamelens.models.manifold.threads import one_thread


@dataclass(frozen=True, eq=False)
class Prior:
    """Means and precisions of the weights, both (D scalars, K modes)."""

    mean: Floats
    precision: Floats

    @classmethod
    def unit(cls, shape: tuple[int, ...]) -> "Prior":
        return cls(np.zeros(shape), np.ones(shape))


@dataclass(frozen=True, eq=False)
class Autoencoder:
    """Works on states divided by their scale. `centre` is (D,); `weights` and `variances` are (D, K).

    `noise` is the likelihood's sigma. Methods without a posterior have zero variances and noise.
    """

    centre: Floats
    weights: Floats
    variances: Floats
    noise: float

    @classmethod
    def exact(cls, centre: Floats, weights: Floats) -> "Autoencoder":
        return cls(centre, weights, np.zeros_like(weights), 0.0)

    def encode(self, rows: Floats) -> Floats:
        return (rows - self.centre) @ self.weights

    @one_thread
    def reconstruct(self, rows: Floats) -> Floats:
        """(n, D), through the posterior's mean weights."""
        return self.centre + self.encode(rows) @ self.weights.T

    @one_thread
    def spread(self, rows: Floats) -> Floats:
        """(n, D): the exact standard deviation of x W W^T + noise under the posterior."""
        x, mean, variance = rows - self.centre, self.weights, self.variances
        code, code_variance = x @ mean, x**2 @ variance
        # Mode k adds z_k W_ik to scalar i, and z_k itself holds x_i W_ik: hence the last two terms.
        total = code**2 @ variance.T + code_variance @ (mean**2 + variance).T
        total += 2 * x * (code @ (mean * variance).T) + x**2 * (variance**2).sum(axis=1)
        return np.sqrt(total + self.noise**2)

    def tempered(self, beta: float, *, last_modes: int | None = None) -> Prior:
        """This posterior to the power beta (Eq. 12), as the prior of another task.

        A unit precision is added to keep it proper. Modes before the `last_modes` get the unit prior.
        """
        modes = self.weights.shape[1]
        informed = (np.arange(modes) >= modes - (modes if last_modes is None else last_modes)) & (beta > 0)
        return Prior(self.weights * informed, 1.0 + informed * beta / self.variances)
