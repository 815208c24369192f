"""PyVista meshes made by revolving the half-plane about the x axis, or by extruding a planar study."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import product

import numpy as np
import pyvista as pv

from flamelens.analysis.profiles import radial_profile
from flamelens.arrays import Floats
from flamelens.figures.maps import Colours, outline, trace_isolines
from flamelens.study.description import Description, Field
from flamelens.study.geometry import BlockGeometry, Design, Geometry
from flamelens.study.resampling import interpolate
from flamelens.study.solution import Grid

VALUES = "values"
# Angles from the y axis towards z. The upper half of the hardware is cut away.
_FULL_TURN = np.linspace(0, 2 * np.pi, 37)
_LOWER_HALF = np.linspace(np.pi, 2 * np.pi, 19)
_WALL_THICKNESS = 0.06  # of the largest radius; only for the picture
_DEPTH = 0.3  # of a planar study's height, to each side of its plane; only for the picture
_PLANE_CELLS = (120, 60)


@dataclass(frozen=True)
class Scene:
    """The `coloured` meshes are triangles with the point array `VALUES`."""

    hardware: pv.PolyData
    coloured: Mapping[str, pv.PolyData]
    colours: Colours
    title: str


def build_scene(
    description: Description,
    design: Design,
    grid: Grid,
    fields: Mapping[str, Floats],
    *,
    field: Field,
    colours: Colours,
    station: float,
) -> Scene:
    """The hardware, the cross-section at x = `station`, and the first isoline's surface or else the plane."""
    values, geometry = fields[field.name], description.geometry
    section = np.column_stack([np.full(len(grid.y) + 1, station), np.r_[grid.y_faces[0], grid.y]])
    profile = radial_profile(grid, values, station)
    # A point on the axis closes the hole that the first cell centre would leave.
    coloured = {"Cross-section": _swept(geometry, section, np.r_[profile[:1], profile])}
    if not description.isolines:
        coloured["Mid-plane"] = _mid_plane(geometry, grid, values)
    for isoline in description.isolines[:1]:
        (line,) = trace_isolines(grid, fields, [isoline])
        known = np.nan_to_num(line)
        along = np.diagonal(interpolate(values, grid, known[:, 0], known[:, 1]))
        coloured[isoline.label] = _swept(geometry, line, along)
    shown = {name: mesh for name, mesh in coloured.items() if mesh.n_cells}
    hardware = _blocks(geometry, design) if isinstance(geometry, BlockGeometry) else _walls(geometry, grid)
    return Scene(hardware, shown, colours, field.header)


def revolve(line: Floats, values: Floats, angles: Floats) -> pv.PolyData:
    """The surface swept by a line (n, 2) of (x, r). It has a gap wherever the line or `values` is NaN."""
    x, r = line.T[:, :, None]
    return _sheet(x, r * np.cos(angles), r * np.sin(angles), values[:, None])


def _swept(geometry: Geometry, line: Floats, values: Floats, *, lower_half: bool = False) -> pv.PolyData:
    if geometry.axisymmetric:
        return revolve(line, values, _LOWER_HALF if lower_half else _FULL_TURN)
    depths = _DEPTH * np.ptp(geometry.y.extent) * np.array([-1, 0 if lower_half else 1])
    return _sheet(line[:, :1], line[:, 1:], depths, values[:, None])


def _sheet(*lattices: Floats) -> pv.PolyData:
    """From x, y, z and values, which broadcast to (n, m). Quadrilaterals with a NaN corner are left out."""
    nodes = np.stack(np.broadcast_arrays(*lattices), axis=-1)
    index = np.arange(nodes[..., 0].size).reshape(nodes.shape[:2])
    quads = np.stack([index[:-1, :-1], index[1:, :-1], index[1:, 1:], index[:-1, 1:]], -1).reshape(-1, 4)
    quads = quads[np.isfinite(nodes).all(axis=-1).ravel()[quads].all(axis=1)]
    if not quads.size:
        return pv.PolyData()
    surface = pv.PolyData.from_regular_faces(np.nan_to_num(nodes[..., :3]).reshape(-1, 3), quads)
    surface.point_data[VALUES] = nodes[..., 3].ravel()
    return surface.triangulate().clean(point_merging=False)


def _mid_plane(geometry: Geometry, grid: Grid, values: Floats) -> pv.PolyData:
    """On fewer cells, so that it keeps up with a drag."""
    i, j = (
        np.unique(np.linspace(0, n - 1, most).astype(int))
        for n, most in zip(values.shape, _PLANE_CELLS, strict=True)
    )
    y, shown = grid.y[j], values[i][:, j]
    if geometry.axisymmetric:
        y, shown = np.r_[-y[::-1], y], np.c_[shown[:, ::-1], shown]
        if grid.y_faces[0] > grid.y_faces[1] - grid.y_faces[0]:  # an annulus: nothing spans the axis
            y, shown = np.insert(y, len(j), 0), np.insert(shown, len(j), np.nan, axis=1)
    return _sheet(grid.x[i, None], y, np.zeros(1), shown)


def _walls(geometry: Geometry, grid: Grid) -> pv.PolyData:
    """The lower half of the fluid's boundary. A mesh does not say which parts of it are inlets."""
    line = outline(grid, grid.fluid)
    return _swept(geometry, line, np.zeros(len(line)), lower_half=True)


def revolved_volume(grid: Grid, fields: Mapping[str, Floats]) -> pv.UnstructuredGrid:
    """The fluid as hexahedra, with every field as cell data."""
    x, r, angle = np.meshgrid(grid.x_faces, grid.y_faces, _FULL_TURN, indexing="ij")
    volume = pv.StructuredGrid(x, r * np.cos(angle), r * np.sin(angle))
    sectors = len(_FULL_TURN) - 1
    for name, values in fields.items():
        volume.cell_data[name] = np.tile(values.ravel(order="F").astype(np.float32), sectors)
    fluid = np.tile(grid.fluid.ravel(order="F"), sectors)
    return volume.extract_cells(np.flatnonzero(fluid).astype(int), pass_cell_ids=False, pass_point_ids=False)


def _blocks(geometry: BlockGeometry, design: Design) -> pv.PolyData:
    """Each solid block, and a shell around them all, as half a ring with its cut faces."""
    x_edges, r_edges = geometry.x.edges_at(design), geometry.y.edges_at(design)
    blocks = product(range(len(x_edges) - 1), range(len(r_edges) - 1))
    boxes = [(*x_edges[i : i + 2], *r_edges[j : j + 2]) for i, j in blocks if not geometry.fluid[i][j]]
    boxes.append((x_edges[0], x_edges[-1], r_edges[-1], r_edges[-1] + _WALL_THICKNESS * geometry.y.extent[1]))
    parts = []
    for left, right, inner, outer in boxes:
        outline = np.array([[left, inner], [right, inner], [right, outer], [left, outer], [left, inner]])
        parts.append(revolve(outline, np.zeros(len(outline)), _LOWER_HALF))
        for side in (-1, 1):
            corners = np.column_stack([outline[:4, 0], side * outline[:4, 1], np.zeros(4)])
            parts.append(pv.PolyData.from_regular_faces(corners, [[0, 1, 2], [0, 2, 3]]))
    return parts[0].append_polydata(*parts[1:])
