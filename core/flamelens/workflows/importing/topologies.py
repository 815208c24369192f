"""Which cases have the same cells, even where those have moved."""

import hashlib
from collections import OrderedDict
from dataclasses import dataclass

import numpy as np

from flamelens.arrays import Floats, Ints
from flamelens.readers.plane import Plane
from flamelens.readers.triangulation import triangulate
from flamelens.study.mesh import Mesh

_REMEMBERED = 8
_MOST_FOLDED = 0.01  # of the area
_MOST_MOVED = 0.25  # of the extent, once both meshes are scaled to the same one


@dataclass(frozen=True)
class Match:
    """`order` puts the file's values into that of `mesh`."""

    topology: str
    mesh: Mesh
    order: Ints | slice


class Topologies:
    def __init__(self) -> None:
        self._known: OrderedDict[str, Mesh] = OrderedDict()

    def remember(self, topology: str, mesh: Mesh) -> None:
        self._known[topology] = mesh
        self._known.move_to_end(topology)
        if len(self._known) > _REMEMBERED:
            self._known.popitem(last=False)

    def match(self, plane: Plane, nodes: Floats) -> Match:
        """`nodes` are the plane's, in the study's unit."""
        found = next(
            filter(None, (_carried(*known, plane, nodes) for known in reversed(self._known.items()))), None
        )
        if found is None:
            mesh = (
                triangulate(nodes) if plane.triangles is None else Mesh(nodes, plane.triangles, plane.samples)
            )
            found = Match(hashlib.sha256(mesh.digest.encode()).hexdigest()[:16], mesh, slice(None))
        self.remember(found.topology, self._known.get(found.topology, found.mesh))
        return found


def _carried(topology: str, known: Mesh, plane: Plane, nodes: Floats) -> Match | None:
    """The known mesh's triangles on these nodes, if they still tile the plane without folding over."""
    if (len(known.nodes), known.samples) != (len(nodes), plane.samples):
        return None
    tolerance = 1e-6 * np.ptp(known.nodes, axis=0)
    if (np.abs(nodes - known.nodes) <= tolerance).all():
        return Match(topology, known, slice(None))
    if plane.triangles is None:  # a parallel solver writes the same points in any order
        ours, theirs = (np.lexsort((each / (10 * tolerance)).round().T) for each in (known.nodes, nodes))
        if (np.abs(nodes[theirs] - known.nodes[ours]) <= tolerance).all():
            return Match(topology, known, theirs[np.argsort(ours)])
    moved = known.moved(nodes)
    areas = moved.signed_areas() * np.sign(known.signed_areas())
    folded = -areas[areas < 0].sum() > _MOST_FOLDED * np.abs(areas).sum()
    if folded or np.abs(_scaled(nodes) - _scaled(known.nodes)).mean() > _MOST_MOVED:
        return None
    return Match(topology, moved, slice(None))


def _scaled(nodes: Floats) -> Floats:
    return (nodes - nodes.min(axis=0)) / np.ptp(nodes, axis=0)
