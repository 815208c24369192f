"""Scalable wall functions (Launder and Spalding 1974; Grotjans and Menter 1998)."""

import math
from dataclasses import dataclass

import numpy as np

from flamelens.arrays import Floats, Ints, Mask
from flamelens.simulation.rans.mesh import AXIAL, RADIAL, Mesh
from flamelens.simulation.rans.problem import Problem
from flamelens.simulation.rans.state import C_MU, State

KARMAN, LOG_LAW_E = 0.41, 9.8
SUBLAYER_EDGE = 11.53  # the y+ at which the log law meets u+ = y+
PRANDTL = 0.7


@dataclass(frozen=True)
class Walls:
    """The wall faces that have friction, each with its fluid `cell` and the axis `normal` to it."""

    cell: Ints
    normal: Ints
    area: Floats
    distance: Floats
    cooled: Mask


@dataclass(frozen=True)
class WallLaw:
    """For each wall face: shear stress over speed, heat flux over enthalpy difference (both kg/m^2/s),
    and the production and dissipation of turbulence in its cell."""

    drag: Floats
    heat_transfer: Floats
    production: Floats
    epsilon: Floats


def find_walls(problem: Problem, mesh: Mesh) -> Walls:
    fluid = np.flatnonzero(mesh.cells.solved)
    faces = []
    for normal, side in ((AXIAL, -1), (AXIAL, 1), (RADIAL, -1), (RADIAL, 1)):
        face = fluid if side > 0 else fluid - mesh.strides[normal]
        cell = fluid[mesh.cells.area[normal, face] == 0]
        area, outer = mesh.section[normal, cell], np.zeros(len(cell), dtype=bool)
        if normal == RADIAL:
            area = area * (1 + side * mesh.width[RADIAL, cell] / (2 * mesh.radius[cell]))
            outer = (side > 0) & (cell % mesh.shape[1] == mesh.shape[1] - 2)
        on_axis = (normal == RADIAL and side < 0) & (cell % mesh.shape[1] == 1)
        friction = np.where(outer, problem.outer_wall_friction, problem.inner_wall_friction) & ~on_axis
        # A cell may be a sliver along x, as in a vanishing recess. Were the law applied at its centre,
        # dissipation there would grow without bound; it is applied no nearer than in a square cell.
        distance = np.maximum(mesh.width[normal, cell], mesh.width[RADIAL, cell]) / 2
        columns = (cell, np.full(len(cell), normal), area, distance, outer & problem.outer_wall_cooled)
        faces.append([column[friction] for column in columns])
    return Walls(*map(np.concatenate, zip(*faces, strict=True)))


def wall_law(problem: Problem, mesh: Mesh, walls: Walls, state: State) -> WallLaw:
    cell, tangent = walls.cell, 1 - walls.normal
    density, viscosity = state.density[cell], state.gas.viscosity[cell]
    friction_velocity = C_MU**0.25 * np.sqrt(state.k[cell])
    viscous_length = viscosity / (density * friction_velocity)
    y_plus = np.maximum(walls.distance / viscous_length, SUBLAYER_EDGE)
    u_plus = np.log(LOG_LAW_E * y_plus) / KARMAN
    drag = density * friction_velocity / u_plus

    behind = cell - np.take(mesh.strides, tangent)
    speed = np.abs(state.velocity[tangent, cell] + state.velocity[tangent, behind]) / 2
    shear_rate = friction_velocity / (KARMAN * y_plus * viscous_length)
    turbulent_prandtl = problem.model.turbulent_schmidt
    h_plus = turbulent_prandtl * (u_plus + _sublayer_resistance(PRANDTL / turbulent_prandtl))
    return WallLaw(
        drag=drag,
        heat_transfer=walls.cooled * density * friction_velocity / h_plus,
        production=drag * speed * shear_rate,
        epsilon=friction_velocity**2 * shear_rate,
    )


def sum_by_cell(mesh: Mesh, walls: Walls, values: Floats) -> Floats:
    """Values on wall faces, gathered on the mesh."""
    return np.bincount(walls.cell, values, minlength=len(mesh.radius)).astype(float, copy=False)


def _sublayer_resistance(prandtl_ratio: float) -> float:
    """Jayatilleke's (1969) P function."""
    return 9.24 * (prandtl_ratio**0.75 - 1) * (1 + 0.28 * math.exp(-0.007 * prandtl_ratio))
