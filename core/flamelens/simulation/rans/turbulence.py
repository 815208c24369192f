"""The standard k-epsilon model (Launder and Spalding 1974)."""

from dataclasses import replace

import numpy as np

from flamelens.arrays import Floats
from flamelens.simulation.rans.mesh import AXIAL, RADIAL, Mesh, find_lines, lower, reciprocal
from flamelens.simulation.rans.problem import Model
from flamelens.simulation.rans.state import C_MU, State
from flamelens.simulation.rans.stencils import at_centres, at_faces, gradient
from flamelens.simulation.rans.transport import Equation, advance
from flamelens.simulation.rans.walls import WallLaw, Walls, sum_by_cell

C_EPSILON_2, SIGMA_K, SIGMA_EPSILON = 1.92, 1.0, 1.3
# Production over dissipation. The limit tames the first iterations and lies above any converged flow.
# The usual 10 acts behind the post lip on coarse grids, and gives the model two solutions there.
PRODUCTION_LIMIT = 200.0
COURANT = 20.0
VISCOSITY_RELAXATION = 0.5


class Turbulence:
    def __init__(self, mesh: Mesh, walls: Walls, model: Model) -> None:
        self._mesh, self._walls, self._model = mesh, walls, model
        wall_faces = sum_by_cell(mesh, walls, np.ones(len(walls.cell)))
        self._wall_share = 1 / wall_faces[walls.cell]
        # Beside a wall, epsilon is given by the wall law and is not solved for.
        away = mesh.cells.solved & (wall_faces == 0)
        self._away_from_walls = replace(mesh.cells, solved=away, lines=find_lines(away, mesh.strides))
        self._inverse_radius = reciprocal(mesh.radius)

    def advance(self, state: State, law: WallLaw, turnover: Floats) -> tuple[float, float]:
        """Returns the imbalances of k and epsilon, each over the variable's total destruction."""
        mesh, model, beside_wall = self._mesh, self._model, self._walls.cell
        production = np.minimum(
            state.eddy_viscosity * self._strain_squared(state),
            PRODUCTION_LIMIT * state.density * state.epsilon,
        )
        for values, at_wall in ((production, law.production), (state.epsilon, law.epsilon)):
            values[beside_wall] = sum_by_cell(mesh, self._walls, at_wall * self._wall_share)[beside_wall]
        production *= mesh.cells.volume
        mass, inertia = state.density * mesh.cells.volume, turnover / COURANT
        molecular, eddy = at_faces(mesh, state.gas.viscosity), at_faces(mesh, state.eddy_viscosity)

        rate = state.epsilon / state.k
        destruction = C_EPSILON_2 * mass * rate
        source = model.c_epsilon_1 * production * rate
        scale = np.sum(destruction * state.epsilon)
        equation = Equation(state.flux, molecular + eddy / SIGMA_EPSILON, source, destruction, inertia)
        epsilon_imbalance = advance(
            state.epsilon, self._away_from_walls, equation, second_order=model.second_order, positive=True
        )

        dissipation = mass * state.epsilon
        equation = Equation(
            state.flux, molecular + eddy / SIGMA_K, production, dissipation / state.k, inertia
        )
        k_imbalance = advance(state.k, mesh.cells, equation, second_order=model.second_order, positive=True)

        target = C_MU * state.density * state.k**2 / state.epsilon
        state.eddy_viscosity += VISCOSITY_RELAXATION * (target - state.eddy_viscosity)
        return k_imbalance / dissipation.sum(), epsilon_imbalance / scale

    def _strain_squared(self, state: State) -> Floats:
        """2 S:S for the deviatoric rate of strain S, at cell centres."""
        mesh, (u, v) = self._mesh, state.velocity
        axial = lower(gradient(mesh.faces[AXIAL], u, AXIAL), mesh.strides[AXIAL])
        radial = lower(gradient(mesh.faces[RADIAL], v, RADIAL), mesh.strides[RADIAL])
        hoop = at_centres(mesh, v, RADIAL) * self._inverse_radius
        corner_shear = gradient(mesh.faces[AXIAL], u, RADIAL) + gradient(mesh.faces[RADIAL], v, AXIAL)
        shear = at_centres(mesh, at_centres(mesh, corner_shear, AXIAL), RADIAL)
        return 2 / 3 * ((axial - radial) ** 2 + (radial - hoop) ** 2 + (hoop - axial) ** 2) + shear**2
