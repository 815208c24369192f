"""Triangles for a table's points, leaving solids and holes empty."""

import numpy as np

from flamelens.arrays import Floats, Ints, Mask
from flamelens.errors import FlamelensError
from flamelens.study.lattice import grid_lines
from flamelens.study.mesh import Mesh

_LONGEST_SIDE = 3.0  # times the size of the finest triangle at each of its corners
_SMALLEST_HOLE = 6  # triangles


def triangulate(points: Floats) -> Mesh:
    """As a rectilinear grid with gaps, else as rows of a curved grid, else by Delaunay's rule."""
    for attempt in (_rectilinear, _rows, _scattered):
        if (triangles := attempt(points)) is not None and len(triangles):
            return Mesh(points, triangles.astype(np.int32), len(points))
    raise FlamelensError("its points cover no area. Export the whole field")


def _rectilinear(points: Floats) -> Ints | None:
    (x, columns), (y, rows) = (grid_lines(along) for along in points.T)
    if len(x) * len(y) > 8 * len(points):
        return None
    index = np.full((len(x), len(y)), -1)
    index[columns, rows] = np.arange(len(points))
    triangles = _halved_quads(index)
    # Local refinement leaves gaps in the lines that are no holes, and so many points in no quadrilateral.
    return triangles if np.count_nonzero(np.bincount(triangles.ravel())) >= 0.98 * len(points) else None


def _rows(points: Floats) -> Ints | None:
    """A row ends where the next point lies nearer to the row's start than to its end."""
    returns = np.linalg.norm(points[2:] - points[0], axis=1) < np.linalg.norm(
        points[2:] - points[1:-1], axis=1
    )
    length = int(returns.argmax()) + 2
    if not returns.any() or len(points) % length:
        return None
    triangles = _halved_quads(np.arange(len(points)).reshape(-1, length))
    areas = Mesh(points, triangles, len(points)).signed_areas()
    return triangles if (areas > 0).all() or (areas < 0).all() else None


def _halved_quads(index: Ints) -> Ints:
    quads = np.stack([index[:-1, :-1], index[1:, :-1], index[1:, 1:], index[:-1, 1:]], axis=-1).reshape(-1, 4)
    return quads[(quads >= 0).all(axis=1)][:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)


def _scattered(points: Floats) -> Ints | None:
    from scipy.spatial import Delaunay, QhullError

    try:
        delaunay = Delaunay(points - points.mean(axis=0))
    except QhullError:
        return None
    triangles = delaunay.simplices
    sides = np.linalg.norm(points[triangles] - points[np.roll(triangles, 1, axis=1)], axis=-1)
    # A triangle's size is its longest side, so thin wall cells count as long as they are.
    sizes, finest = sides.max(axis=1), np.full(len(points), np.inf)
    np.minimum.at(finest, triangles.ravel(), np.repeat(sizes, 3))
    bridging = sizes > _LONGEST_SIDE * finest[triangles].max(axis=1)
    return triangles[~_whole_holes(bridging, delaunay.neighbors)]


def _whole_holes(bridging: Mask, neighbours: Ints) -> Mask:
    """A few long triangles amid short ones are uneven spacing, and no hole."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    own, side = np.nonzero(bridging[:, None] & (neighbours >= 0) & bridging[neighbours])
    links = coo_array((np.ones(len(own)), (own, neighbours[own, side])), shape=(len(bridging),) * 2)
    hole = connected_components(links, directed=False)[1]
    open_to_outside = np.bincount(hole, (neighbours < 0).any(axis=1)) > 0
    return bridging & ((np.bincount(hole) >= _SMALLEST_HOLE) | open_to_outside)[hole]
