"""A file's values in the plane that a study works in: a slice, a wedge's mid-plane, or the file as it is."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from flamelens.arrays import Floats, Ints
from flamelens.errors import FlamelensError
from flamelens.readers.source import COMPONENTS, Column, Source
from flamelens.readers.units import convert

if TYPE_CHECKING:
    import pyvista as pv

_FLAT = 1e-4  # of the shorter side that is left
_WIDEST_WEDGE = np.radians(16)


@dataclass(frozen=True)
class Cut:
    """The plane on which `axis` equals `position`: by default, the middle of the file."""

    axis: str
    position: float | None = None

    @classmethod
    def parse(cls, text: str) -> "Cut":
        axis, _, position = (part.strip() for part in text.lower().partition("="))
        try:
            return cls(COMPONENTS[COMPONENTS.index(axis)], float(position) if position else None)
        except ValueError:
            raise FlamelensError(f"Slice {text!r}: write an axis and a position, such as z=0.01.") from None


@dataclass(frozen=True)
class Plane:
    """`nodes`, `triangles` and `samples` are as in `Mesh`. A table has no triangles."""

    axes: tuple[str, str]
    unit: str
    nodes: Floats
    triangles: Ints | None
    samples: int
    fields: dict[str, Column]


@dataclass(frozen=True)
class _View:
    """`along` and `across` are unit vectors in the plane. `layered` files are one cell thick."""

    axes: tuple[str, str]
    along: Floats
    across: Floats
    origin: Floats
    layered: bool = False

    def project(self, points: Floats) -> Floats:
        return np.column_stack([points @ self.along, points @ self.across])

    @property
    def normal(self) -> Floats:
        return np.cross(self.along, self.across)


def positions(source: Source) -> tuple[Floats, str]:
    """Each row's position (n, 3), in the unit of the first coordinate that states one."""
    if len(source.coordinates) < 2:
        raise FlamelensError(
            f"{source.path} has no two coordinates among {', '.join(source.columns)}. "
            "Name them x and y, or x and r, or pick them with --coordinates."
        )
    unit = next((column.unit for column in source.coordinates.values() if column.unit), "")
    points = np.zeros((len(source), 3))
    for index, (name, column) in enumerate(source.coordinates.items()):
        if not np.isfinite(column.values).all():
            raise FlamelensError(source.complaint(name, int(np.isfinite(column.values).argmin())))
        try:
            points[:, index] = convert(column.values, column.unit or unit, unit)
        except FlamelensError as error:
            raise FlamelensError(f"{source.path}, {name}: {error}. Mend its header.") from error
    return points, unit


def flatten(source: Source, cut: Cut | None = None, *, axisymmetric: bool = False) -> Plane:
    """A wedge, or a table with a column r, is axisymmetric without being told. Its second axis is then r."""
    points, unit = positions(source)
    mesh = source.mesh if source.mesh is not None and source.mesh.max_cell_dimensionality > 1 else None
    view = _view(source, points if mesh is None else np.asarray(mesh.points, float), cut)
    if axisymmetric or view.axes[1] == "r":
        below = (points @ view.across).max() <= 0
        view = replace(view, axes=(view.axes[0], "r"), across=-view.across if below else view.across)
    return _of_rows(source, points, view, unit) if mesh is None else _of_mesh(source, mesh, view, unit)


def _view(source: Source, points: Floats, cut: Cut | None) -> _View:
    names: Sequence[str] = [*source.coordinates, ""]
    spans, middle = np.ptp(points, axis=0), 0.5 * (points.min(axis=0) + points.max(axis=0))

    def without(axis: int, *, layered: bool = False) -> _View:
        first, second = (other for other in range(3) if other != axis)
        return _View((names[first], names[second]), np.eye(3)[first], np.eye(3)[second], middle, layered)

    if np.median(spans) <= 1e-9 * spans.max():
        raise FlamelensError(f"{source.path} holds a line, and no plane. Export the whole field.")
    if spans.min() <= _FLAT * np.median(spans):
        return without(int(spans.argmin()))
    if cut is not None:
        axis = names.index(cut.axis)
        middle[axis] = middle[axis] if cut.position is None else cut.position
        return without(axis)
    for axis in (2, 1, 0):
        if _on_two_faces(points[:, axis], _FLAT * spans[axis]):
            return without(axis, layered=True)
    for axis in range(3):
        if (across := _wedge_direction(points, axis)) is not None:
            return _View((names[axis], "r"), np.eye(3)[axis], across, np.zeros(3), layered=True)
    remedy = "" if source.mesh is not None else " If Z is a field, name the coordinates: --coordinates X,Y."
    raise FlamelensError(f"{source.path} is three-dimensional. Choose a plane, such as --slice z=0.{remedy}")


def _on_two_faces(values: Floats, tolerance: float) -> bool:
    return bool((np.minimum(values - values.min(), values.max() - values) <= tolerance).all())


def _wedge_direction(points: Floats, axis: int) -> Floats | None:
    """The radial direction in the mid-plane, if the points lie on a thin wedge about that axis."""
    others = [other for other in range(3) if other != axis]
    around = points[:, others[0]] + 1j * points[:, others[1]]
    around = around[np.abs(around) > 0.01 * np.abs(around).max()]
    angles = np.angle(around / around[0])
    if np.ptp(angles) > _WIDEST_WEDGE or not _on_two_faces(angles, 1e-3):
        return None
    middle = np.angle(around[0]) + 0.5 * (angles.min() + angles.max())
    direction = np.zeros(3)
    direction[others] = np.cos(middle), np.sin(middle)
    return direction


def _of_rows(source: Source, points: Floats, view: _View, unit: str) -> Plane:
    nodes, gaps = view.project(points), np.abs((points - view.origin) @ view.normal)
    kept = view.layered | (gaps <= _FLAT * np.ptp(nodes, axis=0).min())
    rows = np.flatnonzero(
        kept & (nodes[:, 1] >= -1e-9 * np.ptp(nodes[:, 1])) if view.axes[1] == "r" else kept
    )
    if len(rows) < 4:
        raise FlamelensError(
            f"{source.path} has under four points in that plane; the nearest lies {gaps.min():g} from it. "
            "Export the slice itself, or choose another."
        )
    # Rounding joins a wedge's two faces.
    keys = (nodes[rows] / np.ptp(nodes, axis=0)).round(7 if view.layered else 12)
    _, firsts, twins = np.unique(keys[:, 0] + 1j * keys[:, 1], return_index=True, return_inverse=True)
    order, fields = np.argsort(firsts), {}
    for name, column in source.fields.items():
        values = column.values[rows]
        differs = np.abs(values - values[firsts[twins]]) > 1e-4 * np.abs(values).max()
        if differs.any() and not view.layered:
            row = int(differs.argmax())
            raise FlamelensError(
                f"{source.path}, {source.place(rows[row])}: the same point as "
                f"{source.place(rows[firsts[twins[row]]])}, "
                f"with another {name}. Keep one of them."
            )
        fields[name] = Column(column.unit, (np.bincount(twins, values) / np.bincount(twins))[order])
    return Plane(view.axes, unit, nodes[rows[firsts[order]]], None, len(order), fields)


def _of_mesh(source: Source, mesh: "pv.DataSet", view: _View, unit: str) -> Plane:
    bare = mesh.copy(deep=False)
    bare.clear_data()
    # Numbers name the arrays, since VTK gives some names a meaning of its own.
    for index, column in enumerate(source.fields.values()):
        (bare.cell_data if source.on_cells else bare.point_data)[str(index)] = column.values
    solid = mesh.max_cell_dimensionality == 3
    surface = (
        bare.slice(view.normal.tolist(), origin=view.origin.tolist())
        if solid
        else bare.extract_surface(algorithm="dataset_surface")
    )
    if (
        view.axes[1] == "r"
        and surface.n_cells
        and (radii := surface.points @ view.across).min() < -1e-6 * radii.max()
    ):
        surface = surface.clip(view.across.tolist(), origin=(0, 0, 0), invert=False)
    if surface.n_strips or not source.on_cells:
        surface = surface.triangulate()
    if not surface.n_faces:
        raise FlamelensError(
            f"The slice misses {source.path}. Choose a plane within {np.round(mesh.bounds, 6)}."
        )
    nodes, polygons = view.project(np.asarray(surface.points, float)), surface.GetPolys()
    corners, starts = np.array(polygons.GetConnectivityArray()), np.array(polygons.GetOffsetsArray())
    if source.on_cells:
        data, first = surface.cell_data, surface.n_verts + surface.n_lines
        nodes, triangles = _fans(nodes, corners, starts)
    else:
        data, first, triangles = surface.point_data, 0, corners.reshape(-1, 3)
    fields = {
        name: Column(column.unit, np.array(data[str(index)][first:]))
        for index, (name, column) in enumerate(source.fields.items())
    }
    samples = len(starts) - 1 if source.on_cells else len(nodes)
    return Plane(view.axes, unit, nodes, triangles.astype(np.int32), samples, fields)


def _fans(vertices: Floats, corners: Ints, starts: Ints) -> tuple[Floats, Ints]:
    """The polygons' centres before the vertices, and a triangle from a centre to each side."""
    sides = np.diff(starts)
    centres = np.add.reduceat(vertices[corners], starts[:-1]) / sides[:, None]
    following = np.roll(corners, -1)
    following[starts[1:] - 1] = corners[starts[:-1]]
    cells = np.repeat(np.arange(len(sides)), sides)
    return np.r_[centres, vertices], np.column_stack([cells, corners + len(sides), following + len(sides)])
