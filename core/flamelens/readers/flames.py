"""Flame files as temperature and species: Cantera's CSV, YAML and HDF5, Tecplot and plain tables."""

import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from flamelens.arrays import Floats
from flamelens.errors import FlamelensError
from flamelens.readers.containers import HDF5, YAML, read_container
from flamelens.readers.files import read_table
from flamelens.readers.flames_basis import basis_from_density
from flamelens.readers.table import Table
from flamelens.readers.text import OPENERS
from flamelens.study.flame import TEMPERATURE, Basis, Flame

SUFFIXES = (".csv", ".tsv", ".dat", ".tec", ".txt", ".xlsx", *YAML, *HDF5)
ROLES = {
    "temperature": "t temp temperature",
    "position": "grid z x distance position",
    "velocity": "velocity u",
    "density": "d rho density",
    "other": "v spread_rate spreadrate lambda p pressure e efield uo hrr heat_release_rate time phi index",
}
ROLE_OF = {name: role for role, names in ROLES.items() for name in names.split()}
# (factor, offset) that bring a unit to SI. Headers with no unit are SI already.
UNITS = {
    "temperature": {"k": (1.0, 0.0), "c": (1.0, 273.15), "°c": (1.0, 273.15), "degc": (1.0, 273.15)},
    "position": {"m": (1.0, 0.0), "cm": (1e-2, 0.0), "mm": (1e-3, 0.0)},
    "velocity": {"m/s": (1.0, 0.0), "cm/s": (1e-2, 0.0), "mm/s": (1e-3, 0.0)},
    "species": {"-": (1.0, 0.0), "1": (1.0, 0.0), "%": (1e-2, 0.0), "ppm": (1e-6, 0.0)},
}
WITH_UNIT = re.compile(r"(.*?)(\s*)[(\[]([^()\[\]]*)[)\]]")
FRACTION = re.compile(
    r"([XY])(?:[_ -](.+)|\((.+)\))|(mass|mole)[_ ]fraction[_ ](?:of[_ ])?(.+)", re.IGNORECASE
)
RATIO_IN_NAME = re.compile(r"phi[_=-]?(\d+\.\d+)", re.IGNORECASE)


@dataclass(frozen=True)
class _Column:
    index: int
    role: str
    name: str
    unit: str
    basis: Basis | None = None


def read_flames(folder: Path) -> list[Flame]:
    """Every flame file in `folder` (or that one file), by equivalence ratio where names give it."""
    if not folder.exists():
        raise FlamelensError(f"{folder} does not exist. Give a folder of flame files.")
    flames, problems = [], []
    for path in sorted(filter(_is_flame_file, [folder] if folder.is_file() else folder.iterdir())):
        try:
            flames += _flames_in(path)
        except FlamelensError as error:
            problems.append(str(error))
    if problems:
        raise FlamelensError("\n".join(problems))
    if not flames:
        raise FlamelensError(
            f"{folder} holds no flames ({', '.join(SUFFIXES)}). Save each flame as CSV, "
            "or solve some with `flamelens flames`."
        )
    return sorted(flames, key=lambda flame: flame.equivalence_ratio or 0.0)


def _is_flame_file(path: Path) -> bool:
    plain = path.with_suffix("") if path.suffix.lower() in OPENERS else path
    hidden = path.name.lower().startswith((".", "~$", "readme"))
    return path.is_file() and not hidden and plain.suffix.lower() in SUFFIXES


def _flames_in(path: Path) -> list[Flame]:
    """A YAML file may hold several flames, or none: a mechanism often lies beside them."""
    if path.suffix.lower() in (*YAML, *HDF5):
        return [_flame(table, f"{path}, {name}") for name, table in read_container(path).items()]
    return [read_flame(path)]


def read_flame(path: Path) -> Flame:
    """From a table."""
    complaint = "has no header with a temperature and species. Name the columns T, Y_O2, ..."
    return _flame(read_table(path, _is_header, otherwise=complaint), str(path))


def _flame(table: Table, label: str) -> Flame:
    """A name such as `phi_1.2.csv` gives the equivalence ratio. It labels plots, and no fit needs it."""
    path = table.path
    columns = [_column(index, header) for index, header in enumerate(table.headers)]
    remarks = [c for c in columns if c.role == "species" and not c.basis and table.is_prose(c.index)]
    species = _species(path, [column for column in columns if column not in remarks])
    temperature = _values(table, _temperature(path, columns), 150.0, 6000.0, "Give temperatures in kelvin.")
    remedy = "Give fractions from 0 to 1. If this is no species, delete it or write the species as Y_name."
    fractions = np.column_stack([_values(table, column, -0.01, 1.01, remedy) for column in species])
    names = [column.name for column in species]

    def optional(role: str) -> Floats | None:
        return next((_values(table, column) for column in columns if column.role == role), None)

    basis = species[0].basis
    if basis is None and (density := optional("density")) is not None:
        basis = basis_from_density(names, fractions, temperature, density)
    ratio = RATIO_IN_NAME.search(label.removeprefix(str(path.parent)))
    return Flame(
        label=label,
        names=(TEMPERATURE, *names),
        states=np.column_stack([temperature, fractions]),
        basis=basis,
        position=optional("position"),
        velocity=optional("velocity"),
        equivalence_ratio=float(ratio[1]) if ratio else None,
    )


def _is_header(cells: list[str]) -> bool:
    columns = [_column(index, cell) for index, cell in enumerate(cells)]
    # A title may mention a temperature too, but it names no gas that every flame holds.
    gases = any(column.basis or column.name.upper() in ("O2", "N2", "H2O", "CO2") for column in columns)
    return gases and any(column.role == "temperature" for column in columns)


def _column(index: int, header: str) -> _Column:
    name, unit = header, ""
    if match := WITH_UNIT.fullmatch(header):
        stem, gap, inside = match[1], match[2], match[3].strip().lower()
        # Round brackets that touch a name may be part of it, as in CH2(S), Y(O2) and X(O2).
        is_unit = inside in UNITS["position"] if stem.upper() == "X" else stem.lower() in ROLE_OF
        if gap or header.endswith("]") or is_unit:
            name, unit = stem, inside
    if fraction := FRACTION.fullmatch(name):
        basis: Basis = "mass" if (fraction[1] or fraction[4]).lower() in ("y", "mass") else "mole"
        return _Column(index, "species", fraction[2] or fraction[3] or fraction[5], unit, basis)
    role = ROLE_OF.get(name.lower().replace(" ", "_"), "species") if name else "other"
    return _Column(index, role, name, unit)


def _species(path: Path, columns: list[_Column]) -> list[_Column]:
    """Mass fractions if any are marked, else marked mole fractions, else every column with no other role."""
    candidates = [column for column in columns if column.role == "species"]
    by_basis = [
        [column for column in candidates if column.basis == basis] for basis in ("mass", "mole", None)
    ]
    mass, mole, _ = ({column.name.casefold() for column in group} for group in by_basis)
    if mass and mole - mass:
        raise FlamelensError(
            f"{path} mixes mass fractions with the mole fraction of {min(mole - mass).upper()}. "
            "Save every species on one basis."
        )
    species = next((group for group in by_basis if group), None)
    if species is None:
        raise FlamelensError(f"{path} has no numbers under its species. Export the flame again.")
    name, count = Counter(column.name.casefold() for column in species).most_common(1)[0]
    if count > 1:
        raise FlamelensError(f"{path} has {count} columns for {name.upper()}. Keep one.")
    return species


def _temperature(path: Path, columns: list[_Column]) -> _Column:
    found = [column for column in columns if column.role == "temperature"]
    if len(found) > 1:
        found = [column for column in found if column.name != "t"]  # beside T, that is time
    if len(found) != 1:
        raise FlamelensError(f"{path} has several temperature columns. Keep one.")
    return found[0]


def _values(
    table: Table, column: _Column, low: float = -np.inf, high: float = np.inf, remedy: str = ""
) -> Floats:
    values, units = table.numbers(column.index), UNITS.get(column.role)
    if units and column.unit:
        if column.unit not in units:
            raise FlamelensError(
                f"{table.path}: the unit of {table.headers[column.index]} is none of {', '.join(units)}. "
                "Convert the column, or delete it."
            )
        factor, offset = units[column.unit]
        values = factor * values + offset
    outside = (values < low) | (values > high)
    if outside.any():
        raise table.problem(int(outside.argmax()), column.index, remedy)
    return values
