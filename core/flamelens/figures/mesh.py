"""A solution as a PyVista mesh."""

import numpy as np
import pyvista as pv

from flamelens.study.solution import Solution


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
