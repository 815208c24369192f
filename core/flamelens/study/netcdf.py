"""One solution as one NetCDF file."""

from pathlib import Path

import h5netcdf
import h5py
import numpy as np

from flamelens.arrays import Floats
from flamelens.errors import FlamelensError
from flamelens.files import atomic_path
from flamelens.study.description import Description
from flamelens.study.solution import Grid, Solution

DROPPED_BITS = 10  # of float32's 23: values move by at most 6.1e-5 of themselves, and files halve
PACKING = {"compression": "gzip", "compression_opts": 9, "shuffle": True}


def write_solution(path: Path, solution: Solution, description: Description) -> None:
    grid, geometry = solution.grid, description.geometry
    with atomic_path(path) as partial, h5netcdf.File(partial, "w", libver="v110", track_order=False) as file:
        nx, ny = grid.fluid.shape
        steps = len(solution.iterations)
        file.dimensions = {"x": nx, "y": ny, "x_face": nx + 1, "y_face": ny + 1, "step": steps or None}
        file.create_variable("x_face", ("x_face",), data=grid.x_faces).attrs["units"] = geometry.x.unit
        file.create_variable("y_face", ("y_face",), data=grid.y_faces).attrs["units"] = geometry.y.unit
        file.create_variable("step", ("step",), data=np.array(solution.iterations, dtype=np.int32))
        # With x running fastest, neighbours in the file are most alike and compress best.
        for name, values in solution.fields.items():
            field = file.create_variable(
                name, ("y", "x"), data=_rounded(values.T), chunks=(ny, nx), **PACKING
            )
            field.attrs["units"] = description.quantity(name).unit
        for name, values in solution.profiles.items():
            profile = file.create_variable(name, ("x",), data=values.astype(np.float32))
            profile.attrs["units"] = description.quantity(name).unit
        file.attrs.update(solution.scalars)
        residuals = file.create_group("residuals")
        for name, values in solution.residuals.items():
            residuals.create_variable(name, ("step",), data=values.astype(np.float32))


def _rounded(values: Floats) -> Floats:
    """Single precision with its last bits zeroed, which compresses far better."""
    bits = values.astype(np.float32).view(np.uint32)
    rounded = ((bits + (1 << DROPPED_BITS - 1)) >> DROPPED_BITS << DROPPED_BITS).view(np.float32)
    return np.where(np.isfinite(values), rounded, np.float32(np.nan))


def read_solution(path: Path) -> Solution:
    """As plain HDF5, since NetCDF's bookkeeping would take most of the time."""
    try:
        with h5py.File(path, "r") as file:
            stored = [name for name in file if name not in ("x", "y", "residuals")]
            arrays = {name: file[name][...].T.copy() for name in stored}
            residuals = {name: values[...] for name, values in file["residuals"].items()}
            scalars = {name: file.attrs[name].item() for name in file.attrs if not name.startswith("_")}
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
