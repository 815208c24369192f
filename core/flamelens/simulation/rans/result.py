"""What a converged solve returns."""

from dataclasses import dataclass

import numpy as np

from flamelens.arrays import Floats
from flamelens.simulation.rans.mesh import AXIAL, Mesh, reciprocal
from flamelens.simulation.rans.mixing import wall_heat_flux
from flamelens.simulation.rans.problem import Problem
from flamelens.simulation.rans.state import State
from flamelens.simulation.rans.stencils import at_centres
from flamelens.simulation.rans.walls import Walls, sum_by_cell, wall_law
from flamelens.study.solution import Grid


@dataclass(frozen=True)
class Result:
    """Favre means in SI units. Fields are (nx, nr) at cell centres, and NaN in solids.

    `mass_flow` is that through each cell along x, and `outflow` (nr,) that through the outlet.
    `pressure` is above the outlet's. `wall_heat_flux` (nx,) goes into the outer wall, and is NaN where
    the grid's last row is solid.
    """

    grid: Grid
    axial_velocity: Floats
    mass_flow: Floats
    outflow: Floats
    density: Floats
    pressure: Floats
    k: Floats
    mixture_fraction: Floats
    enthalpy_deficit: Floats
    chemical_enthalpy: Floats
    temperature: Floats
    oxygen: Floats
    wall_heat_flux: Floats
    iterations: tuple[int, ...]
    residuals: dict[str, Floats]

    def flow_of(self, field: Floats) -> Floats:
        """(nx,): how much of a quantity per unit mass is carried through each cross-section."""
        return np.nansum(self.mass_flow * field, axis=1)

    def shown_fields(self) -> dict[str, Floats]:
        """The five fields on show, by their public names."""
        return {
            "T": self.temperature,
            "Y_O2": np.clip(self.oxygen, 0.0, 1.0),
            "Z": np.clip(self.mixture_fraction, 0.0, 1.0),
            "u": self.axial_velocity,
            "u_RMS": np.sqrt(2 / 3 * self.k),
        }


def collect(
    problem: Problem, mesh: Mesh, walls: Walls, state: State, history: dict[int, dict[str, float]]
) -> Result:
    def field(values: Floats) -> Floats:
        return np.where(problem.grid.fluid, mesh.interior(values), np.nan)

    mass_flow = at_centres(mesh, state.flux[AXIAL], AXIAL)
    heat_flux = sum_by_cell(mesh, walls, wall_heat_flux(walls, state, wall_law(problem, mesh, walls, state)))
    return Result(
        grid=problem.grid,
        # From the mass flow, so that density times velocity conserves mass in the stored fields too.
        axial_velocity=field(mass_flow * reciprocal(state.density * mesh.section[AXIAL])),
        mass_flow=field(mass_flow),
        outflow=mesh.interior(state.flux[AXIAL])[-1],
        density=field(state.density),
        pressure=field(state.pressure),
        k=field(state.k),
        mixture_fraction=field(state.mixture_fraction),
        enthalpy_deficit=field(state.deficit),
        chemical_enthalpy=field(state.gas.chemical_enthalpy),
        temperature=field(state.gas.temperature),
        oxygen=field(state.gas.oxygen),
        wall_heat_flux=field(heat_flux)[:, -1],
        iterations=tuple(history),
        residuals={name: np.array([step[name] for step in history.values()]) for name in history[1]},
    )
