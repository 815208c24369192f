"""Momentum and continuity, coupled by SIMPLEC (Van Doormaal and Raithby 1984)."""

import numpy as np

from flamelens.arrays import Floats
from flamelens.simulation.rans.mesh import AXIAL, RADIAL, Mesh, lower, reciprocal, upper
from flamelens.simulation.rans.projection import Projection
from flamelens.simulation.rans.state import State
from flamelens.simulation.rans.stencils import at_corners, at_faces, gradient, net_inflow, staggered
from flamelens.simulation.rans.transport import Equation, advance
from flamelens.simulation.rans.walls import WallLaw, Walls, sum_by_cell

COURANT = 8.0
# Factorising the pressure equation costs as much as a step, so it is redone only when it has aged.
REVIEW_EVERY = 8
TOLERATED_DRIFT = 1.5


class Flow:
    """Advances velocity and pressure, and leaves mass fluxes that balance in every cell."""

    def __init__(self, mesh: Mesh, walls: Walls, *, second_order: bool) -> None:
        self._mesh, self._walls, self._second_order = mesh, walls, second_order
        self._corner_share = reciprocal(at_corners(mesh, mesh.cells.solved.astype(float)))
        self._inverse_volume = reciprocal(mesh.cells.volume)
        self._hoop = 2 * mesh.faces[RADIAL].volume * reciprocal(mesh.radius + mesh.width[RADIAL] / 2) ** 2
        self._factorised_turnover = np.zeros_like(mesh.radius)
        self._steps = 0

    def advance(self, state: State, law: WallLaw, turnover: Floats) -> tuple[float, float]:
        """Returns the imbalances of momentum (N) and of mass (kg/s) that this step found.

        `turnover` (kg/s) is the rate at which each cell's gas is renewed: it sets the local time step.
        """
        mesh = self._mesh
        refactorise = self._steps % REVIEW_EVERY == 0 and self._has_drifted(turnover)
        self._steps += 1
        if refactorise:
            self._factorised_turnover = turnover
        # An aged factorisation still gives exact continuity, and is stable with no longer a time step.
        inertia = np.maximum(turnover, self._factorised_turnover) / COURANT

        # Mass fluxes, not velocities, carry over a change of density: continuity then still holds.
        flux_per_speed = at_faces(mesh, state.density) * mesh.cells.area
        speed_per_flux = 1 / (flux_per_speed + 1e-100)
        state.velocity = state.flux * speed_per_flux
        viscosity = (state.gas.viscosity + state.eddy_viscosity) * mesh.cells.solved
        equations = self._momentum(state, law, viscosity, inertia)
        momentum_imbalance = sum(
            advance(velocity, lattice, equation, second_order=self._second_order)
            for velocity, lattice, equation in zip(state.velocity, mesh.faces, equations, strict=True)
        )
        state.flux = state.velocity * flux_per_speed

        if refactorise:
            resistance = np.stack([equation.inertia + equation.sink for equation in equations])
            free_area = mesh.cells.area * [lattice.solved for lattice in mesh.faces]
            self._projection = Projection(mesh, flux_per_speed * free_area * reciprocal(resistance))
        surplus = net_inflow(mesh, state.flux)
        state.pressure += self._projection.balance(state.flux, surplus)
        # The viscous response, which SIMPLEC misses in thin or slow cells (Cahouet and Chabard 1988).
        state.pressure += viscosity * surplus * self._inverse_volume / state.density
        state.velocity = state.flux * speed_per_flux
        return momentum_imbalance, float(np.abs(surplus).sum())

    def _has_drifted(self, turnover: Floats) -> bool:
        before = self._factorised_turnover
        return bool(np.any(np.maximum(turnover, before) > TOLERATED_DRIFT * np.minimum(turnover, before)))

    def _momentum(self, state: State, law: WallLaw, viscosity: Floats, inertia: Floats) -> list[Equation]:
        """One equation for each component of velocity.

        The stress is written 2 mu (S - div u), and its isotropic remainder is counted with the pressure.
        Expansion along a thin cell then needs no pressure jump, which would feed back on density.
        """
        mesh, walls = self._mesh, self._walls
        corner_viscosity = at_corners(mesh, viscosity) * self._corner_share
        dilatation = -net_inflow(mesh, state.velocity * mesh.cells.area) * self._inverse_volume
        push = state.pressure + 2 * viscosity * dilatation
        equations = []
        for along, across in ((AXIAL, RADIAL), (RADIAL, AXIAL)):
            stride, lattice = mesh.strides[along], mesh.faces[along]
            diffusivity = np.empty_like(state.flux)
            diffusivity[along], diffusivity[across] = 2 * upper(viscosity, stride), corner_viscosity
            transposed_shear = gradient(mesh.faces[across], state.velocity[across], along)
            shear_force = corner_viscosity * transposed_shear * lattice.area[across]
            source = (push - upper(push, stride)) * mesh.cells.area[along]
            source += shear_force - lower(shear_force, mesh.strides[across])
            friction = sum_by_cell(mesh, walls, law.drag * walls.area * (walls.normal == across))
            sink = staggered(friction, stride)
            if along == RADIAL:
                sink += staggered(viscosity, stride) * self._hoop
            flux = staggered(state.flux, stride)
            equations.append(Equation(flux, diffusivity, source, sink, staggered(inertia, stride)))
        return equations
