"""A solution as a PyVista mesh."""

import html
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pyvista as pv

from flamelens.arrays import Floats
from flamelens.readers.plane import positions
from flamelens.readers.source import Source
from flamelens.study.cases import Case
from flamelens.study.solution import Solution
from flamelens.study.store import Study


def planar_mesh(solution: Solution) -> pv.UnstructuredGrid:
    """The fluid cells as quadrilaterals in the plane z = 0, with every field as cell data.

    Cells come in the order of `values[solution.grid.fluid]`.
    """
    grid = solution.grid
    x, y = np.meshgrid(grid.x_faces, grid.y_faces, indexing="ij")
    node = np.arange(x.size).reshape(x.shape)
    quads = np.stack([node[:-1, :-1], node[1:, :-1], node[1:, 1:], node[:-1, 1:]], axis=-1)[grid.fluid]
    used, corners = np.unique(quads, return_inverse=True)
    points = np.column_stack([x.ravel(), y.ravel(), np.zeros(x.size)])[used]
    mesh = pv.UnstructuredGrid({pv.CellType.QUAD: corners.reshape(-1, 4)}, points)
    for name, values in solution.fields.items():
        mesh.cell_data[name] = values[grid.fluid]
    return mesh


def users_mesh(source: Source, fields: Mapping[str, Floats]) -> pv.UnstructuredGrid:
    """The file's mesh, or a table's bare points, with `fields` where its own values were."""
    bare = pv.PolyData(positions(source)[0]) if source.mesh is None else source.mesh
    mesh = bare.cast_to_unstructured_grid()
    mesh.clear_data()
    for name, values in fields.items():
        (mesh.cell_data if source.on_cells else mesh.point_data)[name] = values
    return mesh


def case_mesh(study: Study, case: Case) -> pv.DataSet:
    """The cells that the case came on. For values at points, the triangles between those."""
    if not case.mesh:
        return planar_mesh(study.solution(case))
    mesh = study.mesh(case)
    points = np.pad(mesh.nodes, ((0, 0), (0, 1)))
    if mesh.samples == len(points):
        return pv.PolyData(points, np.insert(mesh.triangles, 0, 3, axis=1).ravel())
    sides = np.bincount(mesh.triangles[:, 0])
    return pv.PolyData(points, np.insert(mesh.triangles[:, 1], np.cumsum(sides) - sides, sides))


def save_vtu(mesh: pv.UnstructuredGrid, path: Path) -> None:
    """VTK puts names into its XML as they are, so one with < or & would spoil the file."""
    for data in (mesh.point_data, mesh.cell_data):
        for name in list(data):
            data.VTKObject.GetAbstractArray(name).SetName(html.escape(name))
    mesh.save(path)
