"""The solver against outside evidence: measurements, DNS and another code."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.interpolate import RegularGridInterpolator

from flamelens.arrays import Floats
from flamelens.simulation.rans.problem import Model, Problem
from flamelens.simulation.rans.result import Result
from flamelens.simulation.rans.solver import solve_flow
from flamelens.simulation.validation import pipes
from flamelens.simulation.validation.flame_d import DIAMETER, ROUND_JET, flame_d
from flamelens.simulation.validation.measurements import CENTRELINE, Traverse
from flamelens.simulation.validation.records import Curve, FlameD, FlameScore, PipeExpansion, PipeFriction

LINE_POINTS = 50
CITED_POINTS = 8  # enough to draw beside our line; the data set itself stays with its authors


def compare_flame_d(traverses: Sequence[Traverse]) -> FlameD:
    def curves_of(problem: Problem) -> tuple[Curve, ...]:
        result = solve_flow(problem)
        return tuple(_curve(result, traverse, DIAMETER, "d") for traverse in traverses)

    alternatives = {
        "Twice the cells each way": flame_d(refinement=2),
        "Standard C_eps1 = 1.44": flame_d(model=Model()),
        "C_eps1 = 1.60": flame_d(model=replace(ROUND_JET, c_epsilon_1=1.6)),
        "Sc_t = 0.7": flame_d(model=replace(ROUND_JET, turbulent_schmidt=0.7)),
        "Equilibrium table": flame_d(strain_rate=None),
        "The injector's settings: C_eps1 = 1.44, equilibrium": flame_d(model=Model(), strain_rate=None),
    }
    curves = curves_of(flame_d())
    return FlameD(
        credit="Sandia flame D: Barlow and Frank 1998; velocities by Schneider, Dreizler and Janicka 2003",
        curves=curves,
        score=_score("C_eps1 = 1.52, flamelet table", curves),
        alternatives=tuple(_score(name, curves_of(problem)) for name, problem in alternatives.items()),
    )


def compare_pipe_expansion(reference: Floats) -> PipeExpansion:
    """`reference` has a row (x, r, u) for each cell of the same grid."""
    result = solve_flow(pipes.pipe_expansion())
    grid, height = result.grid, pipes.STEP_HEIGHT
    theirs = pipes.on_grid(grid, reference)
    x, r = grid.x / height, grid.y / height
    traverses = [Traverse("u", CENTRELINE, x, np.full_like(x, r[0]), theirs[:, 0])]
    for station in (2, 6, 12):
        column = np.abs(x - station).argmin()
        traverses.append(Traverse("u", f"x/h = {station}", np.full_like(r, x[column]), r, theirs[column]))
    return PipeExpansion(
        credit="simpleFoam, OpenFOAM v1912: the same grid and turbulence model",
        curves=tuple(_curve(result, traverse, height, "h") for traverse in traverses),
        velocity_error=pipes.relative_l2(result.axial_velocity, theirs),
        reattachment=pipes.reattachment(x, result.axial_velocity[:, -1]),
        reference_reattachment=pipes.reattachment(x, theirs[:, -1]),
    )


def compare_pipe_friction(reference: Floats) -> PipeFriction:
    """`reference` has rows (bulk Reynolds number, friction Reynolds number, Darcy factor)."""
    reynolds, _, factors = map(tuple, reference.T.tolist())
    computed = tuple(pipes.pipe_friction(number) for number in reynolds)
    return PipeFriction("DNS of El Khoury et al. 2013", reynolds, computed, factors)


def _score(settings: str, curves: Sequence[Curve]) -> FlameScore:
    centreline = {curve.field: curve.error for curve in curves if curve.station == CENTRELINE}
    return FlameScore(settings, centreline, float(np.mean([curve.error for curve in curves])))


def _curve(result: Result, traverse: Traverse, length: float, symbol: str) -> Curve:
    """The traverse's coordinates are in units of `length`, which is called `symbol`."""
    x, r = result.grid.x / length, result.grid.y / length
    field = RegularGridInterpolator((x, r), result.shown_fields()[traverse.field])

    def computed(at_x: Floats | float, at_r: Floats | float) -> Floats:
        return field((np.clip(at_x, x[0], x[-1]), np.clip(at_r, r[0], r[-1])))

    axial = traverse.station == CENTRELINE
    position = traverse.x if axial else traverse.r
    line = np.linspace(0.0, position.max(), LINE_POINTS)
    ranked = np.argsort(position)
    cited = ranked[np.unique(np.linspace(0, len(ranked) - 1, CITED_POINTS).round().astype(int))]
    misses = computed(traverse.x, traverse.r) - traverse.values
    return Curve(
        field=traverse.field,
        station=traverse.station,
        axis=f"{'x' if axial else 'r'}/{symbol}",
        position=tuple(line.tolist()),
        computed=tuple((computed(line, 0.0) if axial else computed(traverse.x[0], line)).tolist()),
        reference_position=tuple(position[cited].tolist()),
        reference=tuple(traverse.values[cited].tolist()),
        error=float(np.sqrt(np.mean(misses**2)) / np.ptp(traverse.values)),
    )
