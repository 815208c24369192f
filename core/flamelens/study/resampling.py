"""Moving fields between grids, and the raster on which errors are taken."""

from collections.abc import Callable

import numpy as np

from flamelens.arrays import Floats, Mask
from flamelens.study.geometry import Design, Geometry
from flamelens.study.solution import Grid

RASTER_SHAPE = (256, 128)


def raster(geometry: Geometry, design: Design) -> Grid:
    """The same uniform cells for every design; only which of them hold fluid changes."""
    x_faces, y_faces = raster_faces(geometry)
    x, y = (0.5 * (faces[1:] + faces[:-1]) for faces in (x_faces, y_faces))
    return Grid(x_faces, y_faces, geometry.fluid_at(design, x, y))


def raster_faces(geometry: Geometry) -> tuple[Floats, Floats]:
    columns, rows = RASTER_SHAPE
    return np.linspace(*geometry.x.extent, columns + 1), np.linspace(*geometry.y.extent, rows + 1)


def resample(values: Floats, grid: Grid, onto: Grid) -> Floats:
    """Values (..., nx, ny) at the cell centres of `onto`, and NaN in its solids.

    Where the two grids disagree about a wall, the nearest fluid's value stands in.
    """
    if np.array_equal(grid.x_faces, onto.x_faces) and np.array_equal(grid.y_faces, onto.y_faces):
        moved = np.where(grid.fluid, values, np.float64("nan"))
    else:
        moved = interpolate(values, grid, onto.x, onto.y)
    if np.isnan(moved[(0,) * (moved.ndim - 2)][onto.fluid]).any():
        whole = Grid(grid.x_faces, grid.y_faces, np.ones_like(grid.fluid))
        moved = np.where(np.isnan(moved), interpolate(fill_gaps(values, grid), whole, onto.x, onto.y), moved)
    np.copyto(moved, np.nan, where=~onto.fluid)
    return moved


def fill_gaps(values: Floats, grid: Grid) -> Floats:
    """Values (..., nx, ny) with each NaN replaced from the nearest cell that has a number."""
    from scipy.ndimage import distance_transform_edt  # deferred: the first page must not load SciPy

    gaps = np.isnan(values[(0,) * (values.ndim - 2)])
    spacing = [float(np.median(np.diff(faces))) for faces in (grid.x_faces, grid.y_faces)]
    i, j = distance_transform_edt(gaps, spacing, return_distances=False, return_indices=True)
    return values[..., i, j]


def values_at(values: Floats, grid: Grid, points: Floats) -> Floats:
    """Values (..., nx, ny) at points (m, 2), giving (..., m). In a solid, the nearest fluid's."""
    return point_sampler(grid, points)(fill_gaps(values, grid))


def point_sampler(grid: Grid, points: Floats) -> Callable[[Floats], Floats]:
    """Bilinear, for values that are numbers in the solids too. Those count only far from any fluid."""
    (left, right, along), (below, above, across) = (
        _neighbours(grid.x, points[:, 0]),
        _neighbours(grid.y, points[:, 1]),
    )
    i, j = np.array([left, left, right, right]), np.array([below, above, below, above])
    weights = np.array([a * b for a in (1 - along, along) for b in (1 - across, across)])
    weights *= np.where(grid.fluid[i, j], 1, 1e-12)
    weights = (weights / weights.sum(axis=0)).astype(np.float32)
    return lambda values: sum(values[..., i[k], j[k]] * weights[k] for k in range(4))  # type: ignore[return-value]


def near_fluid(grid: Grid, points: Floats, tolerance: Floats) -> Mask:
    """Which points (m, 2) lie in the fluid, or within `tolerance` (2,) of it."""
    padded, near = np.pad(grid.fluid, 1), np.zeros(len(points), bool)
    for shift in np.ndindex(3, 3):
        x, y = (points + (np.array(shift) - 1) * tolerance).T
        near |= padded[np.searchsorted(grid.x_faces, x), np.searchsorted(grid.y_faces, y)]
    return near


def interpolate(values: Floats, grid: Grid, x: Floats, y: Floats) -> Floats:
    """Bilinear values (..., len(x), len(y)) from fluid cells alone; constant past the last centre."""
    return interpolator(grid, x, y)(values)


def interpolator(grid: Grid, x: Floats, y: Floats) -> Callable[[Floats], Floats]:
    """`interpolate`, with all that does not depend on the values done once."""
    along_x, along_y = _along(grid.x, x, axis=-2), _along(grid.y, y, axis=-1)
    in_fluid = along_x(along_y(grid.fluid.astype(float)))
    in_fluid[in_fluid == 0] = np.nan
    return lambda values: along_x(along_y(np.where(grid.fluid, values, 0.0))) / in_fluid


def _neighbours(centres: Floats, points: Floats) -> tuple[np.ndarray, np.ndarray, Floats]:
    """The centres before and after each point, and the weight of the latter."""
    position = np.interp(points, centres, np.arange(len(centres)))
    before = position.astype(int)
    return before, np.minimum(before + 1, len(centres) - 1), position - before


def _along(centres: Floats, points: Floats, *, axis: int) -> Callable[[Floats], Floats]:
    before, after, weight = _neighbours(centres, points)
    weight = weight.reshape((-1,) + (1,) * (-1 - axis))

    def blend(values: Floats) -> Floats:
        blended = values.take(before, axis) * (1 - weight)
        blended += values.take(after, axis) * weight
        return blended

    return blend
