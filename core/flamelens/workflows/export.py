"""Fields as files for other programs."""

from pathlib import Path

import numpy as np

from flamelens.errors import FlamelensError
from flamelens.files import atomic_path
from flamelens.study.description import Description
from flamelens.study.solution import Solution

SUFFIXES = (".csv", ".vtu")


def check_output(path: Path) -> None:
    """Refuses a path that `write_fields` could not write, so that no work is wasted on it."""
    if path.is_dir():
        raise FlamelensError(f"{path} is a folder. Name a {' or '.join(SUFFIXES)} file.")
    if path.suffix.lower() not in SUFFIXES:
        raise FlamelensError(f"Cannot write {path}. End its name with {' or '.join(SUFFIXES)}.")
    nearest = next(folder for folder in path.absolute().parents if folder.exists())
    if not nearest.is_dir():
        raise FlamelensError(f"Cannot write {path}: {nearest} is not a folder.")


def write_fields(path: Path, solution: Solution, description: Description) -> None:
    """Every field of the solution: one CSV row, or one VTU cell, for each fluid cell."""
    check_output(path)
    with atomic_path(path) as partial:
        if path.suffix.lower() == ".csv":
            _write_csv(partial, solution, description)
        else:
            from flamelens.figures.mesh import planar_mesh  # deferred: VTK is slow to import

            planar_mesh(solution).save(partial)


def _write_csv(path: Path, solution: Solution, description: Description) -> None:
    grid, geometry = solution.grid, description.geometry
    x, y = np.meshgrid(grid.x, grid.y, indexing="ij")
    shown = {field.name: solution.fields[field.name] for field in description.fields}
    columns = {geometry.x.name: x, geometry.y.name: y} | shown | dict(solution.fields)
    rows = np.column_stack([values[grid.fluid] for values in columns.values()])
    np.savetxt(path, rows, fmt="%.7g", delimiter=",", header=",".join(columns), comments="")
