"""Any supported file as a `Source`."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from flamelens.errors import FlamelensError
from flamelens.readers.containers import HDF5, YAML, read_container
from flamelens.readers.names import check_coordinates, choose_coordinates, component_name, is_bookkeeping
from flamelens.readers.source import Column, Source
from flamelens.readers.table import IsHeader, Table, parse_table
from flamelens.readers.tecplot import Zone, is_tecplot, parse_tecplot
from flamelens.readers.text import OPENERS, WORKBOOKS, read_text
from flamelens.readers.units import split_header

TABLES = ("", ".csv", ".tsv", ".txt", ".dat", ".tec", ".raw", ".xy", ".asc", ".out", *WORKBOOKS, *OPENERS)
_SAMPLED_ROWS = re.compile(r"#.*\b(?:FACE|POINT)_DATA +(\d+)")


def read_source(path: Path, coordinates: Sequence[str] = ()) -> Source:
    """`coordinates` names a table's columns of position, where their own names do not say so."""
    check_coordinates(coordinates)
    if not path.exists():
        raise FlamelensError(f"{path} does not exist.")
    if path.suffix.lower() in (*YAML, *HDF5) and (flames := read_container(path)):
        return table_source(next(iter(flames.values())), coordinates)
    if not is_table(path):
        from flamelens.readers.meshes import mesh_source, read_mesh  # deferred: VTK is slow to import

        return mesh_source(path, read_mesh(path))
    text = read_text(path)
    if not is_tecplot(text):
        return table_source(_delimited(path, text), coordinates)
    headers, zones = parse_tecplot(path, text)
    if all(_is_list(zone) for zone in zones):
        return table_source(_zones_table(path, headers, zones), coordinates)
    from flamelens.readers.meshes import tecplot_source

    return tecplot_source(path, headers, zones, coordinates)


def is_table(path: Path) -> bool:
    """Fluent's exports have no suffix, so the dot in a name such as `run_2.5` starts none."""
    suffix = path.suffix.lower()
    return not path.is_dir() and (suffix in TABLES or not suffix[1:2].isalpha())


def read_table(path: Path, is_header: IsHeader, *, otherwise: str, as_text: bool = False) -> Table:
    """Delimited text, a workbook or Tecplot's rows. `otherwise` is the complaint if no line is a header."""
    text = read_text(path)
    if is_tecplot(text):
        headers, zones = parse_tecplot(path, text)
        if is_header(headers) and all(map(_is_list, zones)):
            return _zones_table(path, headers, zones)
    elif (table := parse_table(path, text, is_header, as_text=as_text)) is not None:
        return table
    raise _no_header(path, otherwise)


def table_source(table: Table, coordinates: Sequence[str] = ()) -> Source:
    indices: dict[str, int] = {}
    units = {}
    for index, header in enumerate(table.headers):
        stem, unit = split_header(header)
        name = component_name(stem)
        if is_bookkeeping(name) or table.is_prose(index):
            continue
        # Fluent repeats the coordinates if they are also picked as quantities.
        if name in indices and not np.array_equal(table.floats(index), table.floats(indices[name])):
            raise FlamelensError(f"{table.path} has two different columns named {name}. Keep one.")
        indices[name], units[name] = index, unit
    if not indices:
        raise FlamelensError(f"{table.path} has no columns of numbers. Export it again.")
    axes = choose_coordinates(table.path, list(indices), coordinates)
    columns = {name: Column(units[name], table.floats(index)) for name, index in indices.items()}
    return Source(
        table.path,
        {axis: columns[name] for axis, name in axes.items()},
        {name: column for name, column in columns.items() if name not in (*axes.values(), *axes)},
        table.place,
        lambda name, row: str(table.not_a_number(row, indices[axes.get(name, name)])),
    )


def _delimited(path: Path, text: str) -> Table:
    table = parse_table(path, text)
    if table is None:
        raise _no_header(path, "has no line of names above rows of numbers. Add a header, such as x,y,T.")
    if (stated := _SAMPLED_ROWS.match(text)) and int(stated[1]) != len(table):
        raise FlamelensError(
            f"{path} has {len(table)} of its {stated[1]} rows. It is cut short: export it again."
        )
    return table


def _no_header(path: Path, complaint: str) -> FlamelensError:
    sheets = " Only a workbook's first sheet is read." if path.suffix.lower() in WORKBOOKS else ""
    return FlamelensError(f"{path} {complaint}{sheets}")


def _is_list(zone: Zone) -> bool:
    return not zone.element and not zone.cell_centred and zone.shape[1:] == (1, 1)


def _zones_table(path: Path, headers: list[str], zones: Sequence[Zone]) -> Table:
    """Tecplot's rows may run over several lines, so they are numbered from the first one."""
    rows = np.concatenate([np.column_stack(zone.values) for zone in zones])
    return Table(path, headers, pd.DataFrame(rows, index=range(1, len(rows) + 1)), counted="data row")
