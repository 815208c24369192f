"""Constant-density pipe flows."""

import numpy as np
from scipy.special import j0, jn_zeros

from flamelens.arrays import Floats
from flamelens.errors import FlamelensError
from flamelens.simulation.blocks import Spacing, block_grid
from flamelens.simulation.chemistry.table import ChemistryTable
from flamelens.simulation.rans.problem import Inlet, Model, Problem
from flamelens.simulation.rans.solver import solve_flow
from flamelens.simulation.rans.walls import PRANDTL
from flamelens.simulation.validation.records import Order
from flamelens.study.solution import Grid

STEP_HEIGHT = 0.025


def pipe_expansion() -> Problem:
    """A pipe that doubles its radius at x = 0, at a Reynolds number of 1e5, on 14,000 cells."""
    # OpenFOAM grades a block by last cell over first, which is one cell short of our end to end.
    x_spacings = (Spacing(40, growth=0.1 ** (40 / 39)), Spacing(260, growth=8 ** (260 / 259)))
    r_edges = (0.0, STEP_HEIGHT, 2 * STEP_HEIGHT)
    grid = block_grid((-0.2, 0.0, 1.0), x_spacings, r_edges, [Spacing(25)] * 2, [[True, False], [True, True]])
    inlet = Inlet(0.0, STEP_HEIGHT, mass_flow=30.0 * np.pi * STEP_HEIGHT**2)
    return Problem(grid, (inlet,), ChemistryTable.inert(density=1.0, viscosity=1.5e-5))


def on_grid(grid: Grid, rows: Floats) -> Floats:
    """(nx, nr): another code's rows (x, r, value), one for each fluid cell of the same grid."""
    values = np.full(grid.fluid.shape, np.nan)
    i, j = np.digitize(rows[:, 0], grid.x_faces[1:-1]), np.digitize(rows[:, 1], grid.y_faces[1:-1])
    values[i, j] = rows[:, 2]
    if not np.array_equal(np.isfinite(values), grid.fluid):
        raise FlamelensError("The reference is not on the pipe expansion's grid. See docs/validation.md.")
    return values


def relative_l2(values: Floats, reference: Floats) -> float:
    return float(np.sqrt(np.nansum((values - reference) ** 2) / np.nansum(reference**2)))


def reattachment(x: Floats, wall_velocity: Floats) -> float:
    """Where the flow along the wall last turns from backward to forward."""
    last = np.flatnonzero((wall_velocity[:-1] < 0) & (wall_velocity[1:] >= 0))[-1]
    return float(np.interp(0.0, wall_velocity[last : last + 2], x[last : last + 2]))


def pipe_friction(reynolds: float) -> float:
    """The Darcy friction factor of developed flow, from the pressure gradient in a pipe of 150 diameters.

    Wall functions need the first cell centre in the log layer: Blasius's law places it near y+ = 30.
    """
    friction_reynolds = reynolds / 2 * np.sqrt(0.316 * reynolds**-0.25 / 8)
    rows = round(friction_reynolds / 60)
    grid = block_grid((0.0, 150.0), [Spacing(60)], (0.0, 0.5), [Spacing(rows)], [[True]])
    table = ChemistryTable.inert(density=1.0, viscosity=1 / reynolds)
    result = solve_flow(Problem(grid, (Inlet(0.0, 0.5, mass_flow=np.pi / 4),), table))
    developed = (grid.x > 110) & (grid.x < 140)
    slope, _ = np.polyfit(grid.x[developed], result.pressure[developed, 0], 1)
    return float(-2 * slope)


def observed_order(*, second_order: bool, cells: tuple[int, ...] = (16, 32, 64)) -> Order:
    errors = tuple(_bessel_mode_error(count, second_order=second_order) for count in cells)
    return Order(cells, errors, float(np.log(errors[-2] / errors[-1]) / np.log(cells[-1] / cells[-2])))


def _bessel_mode_error(cells: int, *, second_order: bool) -> float:
    """RMS error in Z for a Bessel mode that decays in laminar plug flow, on `cells` by `cells` cells.

    With unit radius and speed and diffusivity D, Z = 1/2 + J0(a r) exp(-b x) / 2, where J1(a) = 0
    and b + D b^2 = D a^2.
    """
    diffusivity, length = 0.002, 80.0  # convection dominates every cell, as in the injector
    a = jn_zeros(1, 1)[0]
    b = (np.sqrt(1 + (2 * diffusivity * a) ** 2) - 1) / (2 * diffusivity)

    def exact(x: Floats, r: Floats) -> Floats:
        return 0.5 + 0.5 * np.outer(np.exp(-b * x), j0(a * r))

    grid = block_grid((0.0, length), [Spacing(cells, growth=2.0)], (0.0, 1.0), [Spacing(cells)], [[True]])
    rings = zip(grid.y_faces, grid.y_faces[1:], exact(np.zeros(1), grid.y)[0], strict=False)
    inlets = tuple(
        Inlet(inner, outer, np.pi * (outer**2 - inner**2), z, intensity=1e-7, length_scale=1e-3)
        for inner, outer, z in rings
    )
    table = ChemistryTable.inert(density=1.0, viscosity=diffusivity * PRANDTL)
    model = Model(second_order=second_order, presumed_pdf=False)
    result = solve_flow(Problem(grid, inlets, table, model, outer_wall_friction=False), tolerance=1e-7)
    # The outlet lets nothing diffuse through, unlike the exact solution, so its last quarter is left out.
    error = (result.mixture_fraction - exact(grid.x, grid.y))[: 3 * cells // 4]
    return float(np.sqrt(np.mean(error**2)))
