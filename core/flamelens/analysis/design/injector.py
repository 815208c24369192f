"""The injector's metrics. Grids are in millimetres; the chamber wall lies along their last row."""

import numpy as np

from flamelens.arrays import Floats
from flamelens.study.geometry import Design
from flamelens.study.solution import Solution

FLAME_TEMPERATURE = 2000.0
WALL_HEAT_FLUX = "wall_heat_flux"
_CM3_PER_MM3, _M2_PER_MM2, _KW_PER_W, _BAR_PER_PA = 1e-3, 1e-6, 1e-3, 1e-5


def outlet_unmixedness(_: Design, solution: Solution) -> float:
    """0 when the streams have mixed fully, and 1 when they have not mixed at all."""
    mixture_fraction = solution.fields["Z"][-1].astype(float)
    mean = _outlet_mean(solution, mixture_fraction)
    return _outlet_mean(solution, (mixture_fraction - mean) ** 2) / (mean * (1 - mean))


def outlet_temperature(_: Design, solution: Solution) -> float:
    return _outlet_mean(solution, solution.fields["T"][-1])


def peak_wall_temperature(_: Design, solution: Solution) -> float:
    return float(np.nanmax(solution.fields["T"][:, -1]))


def flame_volume(_: Design, solution: Solution) -> float:
    """T is taken as linear between centres along r. Counting whole cells would make the volume jump."""
    grid = solution.grid
    excess = solution.fields["T"].astype(float) - FLAME_TEMPERATURE
    padded, radii = np.pad(excess, ((0, 0), (1, 1)), constant_values=np.nan), np.r_[np.nan, grid.y, np.nan]
    area = np.zeros(len(grid.x))
    for faces, side in ((grid.y_faces[:-1], slice(None, -2)), (grid.y_faces[1:], slice(2, None))):
        at_face = excess + (padded[:, side] - excess) * (faces - grid.y) / (radii[side] - grid.y)
        at_face = np.where(np.isnan(at_face), excess, at_face)
        with np.errstate(divide="ignore", invalid="ignore"):
            crossing = grid.y + (faces - grid.y) * np.nan_to_num(excess / (excess - at_face)).clip(0, 1)
        start, end = np.where(excess > 0, grid.y, crossing), np.where(at_face > 0, faces, crossing)
        area += np.pi * np.abs(end**2 - start**2).sum(axis=1)
    return float(area @ np.diff(grid.x_faces)) * _CM3_PER_MM3


def recirculation_length(_: Design, solution: Solution) -> float:
    """To the end of the last reversed flow, since a small corner eddy turns the other way before it."""
    wall = solution.grid.fluid[:, -1]
    x, velocity = solution.grid.x[wall], solution.fields["u"][wall, -1]
    faceplate = solution.grid.x_faces[wall.argmax()]
    if not (velocity < 0).any():
        return 0.0
    last = np.flatnonzero(velocity < 0)[-1]
    return float(np.interp(0, velocity[last : last + 2], x[last : last + 2]) - faceplate)


def wall_heat_load(_: Design, solution: Solution) -> float:
    grid = solution.grid
    areas = 2 * np.pi * grid.y_faces[-1] * np.diff(grid.x_faces) * _M2_PER_MM2
    return float(np.nansum(solution.profiles[WALL_HEAT_FLUX] * areas)) * _KW_PER_W


def pressure_drop(stream: str, _: Design, solution: Solution) -> float:
    return solution.scalars[f"{stream}_pressure_drop"] * _BAR_PER_PA


def _outlet_mean(solution: Solution, values: Floats) -> float:
    flows = solution.fields["rho"][-1] * solution.fields["u"][-1] * np.diff(solution.grid.y_faces**2)
    return float(np.average(values, weights=flows))
