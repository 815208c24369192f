"""PyVista meshes made by revolving the half-plane about the x axis."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import product

import numpy as np
import pyvista as pv

from flamelens.analysis.profiles import radial_profile
from flamelens.arrays import Floats
from flamelens.figures.maps import Colours, trace_isolines
from flamelens.study.description import Description, Field
from flamelens.study.geometry import BlockGeometry, Design
from flamelens.study.resampling import interpolate
from flamelens.study.solution import Grid

VALUES = "values"
# Angles from the y axis towards z. The upper half of the hardware is cut away.
_FULL_TURN = np.linspace(0, 2 * np.pi, 37)
_LOWER_HALF = np.linspace(np.pi, 2 * np.pi, 19)
_WALL_THICKNESS = 0.06  # of the largest radius; only for the picture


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
    """The hardware, the surface of the study's first isoline, and the cross-section at x = `station`."""
    values = fields[field.name]
    section = np.column_stack([np.full(len(grid.y), station), grid.y])
    profile = radial_profile(grid, values, station)
    # A point on the axis closes the hole that the first cell centre would leave.
    coloured = {
        "Cross-section": revolve(np.r_[[[station, 0]], section], np.r_[profile[:1], profile], _FULL_TURN)
    }
    for isoline in description.isolines[:1]:
        (line,) = trace_isolines(grid, fields, [isoline])
        known = np.nan_to_num(line)
        along = np.diagonal(interpolate(values, grid, known[:, 0], known[:, 1]))
        coloured[isoline.label] = revolve(line, along, _FULL_TURN)
    shown = {name: mesh for name, mesh in coloured.items() if mesh.n_cells}
    return Scene(_hardware(description.geometry, design), shown, colours, field.header)


def revolve(line: Floats, values: Floats, angles: Floats) -> pv.PolyData:
    """The surface swept by a line (n, 2) of (x, r). It has a gap wherever the line or `values` is NaN."""
    known = np.isfinite(line).all(axis=1) & np.isfinite(values)
    index = np.arange(len(line) * len(angles)).reshape(len(line), len(angles))
    joined = np.flatnonzero(known[:-1] & known[1:])
    if not joined.size:
        return pv.PolyData()
    quads = np.stack(
        [index[joined, :-1], index[joined + 1, :-1], index[joined + 1, 1:], index[joined, 1:]], -1
    )
    x, r = np.nan_to_num(line).T[:, :, None]
    points = np.stack(np.broadcast_arrays(x, r * np.cos(angles), r * np.sin(angles)), axis=-1)
    surface = pv.PolyData.from_regular_faces(points.reshape(-1, 3), quads.reshape(-1, 4).astype(int))
    surface.point_data[VALUES] = np.repeat(values, len(angles))
    return surface.triangulate().clean(point_merging=False)


def revolved_volume(grid: Grid, fields: Mapping[str, Floats]) -> pv.UnstructuredGrid:
    """The fluid as hexahedra, with every field as cell data."""
    x, r, angle = np.meshgrid(grid.x_faces, grid.y_faces, _FULL_TURN, indexing="ij")
    volume = pv.StructuredGrid(x, r * np.cos(angle), r * np.sin(angle))
    sectors = len(_FULL_TURN) - 1
    for name, values in fields.items():
        volume.cell_data[name] = np.tile(values.ravel(order="F").astype(np.float32), sectors)
    fluid = np.tile(grid.fluid.ravel(order="F"), sectors)
    return volume.extract_cells(np.flatnonzero(fluid).astype(int), pass_cell_ids=False, pass_point_ids=False)


def _hardware(geometry: BlockGeometry, design: Design) -> pv.PolyData:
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
