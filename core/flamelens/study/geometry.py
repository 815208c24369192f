"""A geometry made of rectangular blocks whose edges move with the design."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from flamelens.arrays import Floats, Mask

Design = Mapping[str, float]


@dataclass(frozen=True)
class Edge:
    """A coordinate that is linear in one design parameter: `offset + factor * parameter`."""

    offset: float = 0.0
    parameter: str | None = None
    factor: float = 1.0

    def at(self, design: Design) -> float:
        return self.offset + (self.factor * design[self.parameter] if self.parameter else 0.0)


@dataclass(frozen=True)
class Axis:
    """A coordinate: the edges of its blocks, and the `extent` that holds every design."""

    name: str
    unit: str
    edges: tuple[Edge, ...]
    extent: tuple[float, float]

    def edges_at(self, design: Design) -> Floats:
        return np.array([edge.at(design) for edge in self.edges])

    def block_of(self, design: Design, points: Floats) -> tuple[np.ndarray, Mask]:
        """Each point's block, and whether it lies in any."""
        edges = self.edges_at(design)
        block = np.searchsorted(edges[1:-1], points, side="right")
        return block, (points >= edges[0]) & (points <= edges[-1])


@dataclass(frozen=True)
class BlockGeometry:
    """`fluid[i][j]` says whether block i along x and j along y holds fluid."""

    x: Axis
    y: Axis
    fluid: tuple[tuple[bool, ...], ...]
    axisymmetric: bool

    def fluid_at(self, design: Design, x: Floats, y: Floats) -> Mask:
        """(len(x), len(y)): which points of the lattice lie in the fluid."""
        i, inside_x = self.x.block_of(design, x)
        j, inside_y = self.y.block_of(design, y)
        return np.array(self.fluid)[i][:, j] & inside_x[:, None] & inside_y


@dataclass(frozen=True)
class Region:
    """A named stretch along x. It is empty where its edges meet."""

    name: str
    start: Edge
    end: Edge

    def contains(self, design: Design, x: Floats) -> Mask:
        return (x >= self.start.at(design)) & (x < self.end.at(design))
