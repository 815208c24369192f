"""A case on its own mesh, and linear interpolation from it."""

import hashlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from flamelens.arrays import Floats, Ints, Mask

_TRIANGLES_AT_ONCE = 100_000
_ROUND_OFF = 1e-6  # of a triangle: points on an edge belong to it

Candidates = Iterator[tuple[Ints, Ints]]
"""Pairs of a triangle and a point that may lie in it."""


@dataclass(frozen=True)
class Stencil:
    """For each of m points: three nodes and their weights, each (m, 3), and whether the mesh holds it."""

    nodes: Ints
    weights: Floats
    inside: Mask

    def __call__(self, node_values: Floats) -> Floats:
        """Values (..., nodes) as (..., m)."""
        return sum(node_values[..., self.nodes[:, k]] * self.weights[:, k] for k in range(3))  # type: ignore[return-value]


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
        return self._stencil(points, self._lattice_candidates(x, y, bins=False))

    def stencil_at(self, points: Floats) -> Stencil:
        """A point outside the mesh takes the value of the nearest sample."""
        from scipy.spatial import KDTree  # deferred, like all of SciPy here: the first page must not load it

        stencil = self._stencil(points, self._point_candidates(points))
        if not stencil.inside.all():
            stencil.nodes[~stencil.inside] = KDTree(self.points).query(points[~stencil.inside])[1][:, None]
        return stencil

    @cached_property
    def _to_nodes(self) -> Callable[[Floats], Floats]:
        from scipy.sparse import csr_array

        centres, corners = np.repeat(self.triangles[:, 0], 2), self.triangles[:, 1:].ravel()
        nearness = 1 / (np.linalg.norm(self.nodes[centres] - self.nodes[corners], axis=1) + 1e-30)
        weights = nearness / np.bincount(corners, nearness)[corners]
        own = np.arange(self.samples)
        entries = np.r_[np.ones(self.samples), weights], (np.r_[own, corners], np.r_[own, centres])
        matrix = csr_array(entries, shape=(len(self.nodes), self.samples), dtype=np.float32)
        return lambda values: (matrix @ values.reshape(-1, self.samples).T).T.reshape(*values.shape[:-1], -1)

    def _lattice_candidates(self, x: Floats, y: Floats, *, bins: bool) -> Candidates:
        """The lattice points within each triangle's bounds, or the `bins` that those touch."""
        starts, stops = [], []
        for lines, along in zip((x, y), self.nodes.T, strict=True):
            slack = 1e-9 * np.ptp(along)
            stops.append(np.searchsorted(lines, along + slack, side="right"))
            starts.append(np.maximum(np.searchsorted(lines, along - slack) - bins, 0))
        for first in range(0, len(self.triangles), _TRIANGLES_AT_ONCE):
            corners = self.triangles[first : first + _TRIANGLES_AT_ONCE].T.copy()
            left, bottom = (start[corners].min(axis=0) for start in starts)
            right, top = (stop[corners].max(axis=0) for stop in stops)
            triangle, count = _expand((right - left) * (top - bottom))
            column, row = np.divmod(count, (top - bottom)[triangle])
            yield first + triangle, (left[triangle] + column) * len(y) + bottom[triangle] + row

    def _point_candidates(self, points: Floats) -> Candidates:
        levels = np.linspace(0, 1, int(len(points) ** 0.5), endpoint=False)
        x, y = (np.unique(np.quantile(along, levels)) for along in points.T)
        bins = (
            (np.searchsorted(x, points[:, 0], "right") - 1) * len(y)
            + np.searchsorted(y, points[:, 1], "right")
            - 1
        )
        order, sizes = np.argsort(bins), np.bincount(bins, minlength=len(x) * len(y))
        firsts = np.cumsum(sizes) - sizes
        for triangles, touched in self._lattice_candidates(x, y, bins=True):
            pair, count = _expand(sizes[touched])
            yield triangles[pair], order[firsts[touched[pair]] + count]

    def _stencil(self, points: Floats, candidates: Candidates) -> Stencil:
        count = len(points)
        found = Stencil(
            np.zeros((count, 3), np.int32), np.full((count, 3), 1 / 3, np.float32), np.zeros(count, bool)
        )
        for triangles, tried in candidates:
            corners, here = self.triangles.take(triangles, axis=0), points.take(tried, axis=0)
            first, second, third = (self.nodes.take(corner, axis=0) - here for corner in corners.T)
            weights = np.stack([_cross(second, third), _cross(third, first), _cross(first, second)])
            with np.errstate(invalid="ignore", divide="ignore"):
                weights /= weights.sum(axis=0)
            hit = np.flatnonzero(weights.min(axis=0) >= -_ROUND_OFF)
            found.nodes[tried[hit]], found.weights[tried[hit]] = corners[hit], weights[:, hit].T
            found.inside[tried[hit]] = True
        return found


def _expand(counts: Ints) -> tuple[Ints, Ints]:
    """Index i, `counts[i]` times over, and beside it 0, 1, ..."""
    owners = np.repeat(np.arange(len(counts)), counts)
    return owners, np.arange(len(owners)) - (np.cumsum(counts) - counts)[owners]


def _cross(first: Floats, second: Floats) -> Floats:
    return first[:, 0] * second[:, 1] - first[:, 1] * second[:, 0]
