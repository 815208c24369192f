"""The rectilinear grid on which a mesh is shown and scored."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from flamelens.arrays import Floats, Mask
from flamelens.study.geometry import Design, Geometry
from flamelens.study.mesh import Mesh, Stencil
from flamelens.study.resampling import fill_gaps
from flamelens.study.solution import Grid, Solution

_LEAST_CELLS, _MOST_CELLS, _MOST_LINES = 160, 400, 1_100
_SAME_LINE = 2e-6  # of the extent; above the round-off of single precision and of printed tables
Walls = tuple[tuple[float, ...], tuple[float, ...]]


@dataclass(frozen=True)
class Lattice:
    grid: Grid
    stencil: Stencil

    @classmethod
    def over(cls, mesh: Mesh, walls: Walls = ((), ())) -> "Lattice":
        """With `walls`, it has faces on them and ends at the outermost."""
        x_faces, y_faces = faces_for(mesh, walls)
        grid = Grid(x_faces, y_faces, np.ones((len(x_faces) - 1, len(y_faces) - 1), bool))
        stencil = mesh.stencil_on(grid.x, grid.y)
        return cls(Grid(x_faces, y_faces, stencil.inside.reshape(grid.fluid.shape)), stencil)

    def values(self, node_values: Floats) -> Floats:
        """Values (..., nodes) as (..., nx, ny), NaN outside the mesh."""
        values = self.stencil(node_values).reshape(node_values.shape[:-1] + self.grid.fluid.shape)
        np.copyto(values, np.nan, where=~self.grid.fluid)
        return values


# Cases often share one mesh, and finding its stencil is most of the work.
cached_lattice = lru_cache(maxsize=4)(Lattice.over)


def gridded(mesh: Mesh, fields: Mapping[str, Floats], geometry: Geometry, design: Design) -> Solution:
    """Where the geometry is made of blocks, they say what is fluid. Otherwise the mesh does."""
    x_walls, y_walls = (tuple(axis.edges_at(design)) for axis in (geometry.x, geometry.y))
    lattice = cached_lattice(mesh, (x_walls, y_walls))
    grid, values = lattice.grid, lattice.values(mesh.on_nodes(np.stack(list(fields.values()))))
    if x_walls:
        grid = Grid(grid.x_faces, grid.y_faces, geometry.fluid_at(design, grid.x, grid.y))
        values = np.where(grid.fluid, fill_gaps(values, grid), np.nan)
    return Solution(grid, dict(zip(fields, values, strict=True)))


def faces_for(mesh: Mesh, walls: Walls) -> tuple[Floats, Floats]:
    """A rectilinear mesh keeps its own lines. Any other gets lines that crowd where its nodes do."""
    corners = mesh.nodes[mesh.samples :] if mesh.samples < len(mesh.nodes) else mesh.nodes
    x, y = (grid_lines(along)[0] for along in corners.T)
    if len(x) * len(y) > 8 * len(corners) or max(len(x), len(y)) > _MOST_LINES:
        count = int(np.clip(2 * mesh.samples**0.5, _LEAST_CELLS, _MOST_CELLS))
        x, y = (_graded(along, count) for along in corners.T)
    elif corners is mesh.nodes:
        x, y = (_around(lines, keep=not edges) for lines, edges in zip((x, y), walls, strict=True))
    return _through(x, walls[0]), _through(y, walls[1])


def grid_lines(coordinates: Floats) -> tuple[Floats, np.ndarray]:
    """The distinct values, rising, and which of them each coordinate is."""
    values, which = np.unique(coordinates, return_inverse=True)
    fresh: Mask = np.r_[True, np.diff(values) > _SAME_LINE * np.ptp(values)]
    return values[fresh], (np.cumsum(fresh) - 1)[which]


def _graded(coordinates: Floats, cells: int) -> Floats:
    even = np.linspace(coordinates.min(), coordinates.max(), len(coordinates) * 2 + cells)
    ranked = np.sort(np.r_[coordinates, even])
    return grid_lines(ranked[np.linspace(0, len(ranked) - 1, cells + 1).astype(int)])[0]


def _around(lines: Floats, *, keep: bool) -> Floats:
    """Faces for values that lie on `lines`. Keeping those as faces too keeps the outline exact."""
    middles = 0.5 * (lines[1:] + lines[:-1])
    if not keep:
        return middles
    return np.union1d(lines, middles) if len(lines) < _MOST_CELLS else lines


def _through(faces: Floats, walls: tuple[float, ...]) -> Floats:
    if not walls:
        return faces
    clear = np.abs(faces[:, None] - walls).min(axis=1) > 10 * _SAME_LINE * (walls[-1] - walls[0])
    return np.union1d(faces[clear & (faces > walls[0]) & (faces < walls[-1])], walls)
