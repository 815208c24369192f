"""Where the fluid is at each design, and the geometry of rectangular blocks whose edges move with it."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from flamelens.arrays import Floats, Mask
from flamelens.study.headers import with_unit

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

    @property
    def header(self) -> str:
        return with_unit(self.name, self.unit)

    def edges_at(self, design: Design) -> Floats:
        return np.array([edge.at(design) for edge in self.edges])

    def block_of(self, design: Design, points: Floats) -> tuple[np.ndarray, Mask]:
        """Each point's block, and whether it lies in any."""
        edges = self.edges_at(design)
        block = np.searchsorted(edges[1:-1], points, side="right")
        return block, (points >= edges[0]) & (points <= edges[-1])


class Geometry(ABC):
    """If it is `axisymmetric`, x runs along the axis and y is the radius."""

    x: Axis
    y: Axis
    axisymmetric: bool

    @abstractmethod
    def fluid_at(self, design: Design, x: Floats, y: Floats) -> Mask:
        """(len(x), len(y)): which points of the lattice lie in the fluid."""

    def extents_in_words(self) -> str:
        return " and ".join(f"{a.header} from {a.extent[0]:g} to {a.extent[1]:g}" for a in (self.x, self.y))

    def wall_tolerance(self) -> Floats:
        """How far along x and y a true wall may lie from where this geometry puts it."""
        return 1e-5 * np.array([np.ptp(self.x.extent), np.ptp(self.y.extent)])


@dataclass(frozen=True)
class BlockGeometry(Geometry):
    """`fluid[i][j]` says whether block i along x and j along y holds fluid."""

    x: Axis
    y: Axis
    fluid: tuple[tuple[bool, ...], ...]
    axisymmetric: bool

    def fluid_at(self, design: Design, x: Floats, y: Floats) -> Mask:
        i, inside_x = self.x.block_of(design, x)
        j, inside_y = self.y.block_of(design, y)
        return np.array(self.fluid)[i][:, j] & inside_x[:, None] & inside_y


@dataclass(frozen=True)
class Region:
    """A named stretch along x, or a box if it spans only `across` in y. It is empty where its edges meet."""

    name: str
    start: Edge
    end: Edge
    across: tuple[float, float] | None = field(default=None, repr=False)

    def on_lattice(self, design: Design, x: Floats, y: Floats) -> Mask:
        """(len(x), len(y))."""
        bottom, top = self.across or (-np.inf, np.inf)
        along = (x >= self.start.at(design)) & (x < self.end.at(design))
        return along[:, None] & (y >= bottom) & (y < top)
