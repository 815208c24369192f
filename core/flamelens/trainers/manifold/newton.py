"""One trust-region Newton step on the weights' means, for E / 2 + a diagonal quadratic penalty.

The loss is stiff in the columns' lengths and angles and nearly flat along their rotations, which is what
makes gradient methods creep. The preconditioner separates the two, and the step bends with the rotation.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from flamelens.arrays import Floats
from flamelens.models.manifold.elbo import Residual, WeightDerivatives

MOST_INNER_STEPS = 40


@dataclass(frozen=True)
class Step:
    """`gain` is the predicted fall of the loss; `length` is in the preconditioner's norm."""

    weights: Floats
    gain: float
    length: float
    at_boundary: bool


def newton_step(at: Residual, variances: Floats, centre: Floats, penalty: Floats, radius: float) -> Step:
    """A step no longer than `radius` on E / 2 + sum(penalty (M - centre)^2) / 2."""
    derivatives = WeightDerivatives(at, variances)
    gradient = derivatives.gradient + penalty * (at.weights - centre)
    pull = at.weights.T @ gradient
    bend = 0.5 * (pull + pull.T)  # what `_bent` adds to the Hessian

    def hessian(step: Floats) -> Floats:
        inside = at.weights.T @ step
        bending = step @ bend + at.weights @ (bend @ inside - inside @ bend)
        return derivatives.hessian_times(step) + penalty * step - bending

    step, gain, length, at_boundary = _steihaug(
        gradient, hessian, _preconditioner(at, variances, penalty), radius
    )
    return Step(_bent(at.weights, step), gain, length, at_boundary)


def _bent(weights: Floats, step: Floats) -> Floats:
    """M + step, shrunk by the second-order growth that turning and leaning would give M M^T."""
    inside = weights.T @ step
    outside = step - weights @ inside
    values, vectors = np.linalg.eigh(inside @ inside.T + outside.T @ outside)
    return (weights + step) @ ((vectors / np.sqrt(1 + values)) @ vectors.T)


def _preconditioner(at: Residual, variances: Floats, penalty: Floats) -> Callable[[Floats], Floats]:
    """The inverse Hessian in the axes where the data's part is nearly diagonal.

    A mode leans out of the manifold at a cost of the gap between its variance and the one it leans to.
    Inside, each pair of modes has a stiff shear and a free rotation, and makes a 2 x 2 block.
    """
    modes = at.weights.shape[1]
    held, turn = np.linalg.eigh(at.captured)
    held, turn = held[::-1], turn[:, ::-1]
    frame, triangle = np.linalg.qr(at.weights @ turn, mode="complete")
    # Modes that the data do not support shrink to nothing, and their directions count as outside.
    alive = int(np.cumprod(triangle.diagonal() ** 2 > 0.05).sum())
    outside = frame[:, alive:]
    frame[:, alive:] = outside @ np.linalg.eigh(outside.T @ at.scatter @ outside)[1][:, ::-1]
    length = triangle.diagonal() * (np.arange(modes) < alive)
    energy = np.abs((frame * (at.scatter @ frame)).sum(axis=0))[:, None]
    soft = (frame**2).T @ (penalty + at.s.T @ variances) @ turn**2
    shear = energy + energy[:modes].T
    leaning = np.abs(soft[modes:] + shear[modes:] * length**2 - 2 * energy[modes:]) + 0.1 * soft[modes:]
    spread = variances.sum(axis=0) @ turn**2
    own = soft[:modes] + 0.5 * np.abs((spread - spread[:, None]) * (held - held[:, None]))
    own = np.abs(own - 2 * energy[:modes] * (1 - length[:, None] ** 2).clip(0)) + 0.1 * own
    stiff = shear[:modes] * length**2
    determinant = own * own.T + stiff * own.T + stiff.T * own
    same, swapped = (own + stiff).T / determinant, shear[:modes] * np.outer(length, length) / determinant

    def solve(residual: Floats) -> Floats:
        local = frame.T @ residual @ turn
        local[:modes] = same * local[:modes] - swapped * local[:modes].T
        local[modes:] /= leaning
        return frame @ local @ turn.T

    return solve


def _steihaug(
    gradient: Floats, hessian: Callable[[Floats], Floats], solve: Callable[[Floats], Floats], radius: float
) -> tuple[Floats, float, float, bool]:
    """Preconditioned conjugate gradients, stopped at the trust region's edge (Steihaug, 1983)."""
    step, residual = np.zeros_like(gradient), -gradient
    direction = solve(residual)
    size = first = float(np.vdot(residual, direction))
    step_step, step_direction, direction_direction, gain = 0.0, 0.0, size, 0.0
    for _ in range(MOST_INNER_STEPS):
        if size <= 1e-3 * first:
            break
        curved = hessian(direction)
        curvature = float(np.vdot(direction, curved))
        room = math.sqrt(step_direction**2 + direction_direction * (radius**2 - step_step))
        to_edge = (room - step_direction) / direction_direction
        if curvature * to_edge <= size:
            gain += to_edge * (size - 0.5 * to_edge * curvature)
            return step + to_edge * direction, gain, radius, True
        advance = size / curvature
        step += advance * direction
        gain += 0.5 * advance * size
        step_step += advance * (2 * step_direction + advance * direction_direction)
        residual -= advance * curved
        solved = solve(residual)
        previous, size = size, float(np.vdot(residual, solved))
        keep = size / previous
        direction = solved + keep * direction
        step_direction = keep * (step_direction + advance * direction_direction)
        direction_direction = size + keep**2 * direction_direction
    return step, gain, math.sqrt(step_step), False
