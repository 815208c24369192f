"""Fields as files for other programs."""

import csv
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from flamelens.arrays import Floats
from flamelens.errors import FlamelensError
from flamelens.files import as_spreadsheet_text, atomic_path, check_writable
from flamelens.study.description import Description
from flamelens.study.headers import with_unit
from flamelens.study.solution import Solution
from flamelens.workflows.predict import PointPrediction

SUFFIXES = (".csv", ".vtu")


def check_output(path: Path, suffixes: tuple[str, ...] = SUFFIXES) -> None:
    """Refuses a path that could not be written, so that no work is wasted on it."""
    if path.is_dir():
        raise FlamelensError(f"{path} is a folder. Name a {' or '.join(suffixes)} file.")
    if path.suffix.lower() not in suffixes:
        raise FlamelensError(f"Cannot write {path}. End its name with {' or '.join(suffixes)}.")
    check_writable(path.parent, "Choose another folder.")


def write_fields(path: Path, solution: Solution, description: Description) -> None:
    """Every field of the solution: one CSV row, or one VTU cell, for each fluid cell."""
    check_output(path)
    with atomic_path(path) as partial:
        if path.suffix.lower() == ".csv":
            _write_csv(partial, _cell_columns(solution, description))
        else:
            from flamelens.figures.mesh import planar_mesh, save_vtu  # deferred: VTK is slow to import

            save_vtu(planar_mesh(solution), partial)


def write_points(path: Path, prediction: PointPrediction) -> None:
    """The file's own coordinates or mesh, with the predicted fields in place of its own."""
    check_output(path)
    source = prediction.source
    with atomic_path(path) as partial:
        if path.suffix.lower() == ".csv":
            coordinates = {with_unit(axis, c.unit): c.values for axis, c in source.coordinates.items()}
            _write_csv(partial, coordinates | dict(prediction.fields), digits=9)
        else:
            from flamelens.figures.mesh import save_vtu, users_mesh  # deferred: VTK is slow to import

            save_vtu(users_mesh(source, prediction.fields), partial)


def _cell_columns(solution: Solution, description: Description) -> dict[str, Floats]:
    grid, geometry = solution.grid, description.geometry
    x, y = np.meshgrid(grid.x, grid.y, indexing="ij")
    shown = {field.name: solution.fields[field.name] for field in description.fields}
    columns = {geometry.x.name: x, geometry.y.name: y} | shown | dict(solution.fields)
    return {name: values[grid.fluid] for name, values in columns.items()}


def _write_csv(path: Path, columns: Mapping[str, Floats], *, digits: int = 7) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, lineterminator="\n").writerow(map(as_spreadsheet_text, columns))
        np.savetxt(file, np.column_stack(list(columns.values())), fmt=f"%.{digits}g", delimiter=",")
