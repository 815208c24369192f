"""The autoencoder's evidence lower bound in closed form, with its derivatives.

With S the scatter, s = diag S, M and V the weights' means and variances, G = M^T M, A = M^T S M, and
r and c the row and column sums of V, the expected sum of squared residuals is

    E = tr S - 2 tr A + tr(A G) + sum_ik V_ik L_ik + sum_i s_i r_i^2 + sum_k (s^T V)_k c_k + sum_ik s_i V_ik^2
    L_ik = 2 (S M M^T)_ii - 2 s_i + A_kk + s_i G_kk + 2 M_ik (S M)_ik
"""

import math

import numpy as np

from flamelens.arrays import Floats
from flamelens.models.manifold.autoencoder import Autoencoder, Prior
from flamelens.models.manifold.moments import Moments


class Residual:
    """E as a function of V at one M, holding the products that its derivatives share."""

    def __init__(self, scatter: Floats, weights: Floats) -> None:
        self.scatter, self.weights = scatter, weights
        self.s = scatter.diagonal()[:, None]
        self.sm = scatter @ weights
        self.gram = weights.T @ weights
        self.captured = weights.T @ self.sm
        self.at_mean = float(self.s.sum() - 2 * self.captured.trace() + np.vdot(self.captured, self.gram))
        overlap = weights * self.sm
        self.linear = (
            2 * (overlap.sum(axis=1, keepdims=True) - self.s + overlap)
            + self.captured.diagonal()
            + self.s * self.gram.diagonal()
        )

    def expected(self, variances: Floats) -> float:
        return self.at_mean + float(np.vdot(variances, self.linear + 0.5 * self.crowding(variances)))

    def crowding(self, v: Floats) -> Floats:
        """The gradient of the terms that are quadratic in V: dE/dV is `linear` plus this."""
        return self.s * (2 * (v.sum(axis=1, keepdims=True) + v) + v.sum(axis=0)) + self.s.T @ v


class WeightDerivatives:
    """Half the gradient of E in M at fixed V, and half its Hessian applied to a step."""

    def __init__(self, residual: Residual, variances: Floats) -> None:
        self._at = residual
        self._mixed = variances.sum(axis=1, keepdims=True) + variances
        self._on_scatter = self._mixed + variances.sum(axis=0) - 2.0
        self._on_weights = residual.s.T @ variances
        self.gradient = self._linear_in(residual.weights, residual.sm)

    def hessian_times(self, step: Floats) -> Floats:
        at = self._at
        gram, captured = at.weights.T @ step, at.sm.T @ step
        moved = at.sm @ (gram + gram.T) + at.weights @ (captured + captured.T)
        return self._linear_in(step, at.scatter @ step) + moved

    def _linear_in(self, m: Floats, sm: Floats) -> Floats:
        at = self._at
        spread = sm * self._on_scatter + m * self._on_weights + at.scatter @ (self._mixed * m)
        return spread + sm @ at.gram + m @ at.captured


def divergence(weights: Floats, variances: Floats, prior: Prior) -> float:
    """The Kullback-Leibler divergence of the posterior from the prior."""
    ratio = prior.precision * variances
    return 0.5 * float((ratio - 1 - np.log(ratio) + prior.precision * (weights - prior.mean) ** 2).sum())


def log_likelihood(squared_residuals: float, values: int, noise: float) -> float:
    return -0.5 * (squared_residuals / noise**2 + values * math.log(2 * math.pi * noise**2))


def elbo(model: Autoencoder, data: Moments, prior: Prior) -> float:
    """In nats, for rows with these moments."""
    expected = Residual(data.scatter_about(model.centre), model.weights).expected(model.variances)
    fit = log_likelihood(expected, data.count * len(data.mean), model.noise)
    return fit - divergence(model.weights, model.variances, prior)
