"""Lines through a field: cross-section averages along x, and profiles across the flow."""

import numpy as np

from flamelens.arrays import Floats
from flamelens.study.resampling import interpolate
from flamelens.study.solution import Grid


def cross_section_average(grid: Grid, values: Floats, *, axisymmetric: bool) -> Floats:
    """Values (..., nx, ny) averaged over the fluid's area at each x, giving (..., nx)."""
    area = np.diff(grid.y_faces**2 if axisymmetric else grid.y_faces) * grid.fluid
    return np.nansum(values * area, axis=-1) / np.where(area.any(axis=-1), area.sum(axis=-1), np.nan)


def radial_profile(grid: Grid, values: Floats, x: float) -> Floats:
    """Values (ny,) at `x`, and NaN in solids."""
    column = np.searchsorted(grid.x_faces[1:-1], x, side="right")
    fluid = grid.fluid[column] & (grid.x_faces[0] <= x <= grid.x_faces[-1])
    return np.where(fluid, interpolate(values, grid, np.array([x]), grid.y)[0], np.nan)
