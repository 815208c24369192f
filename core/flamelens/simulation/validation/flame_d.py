"""Sandia flame D: a piloted jet of methane and air (Barlow and Frank 1998)."""

import numpy as np

from flamelens.simulation.blocks import Spacing, block_grid
from flamelens.simulation.chemistry.cache import chemistry_table
from flamelens.simulation.chemistry.streams import Reactants, Stream
from flamelens.simulation.rans.problem import Inlet, Model, Problem

DIAMETER = 7.2e-3
REACTANTS = Reactants(
    oxidizer=Stream("O2:0.21, N2:0.79", 291.0),
    fuel=Stream("CH4:0.25, O2:0.1575, N2:0.5925", 294.0),
    pressure=0.993 * 101325,
)
# The standard model spreads a round jet too fast; raising C_eps1 is the usual remedy.
ROUND_JET = Model(c_epsilon_1=1.52)
STRAIN_RATE = 100.0

R_EDGES = (0.0, DIAMETER / 2, 3.85e-3, 9.1e-3, 9.45e-3, 0.17)  # jet, wall, pilot, wall, wind tunnel
R_SPACINGS = (Spacing(10), Spacing(1), Spacing(12), Spacing(1), Spacing(46, growth=40.0))
# The fuel tube is long enough to develop the jet's profile, so that none is taken from the measurements.
X_EDGES = (-40 * DIAMETER, 0.0, 100 * DIAMETER)
X_SPACINGS = (Spacing(24, growth=0.03), Spacing(120, growth=20.0))


def flame_d(
    *, model: Model = ROUND_JET, strain_rate: float | None = STRAIN_RATE, refinement: float = 1
) -> Problem:
    """Adiabatic. Without a `strain_rate`, the chemistry is in equilibrium, as in the injector."""
    table = chemistry_table(REACTANTS, wall_temperature=300.0, strain_rate=strain_rate)

    def inlet(block: int, speed: float, mixture_fraction: float) -> Inlet:
        inner, outer = R_EDGES[block : block + 2]
        gas = table.look_up(np.array([mixture_fraction]), np.zeros(1), np.zeros(1))
        volume_flow = speed * np.pi * (outer**2 - inner**2)
        return Inlet(inner, outer, volume_flow / float(gas.specific_volume[0]), mixture_fraction)

    fluid = [[True, False, True, False, True], [True] * 5]
    grid = block_grid(X_EDGES, X_SPACINGS, R_EDGES, R_SPACINGS, fluid, refinement=refinement)
    inlets = (inlet(0, 49.6, 1.0), inlet(2, 11.4, 0.27), inlet(4, 0.9, 0.0))
    return Problem(grid, inlets, table, model, outer_wall_friction=False)
