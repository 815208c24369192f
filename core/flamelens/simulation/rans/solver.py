"""The outer iteration."""

import math
from collections.abc import Callable, Mapping

import numpy as np

from flamelens.errors import FlamelensError
from flamelens.simulation.rans.flow import Flow
from flamelens.simulation.rans.mesh import AXIAL, Mesh, build_mesh
from flamelens.simulation.rans.mixing import advance_mixing
from flamelens.simulation.rans.problem import Problem
from flamelens.simulation.rans.result import Result, collect
from flamelens.simulation.rans.state import State, first_guess
from flamelens.simulation.rans.transport import inflow
from flamelens.simulation.rans.turbulence import Turbulence
from flamelens.simulation.rans.walls import find_walls, wall_law

Monitor = Callable[[int, Mapping[str, float]], None]
"""Called with the iteration and its residuals. It may raise to stop the solve."""

DENSITY_RELAXATION = 0.15
REPORT_EVERY = 10
STALL_WINDOW = 100
DIVERGED = 1e12
COMPRESSION_LIMITS = (0.5, 4.0)  # of local pressure over the outlet's: they guard the first iterations
HEAT_CAPACITY_RATIO = 1.3


class NotConvergedError(FlamelensError):
    """The iteration found no steady, subsonic flow."""


def solve_flow(
    problem: Problem, *, tolerance: float = 1e-4, max_iterations: int = 4000, monitor: Monitor | None = None
) -> Result:
    """Iterates until every residual, a summed absolute imbalance over a total flow, is below `tolerance`."""
    try:
        with np.errstate(over="raise", invalid="raise", divide="raise"):
            return _iterate(_Iteration(problem), tolerance, max_iterations, monitor)
    except (FloatingPointError, np.linalg.LinAlgError):
        raise NotConvergedError("The solve did not converge: it diverged.") from None


def _iterate(
    iteration: "_Iteration", tolerance: float, max_iterations: int, monitor: Monitor | None
) -> Result:
    history: dict[int, dict[str, float]] = {}
    best = best_before = math.inf
    for count in range(1, max_iterations + 1):
        residuals = iteration.step()
        if not sum(residuals.values()) < DIVERGED:
            raise FloatingPointError
        worst = max(residuals.values())
        if count == 1 or count % REPORT_EVERY == 0 or worst < tolerance:
            history[count] = residuals
            if monitor is not None:
                monitor(count, residuals)
        if worst < tolerance:
            iteration.require_subsonic()
            return collect(iteration.problem, iteration.mesh, iteration.walls, iteration.state, history)
        # A stall is usually density and flow chasing each other.
        best = min(best, worst)
        if count % STALL_WINDOW == 0:
            if best > 0.8 * best_before:
                iteration.density_relaxation = max(iteration.density_relaxation / 2, DENSITY_RELAXATION / 8)
            best_before, best = best, math.inf
    raise NotConvergedError(
        f"The solve did not converge: after {max_iterations} iterations its largest residual is "
        f"{worst:.1e}, not below {tolerance:.0e}."
    )


class _Iteration:
    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.mesh = build_mesh(problem)
        self.walls = find_walls(problem, self.mesh)
        self.state = first_guess(problem, self.mesh)
        self.density_relaxation = DENSITY_RELAXATION
        self._flow = Flow(self.mesh, self.walls, second_order=problem.model.second_order)
        self._turbulence = Turbulence(self.mesh, self.walls, problem.model)
        self._mass_flow = sum(inlet.mass_flow for inlet in problem.inlets)
        self._mixes = any(inlet.mixture_fraction > 0 for inlet in problem.inlets)

    def step(self) -> dict[str, float]:
        problem, mesh, state = self.problem, self.mesh, self.state
        # Eddies renew the gas where the mean flow stands still.
        stirring = state.density * mesh.cells.volume * state.epsilon / state.k
        turnover = (inflow(state.flux, mesh.strides) + stirring) * mesh.cells.solved
        law = wall_law(problem, mesh, self.walls, state)
        momentum, mass = self._flow.advance(state, law, turnover)
        thrust = mesh.unflatten(state.flux[AXIAL])[0] @ mesh.unflatten(state.velocity[AXIAL])[0]
        k, epsilon = self._turbulence.advance(state, law, turnover)
        residuals = {
            "mass": mass / self._mass_flow,
            "momentum": momentum / thrust,
            "k": k,
            "epsilon": epsilon,
        }
        if self._mixes:
            residuals |= advance_mixing(problem, mesh, self.walls, state, law)
            residuals["density"] = self._update_density()
        _extend_to_outlet(mesh, state)
        return {name: float(value) for name, value in residuals.items()}

    def require_subsonic(self) -> None:
        """Kinetic energy is left out of the enthalpy, so a choked flow would be answered wrongly."""
        state, outlet_pressure = self.state, self.problem.table.pressure
        compression = 1 + state.pressure / outlet_pressure
        momentum_flux = state.density * (state.velocity**2).sum(axis=0)
        subsonic = momentum_flux / outlet_pressure < HEAT_CAPACITY_RATIO * compression
        valid = subsonic & (compression == np.clip(compression, *COMPRESSION_LIMITS))
        if not valid[self.mesh.cells.solved].all():
            raise NotConvergedError("The solve did not converge to a subsonic flow: the passage chokes.")

    def _update_density(self) -> float:
        """An ideal gas at the local pressure. Returns the mean relative gap that was left to close."""
        state = self.state
        pressure = self.mesh.unflatten(state.pressure.copy())
        pressure[0] = pressure[1]
        compression = np.clip(1 + pressure.ravel() / self.problem.table.pressure, *COMPRESSION_LIMITS)
        gap = compression / state.gas.specific_volume - state.density
        state.density += self.density_relaxation * gap
        return float(np.mean(np.abs(gap) / state.density, where=self.mesh.cells.solved))


def _extend_to_outlet(mesh: Mesh, state: State) -> None:
    """Gas that flows back in is like the gas that leaves."""
    for values in (state.k, state.epsilon, state.mixture_fraction, state.variance, state.deficit):
        columns = mesh.unflatten(values)
        columns[-1] = columns[-2]
