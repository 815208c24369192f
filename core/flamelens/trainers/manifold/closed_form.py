"""Maximising the closed-form ELBO. Nothing is sampled, and no fit depends on an earlier one."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.optimize import linear_sum_assignment

from flamelens.arrays import Floats
from flamelens.models.manifold.autoencoder import Autoencoder, Prior
from flamelens.models.manifold.elbo import Residual, divergence, elbo
from flamelens.models.manifold.moments import Moments, principal_components
from flamelens.models.manifold.threads import one_thread
from flamelens.trainers.manifold.newton import newton_step

MOST_STEPS = 300
TOLERANCE = 5e-5  # nats a weight, that a further Newton step would gain
# Rows that the modes fit exactly would send an inferred sigma to zero.
LEAST_NOISE = 1e-2  # of the starting sigma


@dataclass(frozen=True, eq=False)
class Problem:
    """What both engines solve. Sigma is held at `noise`, or inferred from there."""

    data: Moments
    prior: Prior
    noise: float
    infer_noise: bool = False


@dataclass(frozen=True, eq=False)
class Fit:
    model: Autoencoder
    elbo: float
    steps: int
    converged: bool


@dataclass(frozen=True, eq=False)
class _Point:
    """Means with the variances and sigma that suit them best. `loss` is in nats."""

    residual: Residual
    variances: Floats
    noise: float
    loss: float


@one_thread
def fit_closed_form(problem: Problem) -> Fit:
    """The mean-field posterior."""
    point, steps, converged = _descend(partial(_settle, problem), _best_start(problem), problem.prior)
    model = Autoencoder(problem.data.mean, point.residual.weights, point.variances, point.noise)
    return Fit(model, elbo(model, problem.data, problem.prior), steps, converged)


def first_weights(problem: Problem) -> Floats:
    """The means that `fit_closed_form` starts from."""
    return _best_start(problem).residual.weights


def _best_start(problem: Problem) -> _Point:
    # An inferred sigma may fall, and a mode that started shrunk to nothing could not grow back.
    shrink = not problem.infer_noise
    starts = _starting_weights(problem.data.scatter, problem.prior, problem.noise, shrink=shrink)
    return min((_settle(problem, start, None) for start in starts), key=lambda point: point.loss)


def _settle(problem: Problem, weights: Floats, before: _Point | None) -> _Point:
    prior, values = problem.prior, problem.data.count * len(weights)
    residual = Residual(problem.data.scatter, weights)
    sigma = before.noise if before else problem.noise
    variances = before.variances if before else sigma**2 / (sigma**2 * prior.precision + residual.s)
    for _ in range(2 if before else 4):
        variances = _better_variances(residual, variances, prior.precision, sigma)
        if problem.infer_noise:
            best = math.sqrt(max(residual.expected(variances), 0.0) / values)
            sigma = max(best, LEAST_NOISE * problem.noise)
    misfit = residual.expected(variances) / (2 * sigma**2) + values * math.log(sigma / problem.noise)
    return _Point(residual, variances, sigma, misfit + divergence(weights, variances, prior))


@one_thread
def fit_penalised(data: Moments, anchor: Floats, alpha: float, noise: float) -> Autoencoder:
    """The deterministic method: minimises MSE + alpha |W - anchor|^2 / 2 (Eq. 16), by the same optimiser.

    `noise` only sets the scale on which convergence is judged, so that both methods stop alike.
    """
    precision = alpha * data.count * len(data.mean) / (2 * noise**2)
    prior, none = Prior(anchor, np.full_like(anchor, precision)), np.zeros_like(anchor)

    def settle(weights: Floats, before: _Point | None) -> _Point:
        residual = Residual(data.scatter, weights)
        loss = residual.at_mean / noise**2 + precision * float(((weights - anchor) ** 2).sum())
        return _Point(residual, none, noise, loss / 2)

    start = _starting_weights(data.scatter, prior, noise, shrink=False)[0]
    point, _, _ = _descend(settle, settle(start, None), prior)
    return Autoencoder.exact(data.mean, point.residual.weights)


def _starting_weights(scatter: Floats, prior: Prior, noise: float, *, shrink: bool) -> list[Floats]:
    """PCA of the data plus the prior's pull towards its own modes, made to face those modes.

    There are two ways to face them: a rotation suits a strong prior, and a change of order and sign suits
    a weak one. Under the unit prior there is no pull, and the one start is the data's own PCA.
    """
    pull = noise**2 * (prior.mean**2 * prior.precision).sum(axis=0)
    variances, components = principal_components(scatter + (prior.mean * pull) @ prior.mean.T)
    components = components[:, : len(pull)]
    if not prior.mean.any():
        return [components]
    # The posterior's own spread shrinks a mode that holds little more than the noise does.
    support = 1 - len(scatter) * noise**2 / np.maximum(2 * variances[: len(pull)], np.finfo(float).eps)
    shrunk = components * np.sqrt(support.clip(1e-4, 1.0)) if shrink else components
    # Modes that the prior says nothing about face the leading components.
    overlap = shrunk.T @ np.where(pull > 0, prior.mean * prior.precision, 1e-3 * components)
    left, _, right = np.linalg.svd(overlap)
    matched = linear_sum_assignment(np.abs(overlap), maximize=True)
    reorder = np.zeros_like(overlap)
    reorder[matched] = np.where(overlap[matched] < 0, -1.0, 1.0)
    return [shrunk @ left @ right, shrunk @ reorder]


def _better_variances(residual: Residual, variances: Floats, precision: Floats, noise: float) -> Floats:
    """A step to the fixed point 1/V = precision + (dE/dV) / sigma^2.

    dE/dV splits into a part fixed by M and one that grows with V. Taking the second as proportional to V
    gives a quadratic, whose root is positive even where dE/dV is not.
    """
    growth = residual.crowding(variances) / (variances * noise**2)
    linear = precision + residual.linear / noise**2
    return 2 / (linear + np.sqrt(linear**2 + 4 * growth))


def _descend(
    settle: Callable[[Floats, _Point | None], _Point], point: _Point, prior: Prior
) -> tuple[_Point, int, bool]:
    radius = 10.0 * point.noise
    for steps in range(1, MOST_STEPS + 1):
        scale = point.noise**2
        step = newton_step(point.residual, point.variances, prior.mean, scale * prior.precision, radius)
        trial = settle(step.weights, point)
        gained, expected = point.loss - trial.loss, step.gain / scale
        if gained > 0:
            point = trial
        round_off = 1e-14 * float(point.residual.s.sum()) / scale
        if max(expected, gained) < TOLERANCE * prior.mean.size + round_off:
            return point, steps, True
        if gained < 0.25 * expected:
            radius = 0.4 * step.length
        elif gained > 0.7 * expected and step.at_boundary:
            radius *= 1.5
    return point, MOST_STEPS, False
