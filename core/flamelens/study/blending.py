"""Shapes between the designs at which they are known."""

import numpy as np

from flamelens.arrays import Floats, Ints

_NEIGHBOURS = 48


def blend(designs: Floats, design: Floats) -> tuple[Ints, Floats]:
    """The rows of `designs` (n, d) to mix for `design` (d,), and their weights.

    A cubic radial basis with a linear part: a wall that moves in step with a parameter is placed exactly.
    """
    spans = np.where(np.ptp(designs, axis=0) > 0, np.ptp(designs, axis=0), np.inf)
    offsets = (designs - design) / spans
    distances = np.linalg.norm(offsets, axis=1)
    rows = np.argsort(distances)[:_NEIGHBOURS]
    if len(rows) == 1 or distances[rows[0]] == 0:
        return rows[:1], np.ones(1)
    centre = offsets[rows].mean(axis=0)
    near = offsets[rows] - centre
    linear = np.column_stack([np.ones(len(rows)), near])
    cubic = np.linalg.norm(near[:, None] - near, axis=-1) ** 3
    system = np.block([[cubic, linear], [linear.T, np.zeros((linear.shape[1],) * 2)]])
    # Least squares, since few designs may not span every parameter.
    solution = np.linalg.lstsq(system, np.r_[distances[rows] ** 3, 1, -centre], rcond=1e-10)[0]
    return rows, solution[: len(rows)]
