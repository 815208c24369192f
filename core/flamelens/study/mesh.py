"""A case on its own mesh, and linear interpolation from it."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from flamelens.arrays import Floats, Ints, Mask


@dataclass(frozen=True)
class Stencil:
    """For each of m points: three nodes and their weights, each (m, 3), and whether the mesh holds it."""

    nodes: Ints
    weights: Floats
    inside: Mask

    def __call__(self, node_values: Floats) -> Floats:
        """Values (..., nodes) as (..., m)."""
        from flamelens.study.locating import weigh  # deferred, like SciPy here: the first page does without

        rows = np.ascontiguousarray(node_values).reshape(-1, node_values.shape[-1])
        return weigh(rows, self.nodes, self.weights).reshape(*node_values.shape[:-1], -1)


@dataclass(frozen=True, eq=False)
class Mesh:
    """Triangles (t, 3) over nodes (n, 2). They cover the fluid and nothing else.

    Values live on the first `samples` nodes. For cell data those are the cells' centres, the other nodes are
    their corners, and each triangle runs from a centre to two corners.
    """

    nodes: Floats
    triangles: Ints
    samples: int

    @property
    def points(self) -> Floats:
        return self.nodes[: self.samples]

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(self.nodes.tobytes() + self.triangles.tobytes()).hexdigest()[:16]

    def moved(self, nodes: Floats) -> "Mesh":
        return Mesh(nodes, self.triangles, self.samples)

    def signed_areas(self) -> Floats:
        first, second, third = (self.nodes[corner] for corner in self.triangles.T)
        return 0.5 * _cross(second - first, third - first)

    def sample_areas(self) -> Floats:
        """The fluid that each value stands for."""
        owners = self.triangles if self.samples == len(self.nodes) else self.triangles[:, :1]
        shares = np.repeat(np.abs(self.signed_areas()) / owners.shape[1], owners.shape[1])
        return np.bincount(owners.ravel(), shares, self.samples).astype(float)

    def on_nodes(self, values: Floats) -> Floats:
        """Values (..., samples) as (..., nodes). A corner takes the inverse-distance mean of its cells."""
        return values if self.samples == len(self.nodes) else self._to_nodes(values)

    def stencil_on(self, x: Floats, y: Floats) -> Stencil:
        """For the lattice of rising `x` and `y`, with y running fastest."""
        points = np.stack(np.meshgrid(x, y, indexing="ij"), axis=-1).reshape(-1, 2)
        return self._stencil(x, y, points, np.arange(len(points) + 1))

    def stencil_at(self, points: Floats) -> Stencil:
        """A point outside the mesh takes the value of the nearest sample."""
        from scipy.spatial import KDTree

        levels = np.linspace(0, 1, int(len(points) ** 0.5), endpoint=False)
        x, y = (np.unique(np.quantile(along, levels)) for along in points.T)
        column, row = np.searchsorted(x, points[:, 0], "right"), np.searchsorted(y, points[:, 1], "right")
        bins = (column - 1) * len(y) + row - 1
        order, firsts = np.argsort(bins), np.r_[0, np.cumsum(np.bincount(bins, minlength=len(x) * len(y)))]
        in_bins = self._stencil(x, y, points[order], firsts)
        stencil = Stencil(*(each[np.argsort(order)] for each in vars(in_bins).values()))
        if not stencil.inside.all():
            stencil.nodes[~stencil.inside] = KDTree(self.points).query(points[~stencil.inside])[1][:, None]
        return stencil

    @cached_property
    def _to_nodes(self) -> Callable[[Floats], Floats]:
        from scipy.sparse import csr_array

        centres, corners = np.repeat(self.triangles[:, 0], 2), self.triangles[:, 1:].ravel()
        gaps = self.nodes.take(centres, axis=0) - self.nodes.take(corners, axis=0)
        nearness = 1 / (np.sqrt(np.einsum("ij,ij->i", gaps, gaps)) + 1e-30)
        weights = nearness / np.bincount(corners, nearness)[corners]
        own = np.arange(self.samples)
        entries = np.r_[np.ones(self.samples), weights], (np.r_[own, corners], np.r_[own, centres])
        matrix = csr_array(entries, shape=(len(self.nodes), self.samples), dtype=np.float32)
        return lambda values: (matrix @ values.reshape(-1, self.samples).T).T.reshape(*values.shape[:-1], -1)

    def _stencil(self, x: Floats, y: Floats, points: Floats, firsts: Ints) -> Stencil:
        from flamelens.study.locating import locate

        # One type for each argument, so that it is compiled once.
        nodes, x, y, points = (np.ascontiguousarray(each, float) for each in (self.nodes, x, y, points))
        return Stencil(*locate(nodes, np.ascontiguousarray(self.triangles, np.int32), x, y, points, firsts))


def _cross(first: Floats, second: Floats) -> Floats:
    return first[:, 0] * second[:, 1] - first[:, 1] * second[:, 0]
