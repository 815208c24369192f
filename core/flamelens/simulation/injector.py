"""The shear-coaxial injector as a problem for the solver, and its result in the study's units."""

from dataclasses import dataclass

import numpy as np

from flamelens.errors import FlamelensError
from flamelens.simulation.blocks import Spacing, block_grid
from flamelens.simulation.chemistry.cache import chemistry_table
from flamelens.simulation.chemistry.streams import Reactants, Stream
from flamelens.simulation.rans.problem import Inlet, Model, Problem
from flamelens.simulation.rans.result import Result
from flamelens.simulation.rans.solver import Monitor, solve_flow
from flamelens.study.cases import Fidelity
from flamelens.study.geometry import Design
from flamelens.study.injector import BLOCKS, INJECTOR
from flamelens.study.solution import Grid, Solution

# Raise the revision whenever a change moves the converged fields: campaigns refuse to mix revisions.
ORIGIN = "flamelens RANS solver, revision 2"
MILLIMETRE = 1e-3
MASS_FLOW = 0.062
WALL_TEMPERATURE = 350.0
REACTANTS = Reactants(oxidizer=Stream("O2:1", 278.0), fuel=Stream("CH4:1", 269.0), pressure=20e5)

# Counts are the low fidelity's. The cells behind the faceplate are fine enough (in millimetres) to meet
# those of a vanishing recess: with a coarse cell there, 0.02 mm of recess moved T by 8 %.
X_SPACINGS = (Spacing(6, growth=0.15), Spacing(10, growth=3.0), Spacing(32, growth=12.0, finest=0.012))
R_SPACINGS = (Spacing(6, growth=0.4), Spacing(2), Spacing(2), Spacing(8, growth=2.0))
# Every design has the same cells, so that fields vary smoothly with the design. A block cannot be
# solved at zero length, so a shorter one is solved at this length, in millimetres.
SHORTEST_BLOCK = 0.005


@dataclass(frozen=True)
class Setup:
    """`strain_rate` (1/s) selects a flamelet table in place of chemical equilibrium."""

    refinement: float
    model: Model
    inner_wall_friction: bool
    strain_rate: float | None = None


SETUPS: dict[Fidelity, Setup] = {
    "low": Setup(1, Model(second_order=False, presumed_pdf=False), inner_wall_friction=False),
    "high": Setup(4, Model(), inner_wall_friction=True),
}


def physical_design(values: Design) -> dict[str, float]:
    """`values` completed with defaults, or a refusal if no such injector can run."""
    design = INJECTOR.design(values)
    if design["OF"] <= 0:
        raise FlamelensError(f"OF = {design['OF']:g} is unphysical: both propellants must flow in.")
    x_edges, r_edges = INJECTOR.geometry.x.edges_at(design), INJECTOR.geometry.y.edges_at(design)
    if x_edges[1] - x_edges[0] < SHORTEST_BLOCK:
        raise FlamelensError(f"l_r = {design['l_r']:g} leaves no post. Keep it below {-x_edges[0]:g} mm.")
    if r_edges[-1] - r_edges[-2] < SHORTEST_BLOCK:
        raise FlamelensError(
            f"d_c = {design['d_c']:g} leaves no faceplate. Keep it above {r_edges[-2]:g} mm."
        )
    return design


def solve_injector(design: Design, setup: Setup, *, monitor: Monitor | None = None) -> Solution:
    return injector_solution(design, setup, solve_flow(injector_problem(design, setup), monitor=monitor))


def injector_problem(design: Design, setup: Setup) -> Problem:
    grid = _grid(design, setup.refinement, shortest_recess=SHORTEST_BLOCK)
    _, bore, post, annulus, _ = INJECTOR.geometry.y.edges_at(design) * MILLIMETRE
    fuel_flow = MASS_FLOW / (1 + design["OF"])
    return Problem(
        grid=Grid(grid.x_faces * MILLIMETRE, grid.y_faces * MILLIMETRE, grid.fluid),
        inlets=(Inlet(0.0, bore, MASS_FLOW - fuel_flow), Inlet(post, annulus, fuel_flow, 1.0)),
        table=chemistry_table(REACTANTS, wall_temperature=WALL_TEMPERATURE, strain_rate=setup.strain_rate),
        model=setup.model,
        inner_wall_friction=setup.inner_wall_friction,
        outer_wall_cooled=True,
    )


def injector_solution(design: Design, setup: Setup, result: Result) -> Solution:
    """On the design's own walls: with no recess, the recess block has no cells."""
    grid = _grid(design, setup.refinement, shortest_recess=0.0)
    kept = np.diff(grid.x_faces) > 0
    fields = result.shown_fields() | {"rho": result.density, "p": result.pressure}
    chemical_power = result.flow_of(result.chemical_enthalpy)
    profiles = {"wall_heat_flux": result.wall_heat_flux, "heat_release": chemical_power[0] - chemical_power}

    total_pressure = (result.pressure + result.density * result.axial_velocity**2 / 2)[0]
    scalars = {}
    for name, stream in (("oxidizer", fields["Z"][0] < 0.5), ("fuel", fields["Z"][0] > 0.5)):
        drop = np.average(total_pressure[stream], weights=result.mass_flow[0, stream])
        scalars[f"{name}_pressure_drop"] = float(drop)
    return Solution(
        grid=Grid(np.unique(grid.x_faces), grid.y_faces, grid.fluid[kept]),
        fields={name: values[kept] for name, values in fields.items()},
        profiles={name: values[kept] for name, values in profiles.items()},
        scalars=scalars,
        iterations=result.iterations,
        residuals=result.residuals,
    )


def _grid(design: Design, refinement: float, *, shortest_recess: float) -> Grid:
    """In millimetres."""
    x_edges = BLOCKS.x.edges_at({**design, "l_r": max(design["l_r"], shortest_recess)})
    r_edges = BLOCKS.y.edges_at(design)
    return block_grid(x_edges, X_SPACINGS, r_edges, R_SPACINGS, BLOCKS.fluid, refinement=refinement)
