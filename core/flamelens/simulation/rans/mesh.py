"""The staggered mesh.

Every array is flat, and covers the grid plus a ring of zero-width ghost cells that hold boundary
values. A node's neighbour along axis d (0 is x, 1 is r) lies `strides[d]` further on, so one loop
serves both axes. Faces are stored at the cell below them, and corners at the cell below and left.
"""

from dataclasses import dataclass
from functools import reduce

import numpy as np

from flamelens.arrays import Floats, Ints, Mask
from flamelens.simulation.rans.problem import Problem

AXIAL, RADIAL = 0, 1


@dataclass(frozen=True)
class Lattice:
    """The control volumes of one variable. Arrays of shape (2, n) describe each node's upper faces.

    `inverse_spacing` is that to the next node, and zero where nothing diffuses between the two.
    `below` and `above` are the distances from the face to those nodes.
    `lines[d]` has a row (first node, length) for each unbroken run of solved nodes along axis d.
    """

    strides: tuple[int, int]
    solved: Mask
    lines: tuple[Ints, Ints]
    volume: Floats
    area: Floats
    inverse_spacing: Floats
    below: Floats
    above: Floats


@dataclass(frozen=True)
class Mesh:
    """`cells` carry scalars, and `faces[d]` the velocity along axis d.

    `width` and `section` (2, n) are each cell's extent along an axis and its area across it.
    `upper_weight` (2, n) interpolates cell values to faces.
    """

    shape: tuple[int, int]
    cells: Lattice
    faces: tuple[Lattice, Lattice]
    radius: Floats
    width: Floats
    section: Floats
    upper_weight: Floats

    @property
    def strides(self) -> tuple[int, int]:
        return self.cells.strides

    def unflatten(self, values: np.ndarray) -> np.ndarray:
        """A view of shape (nx + 2, nr + 2)."""
        return values.reshape(self.shape)

    def interior(self, values: np.ndarray) -> np.ndarray:
        """A view of shape (nx, nr), without the ghost cells."""
        return self.unflatten(values)[1:-1, 1:-1]


def build_mesh(problem: Problem) -> Mesh:
    grid = problem.grid
    padded = np.pad(grid.fluid, 1)
    shape, strides = (padded.shape[0], padded.shape[1]), (padded.shape[1], 1)
    fluid = padded.flatten()
    padded[0, 1:-1] = reduce(np.logical_or, map(problem.rows_of, problem.inlets))
    padded[-1] = padded[-2]
    passable = padded.ravel()

    def spread(along_x: Floats, along_r: Floats) -> Floats:
        return np.stack(np.meshgrid(along_x, along_r, indexing="ij")).reshape(2, -1)

    width = spread(np.pad(np.diff(grid.x_faces), 1), np.pad(np.diff(grid.y_faces), 1))
    radius = np.tile(np.concatenate([[0.0], grid.y, grid.y_faces[-1:]]), shape[0])
    section = 2 * np.pi * radius * width[::-1]
    face_area = np.stack([section[AXIAL], 2 * np.pi * (radius + width[RADIAL] / 2) * width[AXIAL]])
    area = face_area * [passable & upper(passable, stride) for stride in strides]
    below = width / 2
    above = np.stack([upper(below[d], strides[d]) for d in (AXIAL, RADIAL)])
    # Nothing diffuses through the outlet.
    inverse_spacing = reciprocal(below + above) * (area > 0) * (above > 0)
    volume = section[AXIAL] * width[AXIAL] * fluid
    cells = Lattice(strides, fluid, find_lines(fluid, strides), volume, area, inverse_spacing, below, above)
    faces = (_staggered(cells, section, AXIAL), _staggered(cells, section, RADIAL))
    return Mesh(shape, cells, faces, radius, width, section, upper_weight=below * inverse_spacing)


def _staggered(cells: Lattice, section: Floats, along: int) -> Lattice:
    """Control volumes around the cells' upper faces: half of the cell on each side."""
    stride, across = cells.strides[along], 1 - along
    area, below, above = np.empty_like(cells.area), cells.below.copy(), cells.above.copy()
    area[along] = upper(section[along] * cells.solved, stride)
    area[across] = (cells.area[across] + upper(cells.area[across], stride)) / 2
    below[along] = above[along]
    solved = cells.solved & (cells.area[along] > 0)
    return Lattice(
        strides=cells.strides,
        solved=solved,
        lines=find_lines(solved, cells.strides),
        volume=(cells.volume + upper(cells.volume, stride)) / 2,
        area=area,
        inverse_spacing=reciprocal(below + above) * (area > 0) * (above > 0),
        below=below,
        above=above,
    )


def find_lines(solved: Mask, strides: tuple[int, int]) -> tuple[Ints, Ints]:
    nodes = np.arange(len(solved)).reshape(-1, strides[AXIAL])
    lines = []
    for stride, order in zip(strides, (nodes.T.ravel(), nodes.ravel()), strict=True):
        first = order[(solved & ~lower(solved, stride))[order]]
        last = order[(solved & ~upper(solved, stride))[order]]
        lines.append(np.column_stack([first, (last - first) // stride + 1]))
    return lines[AXIAL], lines[RADIAL]


def upper(values: np.ndarray, stride: int) -> np.ndarray:
    """Each node's upper neighbour. Only ghost cells wrap around."""
    return np.concatenate((values[..., stride:], values[..., :stride]), axis=-1)


def lower(values: np.ndarray, stride: int) -> np.ndarray:
    return upper(values, -stride)


def reciprocal(values: Floats) -> Floats:
    """1 / values, and zero where they are."""
    return np.divide(1.0, values, out=np.zeros_like(values), where=values != 0)
