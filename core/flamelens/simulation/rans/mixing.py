"""Mixture fraction, its variance and enthalpy, which together fix the state of the gas."""

import numpy as np

from flamelens.arrays import Floats
from flamelens.simulation.rans.mesh import AXIAL, RADIAL, Mesh
from flamelens.simulation.rans.problem import Problem
from flamelens.simulation.rans.state import State
from flamelens.simulation.rans.stencils import at_centres, at_faces, gradient
from flamelens.simulation.rans.transport import Equation, advance
from flamelens.simulation.rans.walls import PRANDTL, WallLaw, Walls, sum_by_cell

SCALAR_DISSIPATION = 2.0  # variance decays at twice the rate of turbulence (Peters 2000)
ROUNDS = 2  # of sweeps: scalars trapped in the corner eddy are the slowest thing to converge


def advance_mixing(
    problem: Problem, mesh: Mesh, walls: Walls, state: State, law: WallLaw
) -> dict[str, float]:
    """Returns each equation's imbalance over the variable's flow or total source."""
    model, cells = problem.model, mesh.cells
    eddy_diffusivity = state.eddy_viscosity / model.turbulent_schmidt
    # Unity Lewis number: heat and every species diffuse alike.
    diffusivity = at_faces(mesh, state.gas.viscosity / PRANDTL + eddy_diffusivity)
    nothing = np.zeros_like(state.density)

    def transport(phi: Floats, source: Floats, sink: Floats, *, positive: bool = False) -> float:
        equation = Equation(state.flux, diffusivity, source, sink, inertia=nothing)
        return advance(
            phi, cells, equation, second_order=model.second_order, positive=positive, rounds=ROUNDS
        )

    fuel_flow = sum(inlet.mass_flow * inlet.mixture_fraction for inlet in problem.inlets)
    residuals = {"Z": transport(state.mixture_fraction, nothing, nothing) / fuel_flow}
    if model.presumed_pdf:
        slopes = (at_centres(mesh, gradient(cells, state.mixture_fraction, d), d) for d in (AXIAL, RADIAL))
        production = 2 * eddy_diffusivity * sum(slope**2 for slope in slopes) * cells.volume
        decay = SCALAR_DISSIPATION * state.density * state.epsilon / state.k * cells.volume
        residuals["variance"] = transport(state.variance, production, decay, positive=True) / fuel_flow
    if problem.outer_wall_cooled:
        # Adiabatic enthalpy is linear in Z, so the deficit from it obeys the enthalpy's own equation.
        conductance = sum_by_cell(mesh, walls, law.heat_transfer * walls.area)
        cooling = conductance * state.gas.cooling_enthalpy
        residuals["enthalpy"] = transport(state.deficit, cooling, conductance) / max(cooling.sum(), 1.0)
    state.gas = problem.table.look_up(state.mixture_fraction, state.variance, state.deficit)
    return residuals


def wall_heat_flux(walls: Walls, state: State, law: WallLaw) -> Floats:
    """Into each wall face, in W/m^2."""
    return law.heat_transfer * (state.gas.cooling_enthalpy - state.deficit)[walls.cell]
