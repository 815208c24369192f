"""Maps every design onto one reference geometry, block by block, so that walls coincide."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np

from flamelens.arrays import Floats, Ints, Mask
from flamelens.models.alignment.gridded import GriddedAlignment
from flamelens.models.alignment.protocol import Sampler, finest
from flamelens.study.cases import Case
from flamelens.study.geometry import Axis, BlockGeometry, Design
from flamelens.study.resampling import interpolate, interpolator
from flamelens.study.solution import Grid
from flamelens.study.store import Study


@dataclass(frozen=True)
class BlockAlignment(GriddedAlignment):
    """Reference faces in block coordinates, where block k runs from k to k + 1."""

    METHOD: ClassVar[str] = "by the injector's blocks"

    geometry: BlockGeometry
    x_faces: Floats
    y_faces: Floats

    @classmethod
    def of(cls, study: Study, cases: Sequence[Case]) -> "BlockAlignment":
        """The reference that has the finest case's cells."""
        geometry, case = study.description.geometry, finest(cases)
        assert isinstance(geometry, BlockGeometry)
        design, grid = case.design, study.solution(case).grid
        return cls(
            geometry,
            _block_coordinates(geometry.x, design, grid.x_faces),
            _block_coordinates(geometry.y, design, grid.y_faces),
        )

    @cached_property
    def fluid(self) -> Mask:
        i, j = (faces[:-1].astype(int) for faces in (self.x_faces, self.y_faces))
        return np.array(self.geometry.fluid)[i][:, j]

    def grid(self, design: Design) -> Grid:
        """The reference cells at this design. Those of an empty block have no width."""
        x_edges, y_edges = self.geometry.x.edges_at(design), self.geometry.y.edges_at(design)
        x_faces = np.interp(self.x_faces, np.arange(len(x_edges)), x_edges)
        y_faces = np.interp(self.y_faces, np.arange(len(y_edges)), y_edges)
        return Grid(x_faces, y_faces, self.fluid)

    def gather(self, design: Design, grid: Grid, values: Floats) -> Floats:
        cells = self.grid(design)
        return interpolate(values, grid, cells.x, cells.y)[..., cells.fluid]

    def scatter(self, design: Design, values: Floats) -> tuple[Grid, Floats]:
        """The inverse of `gather`, leaving out cells without width."""
        cells = self.grid(design)
        wide, tall = np.diff(cells.x_faces) > 0, np.diff(cells.y_faces) > 0
        if wide.all() and tall.all():
            return cells, self._spread(values)
        grid = Grid(np.unique(cells.x_faces), np.unique(cells.y_faces), cells.fluid[wide][:, tall])
        return grid, self._spread(values)[..., wide, :][..., tall]

    def lift_to(self, other: "BlockAlignment") -> Sampler:
        """Takes values (..., cells) on this reference to the other one."""
        here, there = (Grid(each.x_faces, each.y_faces, each.fluid) for each in (self, other))
        move, cells = interpolator(here, there.x, there.y), np.flatnonzero(there.fluid)
        return lambda values: move(self._spread(values)).reshape(*values.shape[:-1], -1).take(cells, axis=-1)

    def _spread(self, values: Floats) -> Floats:
        solid = np.full((*values.shape[:-1], 1), np.nan, values.dtype)
        return np.concatenate([solid, values], axis=-1).take(self._numbers, axis=-1)

    @cached_property
    def _numbers(self) -> Ints:
        """Each fluid cell's number, from 1, and 0 in solids. Taking by number is quicker than masking."""
        return np.where(self.fluid, np.cumsum(self.fluid).reshape(self.fluid.shape), 0)


def _block_coordinates(axis: Axis, design: Design, faces: Floats) -> Floats:
    edges = axis.edges_at(design)
    blocks = np.arange(len(edges), dtype=float)
    # Rounding lets a face that lies on an edge merge with it.
    return np.union1d(np.interp(faces, edges, blocks).round(6), blocks)
