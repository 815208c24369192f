"""The steady convection-diffusion equation, which every variable obeys."""

from dataclasses import dataclass

import numpy as np

from flamelens.arrays import Floats, Ints, Mask
from flamelens.compiled import kernel
from flamelens.simulation.rans.mesh import AXIAL, RADIAL, Lattice


@dataclass(frozen=True)
class Equation:
    """div(flux phi) - div(diffusivity grad phi) = source - sink phi, integrated over each volume.

    `flux` (kg/s) and `diffusivity` (kg/m/s) are (2, n), at upper faces. `inertia` (kg/s) holds each
    node back like a time step, and vanishes from the converged answer.
    """

    flux: Floats
    diffusivity: Floats
    source: Floats
    sink: Floats
    inertia: Floats


def advance(
    phi: Floats,
    lattice: Lattice,
    equation: Equation,
    *,
    second_order: bool,
    positive: bool = False,
    rounds: int = 1,
) -> float:
    """Moves `phi` towards the equation's solution in place. Returns the summed imbalance before that.

    Nodes that the lattice does not solve are boundary values. A `positive` variable stays so.
    More `rounds` of sweeps solve the equation more fully.
    """
    from_lower, from_upper = np.zeros((2, *equation.flux.shape))
    source = equation.source.copy()
    for axis, stride in enumerate(lattice.strides):
        flux, inverse_spacing = equation.flux[axis], lattice.inverse_spacing[axis]
        conductance = equation.diffusivity[axis] * lattice.area[axis] * inverse_spacing
        _link_upwind(stride, flux, conductance, from_lower[axis], from_upper[axis])
        if second_order:
            _add_van_albada(
                phi, stride, flux, inverse_spacing, lattice.below[axis], lattice.above[axis], source
            )
    diagonal, imbalance = _close_rows(
        phi, lattice.solved, lattice.strides, from_lower, from_upper, source, equation.sink,
        equation.inertia, positive,
    )  # fmt: skip
    # Radial lines march with the flow, then against it for the eddies. Axial ones cross thin cells.
    for axis, backwards in ((RADIAL, False), (AXIAL, False), (RADIAL, True)) * rounds:
        lines = lattice.lines[axis][::-1].copy() if backwards else lattice.lines[axis]
        _sweep(phi, axis, lattice.strides, lines, from_lower, from_upper, diagonal, source)
    return imbalance


@kernel
def inflow(flux: Floats, strides: tuple[int, int]) -> Floats:
    """The mass flow into each control volume."""
    total = np.zeros(flux.shape[1])
    for axis in range(2):
        stride = strides[axis]
        lower_face, upper_face, into = flux[axis], flux[axis, stride:], total[stride:]
        for p in range(len(into)):
            into[p] += max(lower_face[p], 0.0) + max(-upper_face[p], 0.0)
    return total


@kernel
def _link_upwind(
    stride: int, flux: Floats, conductance: Floats, from_lower: Floats, from_upper: Floats
) -> None:
    """How strongly each node follows its two neighbours along one axis."""
    next_from_lower = from_lower[stride:]
    for p in range(len(next_from_lower)):
        from_upper[p] = conductance[p] + max(-flux[p], 0.0)
        next_from_lower[p] = conductance[p] + max(flux[p], 0.0)


@kernel
def _add_van_albada(
    phi: Floats,
    stride: int,
    flux: Floats,
    inverse_spacing: Floats,
    below: Floats,
    above: Floats,
    source: Floats,
) -> None:
    """Deferred correction: what a limited linear profile carries through each face beyond upwind."""
    n = len(phi) - stride
    gradient, slope, extra = np.zeros(len(phi)), np.zeros(len(phi)), np.zeros(len(phi))
    # Shifted views, not shifted indices, let the compiler vectorise these loops.
    next_phi, next_gradient, next_slope = phi[stride:], gradient[stride:], slope[stride:]
    next_source, next_extra = source[stride:], extra[stride:]
    for p in range(n):
        gradient[p] = (next_phi[p] - phi[p]) * inverse_spacing[p]
    for p in range(n):
        a, b = gradient[p], next_gradient[p]
        next_slope[p] = max(a * b, 0.0) * (a + b) / (a * a + b * b + 1e-100)
    for p in range(n):
        extra[p] = max(flux[p], 0.0) * slope[p] * below[p] + max(-flux[p], 0.0) * next_slope[p] * above[p]
    for p in range(n):
        next_source[p] += extra[p] - next_extra[p]


@kernel
def _close_rows(
    phi: Floats,
    solved: Mask,
    strides: tuple[int, int],
    from_lower: Floats,
    from_upper: Floats,
    source: Floats,
    sink: Floats,
    inertia: Floats,
    positive: bool,
) -> tuple[Floats, float]:
    """The diagonal and the summed imbalance. Adds the inertia's share to `source`."""
    diagonal, imbalance = np.ones(len(phi)), 0.0
    for p in range(len(phi)):
        if not solved[p]:
            continue
        total, gain = sink[p], source[p]
        for axis in range(2):
            total += from_lower[axis, p] + from_upper[axis, p]
            gain += from_lower[axis, p] * phi[p - strides[axis]]
            gain += from_upper[axis, p] * phi[p + strides[axis]]
        imbalance += abs(gain - total * phi[p])
        if positive and source[p] < 0.0:
            total -= source[p] / max(phi[p], 1e-30)
            source[p] = 0.0
        diagonal[p] = total + inertia[p]
        source[p] += inertia[p] * phi[p]
    return diagonal, imbalance


@kernel
def _sweep(
    phi: Floats,
    axis: int,
    strides: tuple[int, int],
    lines: Ints,
    from_lower: Floats,
    from_upper: Floats,
    diagonal: Floats,
    source: Floats,
) -> None:
    """Line Gauss-Seidel: solves each line along `axis` exactly, by the Thomas algorithm."""
    step, side = strides[axis], strides[1 - axis]
    behind, ahead, left, right = (
        from_lower[axis],
        from_upper[axis],
        from_lower[1 - axis],
        from_upper[1 - axis],
    )
    factors, offsets = np.empty(len(phi)), np.empty(len(phi))
    for line in range(len(lines)):
        first, length = lines[line, 0], lines[line, 1]
        factor, offset = 0.0, phi[first - step]
        for n in range(length):
            p = first + n * step
            known = source[p] + left[p] * phi[p - side] + right[p] * phi[p + side]
            inverse_pivot = 1.0 / (diagonal[p] - behind[p] * factor)
            factor, offset = ahead[p] * inverse_pivot, (known + behind[p] * offset) * inverse_pivot
            factors[n], offsets[n] = factor, offset
        value = phi[first + length * step]
        for n in range(length - 1, -1, -1):
            value = factors[n] * value + offsets[n]
            phi[first + n * step] = value
