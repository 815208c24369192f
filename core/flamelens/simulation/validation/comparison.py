"""How far one injector solution lies from another, and how well one conserves what it carries."""

import numpy as np

from flamelens.arrays import Floats
from flamelens.simulation.rans.problem import Problem
from flamelens.simulation.rans.result import Result
from flamelens.simulation.validation.records import Balances
from flamelens.study.injector import INJECTOR
from flamelens.study.solution import Grid, Solution


def balances(problem: Problem, result: Result) -> Balances:
    mass = sum(inlet.mass_flow for inlet in problem.inlets)
    fuel = sum(inlet.mass_flow * inlet.mixture_fraction for inlet in problem.inlets)
    return Balances(
        mass=float(np.abs(np.nansum(result.mass_flow, axis=1) / mass - 1).max()),
        mixture_fraction=float(result.outflow @ result.mixture_fraction[-1] / fuel - 1),
        enthalpy=float(
            result.outflow @ result.enthalpy_deficit[-1] / wall_heat(result.grid, result.wall_heat_flux) - 1
        ),
    )


def wall_heat(grid: Grid, heat_flux: Floats) -> float:
    """The integral of a flux over the outer wall, in the grid's units."""
    return float(2 * np.pi * grid.y_faces[-1] * np.nansum(heat_flux * np.diff(grid.x_faces)))


def field_gaps(solution: Solution, reference: Solution, *, on: Grid) -> dict[str, float]:
    """Each field's mean difference from `reference`, after averaging both over the cells of `on`.

    As for the models' errors, a difference is relative to the local value for T and to the mean size for
    the rest, and the mean is by area in the (x, r) plane. All three grids have the same walls within `on`.
    """
    area = np.outer(np.diff(on.x_faces), np.diff(on.y_faces))[on.fluid]
    gaps = {}
    for field in INJECTOR.fields:
        values, truth = (_averaged(source, field.name, on) for source in (solution, reference))
        scale = truth if field.error_scale == "local" else np.average(np.abs(truth), weights=area)
        gaps[field.name] = float(np.average(np.abs(values - truth) / scale, weights=area))
    return gaps


def chamber(grid: Grid) -> Grid:
    """The part of a grid beyond the faceplate, which designs of any recess share."""
    return Grid(grid.x_faces[grid.x_faces >= 0], grid.y_faces, grid.fluid[grid.x > 0])


def _averaged(solution: Solution, name: str, on: Grid) -> Floats:
    along_x, along_r = _shares(solution.grid.x_faces, on.x_faces), _shares(solution.grid.y_faces, on.y_faces)
    return (along_x @ np.nan_to_num(solution.fields[name]) @ along_r.T)[on.fluid]


def _shares(source: Floats, target: Floats) -> Floats:
    """(target cells, source cells): the share of each target cell that each source cell covers."""
    return np.diff(np.clip(source, target[:-1, None], target[1:, None])) / np.diff(target)[:, None]
