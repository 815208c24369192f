"""`cases.csv`: a row for each simulation, with its file, fidelity and design."""

import re
from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath

import numpy as np

from flamelens.arrays import Floats
from flamelens.errors import FlamelensError
from flamelens.readers.files import read_table
from flamelens.readers.limits import MOST_CASES, MOST_PARAMETERS
from flamelens.readers.table import Table
from flamelens.readers.units import convert, split_header
from flamelens.study.cases import Fidelity, Split

_ROLES = {
    "file": "file",
    "filename": "file",
    "path": "file",
    "fidelity": "fidelity",
    "split": "split",
    "cost": "cost",
}
_COUNTERS = ("case", "run", "id", "index", "no", "number")
_LOW, _HIGH = ("low", "lf", "coarse", "lo"), ("high", "hf", "fine", "hi")
_FIDELITIES: dict[str, Fidelity] = dict.fromkeys(_LOW, "low") | dict.fromkeys(_HIGH, "high")  # type: ignore[assignment]
_SPLITS: dict[str, Split] = {
    "": "train",
    "train": "train",
    "training": "train",
    "test": "test",
    "testing": "test",
}


@dataclass(frozen=True)
class Row:
    """`place` names it in messages, and `file` is as typed. `cost` is in seconds."""

    place: str
    file: str
    path: Path
    fidelity: Fidelity
    split: Split
    cost: float | None
    design: dict[str, float]


@dataclass(frozen=True)
class Manifest:
    """`units` has an entry for each parameter. Rows with `problems` are left out of `rows`."""

    path: Path
    units: dict[str, str]
    rows: list[Row]
    problems: list[str]
    notes: list[str]


def read_manifest(
    path: Path, *, ignore: Collection[str] = (), rename: Mapping[str, str] | None = None
) -> Manifest:
    """`ignore` and the keys of `rename` are names of columns, in lower case."""
    if not path.is_file():
        raise FlamelensError(f"{path} is not a file. Name a table with a row for each simulation.")

    def named(header: str) -> str:
        name = split_header(header)[0]
        return (rename or {}).get(name.casefold(), name)

    table = read_table(
        path,
        lambda headers: _is_header([named(header) for header in headers]),
        otherwise="has no header with a column named file. Write: file,fidelity,<parameters>.",
        as_text=True,
    )
    if len(table) > MOST_CASES:
        raise FlamelensError(
            f"{path} lists {len(table):,} cases, and the limit is {MOST_CASES:,}. List fewer."
        )
    names = {index: named(header) for index, header in enumerate(table.headers)}
    names = {index: name for index, name in names.items() if name and name.casefold() not in ignore}
    name, count = Counter(_role(name) or name for name in names.values()).most_common(1)[0]
    if count > 1:
        raise FlamelensError(f"{path} has {count} columns for {name}. Keep one.")
    roles = {_role(name): index for index, name in names.items() if _role(name)}
    for index in names:  # a column of coarse and fine is the fidelity, whatever its name
        if {text.casefold() for text in table.texts(index)} <= _FIDELITIES.keys():
            roles.setdefault("fidelity", index)
    others = {name: index for index, name in names.items() if index not in roles.values()}
    parameters = {name: i for name, i in others.items() if any(table.texts(i)) and not table.is_prose(i)}
    rows, problems = _rows(table, roles, parameters)
    if not 1 <= len(parameters) <= MOST_PARAMETERS:
        problems.append(
            f"{path} has {len(parameters)} columns of design parameters, "
            f"and a study takes 1 to {MOST_PARAMETERS}. "
            "Give each a column of numbers, and leave out the rest with --ignore."
        )
    unused = [name for name in others if name not in parameters]
    notes = [f"Not taken as parameters, since they hold no numbers: {', '.join(unused)}."] if unused else []
    notes += ["There is no column of fidelities, so every case counts as high."] * ("fidelity" not in roles)
    for name, index in parameters.items():
        if name.casefold() in _COUNTERS and (np.diff(table.floats(index)) == 1).all():
            notes.append(
                f"{name} is taken as a design parameter. If it only numbers the rows, add --ignore {name}."
            )
    units = {name: split_header(table.headers[index])[1] for name, index in parameters.items()}
    return Manifest(path, units, rows, problems, notes)


def _role(name: str) -> str:
    return _ROLES.get(re.sub(r"[ _]", "", name.casefold()), "")


def _is_header(names: list[str]) -> bool:
    return "file" in map(_role, names) and sum(map(bool, names)) > 1


def _rows(
    table: Table, roles: Mapping[str, int], parameters: Mapping[str, int]
) -> tuple[list[Row], list[str]]:
    def words(role: str, default: str) -> list[str]:
        texts = table.texts(roles[role]) if role in roles else [default] * len(table)
        return [re.sub(r"[-_ ]*fi(delity)?$", "", text.casefold()) for text in texts]

    files, fidelities, splits = table.texts(roles["file"]), words("fidelity", "high"), words("split", "")
    values = {name: table.floats(index) for name, index in parameters.items()}
    costs = _seconds(table, roles["cost"]) if "cost" in roles else np.full(len(table), np.nan)
    stated = words("cost", "")
    rows: list[Row] = []
    problems: list[str] = []
    for row, file in enumerate(files):
        found = [
            table.not_a_number(row, parameters[name]) for name in values if not np.isfinite(values[name][row])
        ]
        for role, fault, remedy in (
            ("file", not file, "Name the case's file."),
            ("fidelity", fidelities[row] not in _FIDELITIES, "Write low or high."),
            ("split", splits[row] not in _SPLITS, "Write train or test."),
            ("cost", stated[row] and not 0 <= costs[row] < np.inf, "Write a time, or nothing."),
        ):
            if fault:
                found.append(table.problem(row, roles[role], remedy))
        problems += map(str, found)
        if not found:
            place, path = f"{table.path}, {table.place(row)}", _locate(table.path.parent, file)
            design = {name: float(column[row]) for name, column in values.items()}
            cost = float(costs[row]) if stated[row] else None
            rows.append(
                Row(place, file, path, _FIDELITIES[fidelities[row]], _SPLITS[splits[row]], cost, design)
            )
    return rows, problems


def _seconds(table: Table, column: int) -> Floats:
    header = table.headers[column]
    unit = re.sub(r"(cpu|core)[-_ .]*", "", split_header(header)[1].casefold())
    try:
        return convert(table.floats(column), unit or "s", "s")
    except FlamelensError as error:
        raise FlamelensError(
            f"{table.path}: {header} is no time. Give it a unit such as h, or leave it out with --ignore."
        ) from error


def _locate(folder: Path, typed: str) -> Path:
    """A full path from another machine is sought below the manifest, by its longest tail that is there."""
    path, windows = folder / typed.replace("\\", "/"), PureWindowsPath(typed)
    if windows.anchor and not path.exists():
        tails = (folder.joinpath(*windows.parts[start:]) for start in range(1, len(windows.parts)))
        return next((tail for tail in tails if tail.exists()), path)
    return path
