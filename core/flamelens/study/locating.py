"""Finding the triangle that holds each point. Compiled, since a moving mesh needs it at every frame."""

import numpy as np

from flamelens.arrays import Floats, Ints, Mask
from flamelens.compiled import kernel

_ROUND_OFF = 1e-6  # of a triangle: points on an edge belong to it


@kernel
def locate(
    nodes: Floats, triangles: Ints, x: Floats, y: Floats, points: Floats, firsts: Ints
) -> tuple[Ints, Floats, Mask]:
    """Each point's three nodes, their weights, and whether any triangle holds it.

    The points are sorted into bins. Bin `k = i * len(y) + j` starts at `x[i]` and `y[j]`, and holds
    `points[firsts[k] : firsts[k + 1]]`.
    """
    corners, weights = np.zeros((len(points), 3), np.int32), np.full((len(points), 3), 1 / 3, np.float32)
    inside = np.zeros(len(points), np.bool_)
    left = right = bottom = top = 0
    for triangle in range(len(triangles)):
        a, b, c = triangles[triangle, 0], triangles[triangle, 1], triangles[triangle, 2]
        left, right = _bins(x, nodes[a, 0], nodes[b, 0], nodes[c, 0], left)
        bottom, top = _bins(y, nodes[a, 1], nodes[b, 1], nodes[c, 1], bottom)
        for column in range(left, right + 1):
            for point in range(firsts[column * len(y) + bottom], firsts[column * len(y) + top + 1]):
                px, py = points[point, 0], points[point, 1]
                ax, bx, cx = nodes[a, 0] - px, nodes[b, 0] - px, nodes[c, 0] - px
                ay, by, cy = nodes[a, 1] - py, nodes[b, 1] - py, nodes[c, 1] - py
                of_a, of_b, of_c = bx * cy - by * cx, cx * ay - cy * ax, ax * by - ay * bx
                area = of_a + of_b + of_c
                if area != 0 and min(of_a * area, of_b * area, of_c * area) >= -_ROUND_OFF * area**2:
                    corners[point, 0], corners[point, 1], corners[point, 2] = a, b, c
                    weights[point, 0], weights[point, 1] = of_a / area, of_b / area
                    weights[point, 2], inside[point] = of_c / area, True
    return corners, weights, inside


@kernel
def _bins(lines: Floats, a: float, b: float, c: float, near: int) -> tuple[int, int]:
    """The first and last bin that the span touches. A triangle tends to lie `near` the one before it."""
    low, high = min(a, b, c), max(a, b, c)
    slack, first = _ROUND_OFF * (high - low), near
    while first > 0 and lines[first] > low - slack:
        first -= 1
    while first + 1 < len(lines) and lines[first + 1] <= low - slack:
        first += 1
    last = first
    while last + 1 < len(lines) and lines[last + 1] <= high + slack:
        last += 1
    return first, last


@kernel
def weigh(rows: Floats, corners: Ints, weights: Floats) -> Floats:
    """Values (k, nodes) as (k, points)."""
    found = np.empty((len(rows), len(corners)), rows.dtype)
    for row in range(len(rows)):
        for point in range(len(corners)):
            found[row, point] = (
                rows[row, corners[point, 0]] * weights[point, 0]
                + rows[row, corners[point, 1]] * weights[point, 1]
                + rows[row, corners[point, 2]] * weights[point, 2]
            )
    return found
