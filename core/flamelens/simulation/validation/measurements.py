"""Reading the outside data that the solver is compared with."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from flamelens.arrays import Floats
from flamelens.errors import FlamelensError

CENTRELINE = "centreline"
RADIAL_STATIONS = (15, 30, 45)


@dataclass(frozen=True)
class Traverse:
    """One field measured along one line. `x` and `r` are in jet diameters or step heights."""

    field: str
    station: str
    x: Floats
    r: Floats
    values: Floats


def read_flame_d(folder: Path) -> list[Traverse]:
    """Favre means from `Dfav.dat`, and velocities from `Dvel.dat` and `TUD_LDV_D.axial`."""
    scalars = read_rows(folder / "Dfav.dat", columns=7)
    velocities = read_rows(folder / "Dvel.dat", columns=4)
    axial_velocities = np.insert(read_rows(folder / "TUD_LDV_D.axial", columns=3), 1, 0.0, axis=1)
    # The scalars come as radial traverses only: their centreline is each one's point nearest the axis.
    traverses = [scalars[scalars[:, 0] == x] for x in np.unique(scalars[:, 0])]
    axial_scalars = np.array([rows[np.abs(rows[:, 1]).argmin()] for rows in traverses])

    stations = {CENTRELINE: (axial_scalars, axial_velocities)}
    for x in RADIAL_STATIONS:
        stations[f"x/d = {x}"] = (scalars[scalars[:, 0] == x], velocities[velocities[:, 0] == x])
    return [
        Traverse(field, station, rows[:, 0], np.abs(rows[:, 1]), values)
        for station, (scalar, velocity) in stations.items()
        for field, rows, values in (
            ("T", scalar, scalar[:, 4]),
            ("Y_O2", scalar, scalar[:, 6]),
            ("Z", scalar, scalar[:, 2]),
            ("u", velocity, velocity[:, 2]),
            ("u_RMS", velocity, np.sqrt(velocity[:, 3])),  # the files hold the axial variance
        )
    ]


def read_rows(path: Path, *, columns: int) -> Floats:
    """The first `columns` numbers of each row of a table. Comments and headers are passed over."""
    if not path.is_file():
        raise FlamelensError(
            f"{path} is missing. docs/validation.md lists the files that the data folder needs."
        )
    lines = [line.replace(",", " ") for line in path.read_text(errors="replace").splitlines()]
    numeric = [line for line in lines if line.lstrip().startswith(tuple("-.0123456789"))]
    if not numeric:
        raise FlamelensError(f"{path} holds no rows of numbers. Restore it from its source.")
    try:
        return np.loadtxt(numeric, usecols=range(columns), ndmin=2)
    except ValueError as error:
        raise FlamelensError(f"{path} needs {columns} numbers in every row ({error}).") from error
