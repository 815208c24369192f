"""Moving fields between grids, and the raster on which errors are taken."""

import numpy as np

from flamelens.arrays import Floats
from flamelens.study.geometry import BlockGeometry, Design
from flamelens.study.solution import Grid

RASTER_SHAPE = (256, 128)


def raster(geometry: BlockGeometry, design: Design) -> Grid:
    """The same uniform cells for every design; only which of them hold fluid changes."""
    x_faces = np.linspace(*geometry.x.extent, RASTER_SHAPE[0] + 1)
    y_faces = np.linspace(*geometry.y.extent, RASTER_SHAPE[1] + 1)
    x, y = (0.5 * (faces[1:] + faces[:-1]) for faces in (x_faces, y_faces))
    return Grid(x_faces, y_faces, geometry.fluid_at(design, x, y))


def resample(values: Floats, grid: Grid, onto: Grid) -> Floats:
    """Values (..., nx, ny) at the cell centres of `onto`, and NaN in its solids."""
    return np.where(onto.fluid, interpolate(values, grid, onto.x, onto.y), np.nan)


def interpolate(values: Floats, grid: Grid, x: Floats, y: Floats) -> Floats:
    """Bilinear values (..., len(x), len(y)) from fluid cells alone; constant past the last centre."""

    def blend(cells: Floats) -> Floats:
        return _along(_along(cells, grid.y, y, axis=-1), grid.x, x, axis=-2)

    with np.errstate(invalid="ignore"):
        return blend(np.where(grid.fluid, values, 0.0)) / blend(grid.fluid.astype(float))


def _along(values: Floats, centres: Floats, points: Floats, *, axis: int) -> Floats:
    position = np.interp(points, centres, np.arange(len(centres)))
    before = position.astype(int)
    after = np.minimum(before + 1, len(centres) - 1)
    weight = (position - before).reshape((-1,) + (1,) * (-1 - axis))
    return values.take(before, axis) * (1 - weight) + values.take(after, axis) * weight
