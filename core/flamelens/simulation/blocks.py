"""Grids made of blocks, with a grid line on every wall."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from flamelens.arrays import Floats
from flamelens.study.solution import Grid


@dataclass(frozen=True)
class Spacing:
    """A block's cells along one axis. They grow geometrically, by a factor `growth` from end to end.

    The first cell is halved again and again until it is no wider than `finest`.
    """

    cells: int
    growth: float = 1.0
    finest: float = math.inf


def block_grid(
    x_edges: Sequence[float] | Floats,
    x_spacings: Sequence[Spacing],
    r_edges: Sequence[float] | Floats,
    r_spacings: Sequence[Spacing],
    fluid: Sequence[Sequence[bool]],
    *,
    refinement: float = 1,
) -> Grid:
    """`fluid[i][j]` says whether a block holds fluid. `refinement` multiplies every count of cells."""
    x_faces, x_block = _faces(x_edges, x_spacings, refinement)
    r_faces, r_block = _faces(r_edges, r_spacings, refinement)
    return Grid(x_faces, r_faces, np.array(fluid)[x_block][:, r_block])


def _faces(
    edges: Sequence[float] | Floats, spacings: Sequence[Spacing], refinement: float
) -> tuple[Floats, list[int]]:
    """The faces along one axis, and each cell's block."""
    faces: list[float] = []
    blocks: list[int] = []
    for block, spacing in enumerate(spacings):
        cells = round(spacing.cells * refinement)
        even = np.arange(cells) / cells
        stretched = even if spacing.growth == 1 else (spacing.growth**even - 1) / (spacing.growth - 1)
        offsets = list((edges[block + 1] - edges[block]) * stretched)
        while len(offsets) > 1 and offsets[1] > spacing.finest:
            offsets.insert(1, offsets[1] / 2)
        faces.extend(edges[block] + offset for offset in offsets)
        blocks.extend([block] * len(offsets))
    return np.array([*faces, edges[-1]]), blocks
