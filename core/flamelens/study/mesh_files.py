"""Imported cases as NetCDF: one file for each mesh, and one for each case's values on it."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path

import h5netcdf
import h5py
import numpy as np

from flamelens.arrays import Floats
from flamelens.errors import FlamelensError
from flamelens.files import atomic_path
from flamelens.study.mesh import Mesh


def write_mesh(path: Path, mesh: Mesh) -> None:
    with atomic_path(path) as partial, h5netcdf.File(partial, "w") as file:
        file.dimensions = {"node": len(mesh.nodes), "axis": 2, "triangle": len(mesh.triangles), "corner": 3}
        file.create_variable("nodes", ("node", "axis"), data=mesh.nodes)
        file.create_variable("triangles", ("triangle", "corner"), data=mesh.triangles)
        file.attrs["samples"] = mesh.samples


@lru_cache(maxsize=4)  # A file is named after its content, so it never goes stale.
def read_mesh(path: Path) -> Mesh:
    with _opened(path) as file:
        return Mesh(file["nodes"][...], file["triangles"][...], file.attrs["samples"].item())


def write_values(path: Path, fields: Mapping[str, Floats]) -> None:
    """The names go in an attribute, since NetCDF forbids some that users' files hold."""
    values = np.stack(list(fields.values()), dtype=np.float32)
    with atomic_path(path) as partial, h5netcdf.File(partial, "w") as file:
        file.dimensions = dict(zip(("field", "sample"), values.shape, strict=True))
        file.create_variable("values", ("field", "sample"), data=values)
        file.attrs["fields"] = json.dumps(list(fields))


def read_values(path: Path, names: Sequence[str] | None = None) -> dict[str, Floats]:
    with _opened(path) as file:
        stored, values = json.loads(file.attrs["fields"]), file["values"]
        return {name: values[stored.index(name)] for name in names or stored}


@contextmanager
def _opened(path: Path) -> Iterator[h5py.File]:
    """As plain HDF5, which opens several times sooner."""
    try:
        with h5py.File(path, "r") as file:
            yield file
    except (OSError, KeyError, ValueError) as error:
        raise FlamelensError(
            f"{path} is missing or damaged. Import the study again, with --replace."
        ) from error
