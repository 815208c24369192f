"""One solution as one NetCDF file."""

from pathlib import Path

import h5netcdf
import numpy as np

from flamelens.errors import FlamelensError
from flamelens.files import atomic_path
from flamelens.study.description import Description
from flamelens.study.solution import Grid, Solution


def write_solution(path: Path, solution: Solution, description: Description) -> None:
    grid, geometry = solution.grid, description.geometry
    with atomic_path(path) as partial, h5netcdf.File(partial, "w") as file:
        nx, ny = grid.fluid.shape
        steps = len(solution.iterations)
        file.dimensions = {"x": nx, "y": ny, "x_face": nx + 1, "y_face": ny + 1, "step": steps or None}
        file.create_variable("x_face", ("x_face",), data=grid.x_faces).attrs["units"] = geometry.x.unit
        file.create_variable("y_face", ("y_face",), data=grid.y_faces).attrs["units"] = geometry.y.unit
        file.create_variable("step", ("step",), data=np.array(solution.iterations, dtype=np.int32))
        for dimensions, arrays in ((("x", "y"), solution.fields), (("x",), solution.profiles)):
            for name, values in arrays.items():
                variable = file.create_variable(
                    name, dimensions, data=values.astype(np.float32), compression="gzip", shuffle=True
                )
                variable.attrs["units"] = description.quantity(name).unit
        file.attrs.update(solution.scalars)
        residuals = file.create_group("residuals")
        for name, values in solution.residuals.items():
            residuals.create_variable(name, ("step",), data=values.astype(np.float32))


def read_solution(path: Path) -> Solution:
    try:
        with h5netcdf.File(path, "r") as file:
            arrays = {name: variable[...] for name, variable in file.variables.items()}
            residuals = {name: variable[...] for name, variable in file["residuals"].variables.items()}
            scalars = {name: float(value) for name, value in file.attrs.items()}
        x_faces, y_faces, iterations = arrays.pop("x_face"), arrays.pop("y_face"), arrays.pop("step")
    except (OSError, KeyError) as error:
        raise FlamelensError(f"{path} is missing or damaged. Restore it from a copy.") from error
    fields = {name: values for name, values in arrays.items() if values.ndim == 2}
    return Solution(
        grid=Grid(x_faces, y_faces, fluid=np.isfinite(next(iter(fields.values())))),
        fields=fields,
        profiles={name: values for name, values in arrays.items() if values.ndim == 1},
        scalars=scalars,
        iterations=tuple(iterations.tolist()),
        residuals=residuals,
    )
