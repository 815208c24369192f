"""A text table as named columns, however a solver or a spreadsheet has saved it."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd

from flamelens.arrays import Floats
from flamelens.errors import FlamelensError
from flamelens.readers.limits import check_cells
from flamelens.readers.units import is_common, split_header
from flamelens.study.headers import with_unit

IsHeader = Callable[[list[str]], bool]

_DELIMITERS = ";\t,|"
_HEADER_WITHIN = 200  # lines
_SWAP_MARKS = str.maketrans(",.", ".,")
# A spreadsheet's #DIV/0! or #N/A at the start of a row is a bad value, and no comment.
_COMMENT = re.compile(r"^ *#(?![A-Z/0]+[!?]|N/A).*", re.MULTILINE)
_SPACED_CELL = re.compile(r'"([^"]*)"|([^\s"]+(?: +(?:\[[^\]]*\]|\([^)]*\)))?)')
# Fortran writes 1.5D-3, and drops the letter from an exponent of three digits: 1.5-103.
_FORTRAN_EXPONENT = re.compile(r"(?<=[\d.])(?:[dD](?=[+-]?\d)|(?=[+-]\d{3}$))")
_NUMBER_WITH_UNIT = re.compile(r"[+-]?\d[\d.,]* ?[A-Za-z%°][\w/^°]{0,7}$")
_GROUPED_DIGITS = re.compile(r"[+-]?\d{1,3}(?:[ ,.']\d{3})+(?:[.,]\d+)?$")
_DECIMAL = {mark: re.compile(rf"[+-]?\d*\{mark}\d+(?:[eEdD]?[+-]?\d+)?") for mark in ",."}


@dataclass(frozen=True)
class Table:
    """`cells` has a column for each header, and is indexed by the rows' line numbers in the file."""

    path: Path
    headers: list[str]
    cells: pd.DataFrame
    decimal_comma: bool = False
    counted: str = "line"

    def __len__(self) -> int:
        return len(self.cells)

    def place(self, row: int) -> str:
        return f"{self.counted} {self.cells.index[row]}"

    def texts(self, column: int) -> list[str]:
        return ["" if pd.isna(cell) else str(cell).strip() for cell in self.cells[column]]

    def floats(self, column: int) -> Floats:
        """NaN where a cell is no number."""
        if self.cells[column].dtype.kind in "fiu":
            return self.cells[column].to_numpy(float)
        cells = self.texts(column)
        if self.decimal_comma:
            # Swapped, so that a stray point is refused: beside decimal commas it may mark thousands.
            cells = [cell.translate(_SWAP_MARKS) for cell in cells]
        return parse_numbers(cells)

    def numbers(self, column: int) -> Floats:
        values = self.floats(column)
        if not np.isfinite(values).all():
            raise self.not_a_number(int(np.isfinite(values).argmin()), column)
        return values

    def is_prose(self, column: int) -> bool:
        """Words and no numbers, as in remarks. An empty or all-NaN column is data gone missing."""
        if self.cells[column].dtype.kind in "fiu":
            return False
        cells = [cell for cell in self.texts(column) if cell]
        return bool(cells) and not any(map(_is_meant_as_number, cells))

    def not_a_number(self, row: int, column: int) -> FlamelensError:
        mark = "comma" if self.decimal_comma else "point"
        remedy = f"Write a finite number with a decimal {mark} and nothing else, or delete the row."
        return self.problem(row, column, remedy)

    def problem(self, row: int, column: int, remedy: str) -> FlamelensError:
        cell = self.cells[column].iloc[row]
        shown = "empty" if pd.isna(cell) else repr(str(cell).strip()[:40].removesuffix(".0"))
        return FlamelensError(f"{self.path}, {self.place(row)}: {self.headers[column]} is {shown}. {remedy}")


def parse_table(
    path: Path, text: str, is_header: IsHeader | None = None, *, as_text: bool = False
) -> Table | None:
    """The table under the first line that `is_header` accepts, or None if there is no such line.

    By default that is the first line of names above numbers. `as_text` keeps cells such as 007 as typed.
    """
    check_cells(path, text.count("\n"))
    lines = text.split("\n", _HEADER_WITHIN)[:_HEADER_WITHIN]
    # Spaces come last, since they would also part a title into what looks like names.
    for delimiters in (_DELIMITERS, " "):
        for (start, line), delimiter in product(enumerate(lines), delimiters):
            headers = _cells(line.strip(" ").lstrip("#%").lstrip(" "), delimiter)
            if len(headers) < 2:
                continue
            if units := _units_below(headers, _cells("".join(lines[start + 1 : start + 2]), delimiter)):
                headers = list(map(_completed, headers, units))
            first = start + 1 + bool(units)
            rows = filter(
                any, (_cells(each, delimiter) for each in lines[first:] if not _COMMENT.match(each))
            )
            if is_header(headers) if is_header else _heads(headers, next(rows, [])):
                sample = [cell for each in lines[first:] for cell in _cells(each, delimiter)]
                # Blank lines stand in for the header, so that rows keep their line numbers.
                body = "\n" * first + text[sum(map(len, lines[:first])) + first :]
                return _body(path, headers, body, delimiter, _has_decimal_commas(sample), as_text=as_text)
    return None


def parse_numbers(cells: Sequence[str]) -> Floats:
    """NaN where a cell is no number."""
    try:
        return np.array(cells, dtype=float)
    except ValueError:
        return np.array([np.nan if (value := _number(cell)) is None else value for cell in cells])


def is_number(cell: str) -> bool:
    return _number(cell.replace(",", ".")) is not None


def _is_meant_as_number(cell: str) -> bool:
    """Also `300 K` and `1 234,5`: those are refused, where words would be passed over."""
    return is_number(cell) or bool(_NUMBER_WITH_UNIT.match(cell) or _GROUPED_DIGITS.match(cell))


def _number(cell: str) -> float | None:
    try:
        return float(_FORTRAN_EXPONENT.sub("e", cell))
    except ValueError:
        return None


def _cells(line: str, delimiter: str) -> list[str]:
    if delimiter == " ":
        return [quoted or bare for quoted, bare in _SPACED_CELL.findall(line)]
    try:
        return [
            cell.strip() for cell in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
        ]
    except csv.Error:
        return []


def _units_below(headers: list[str], cells: list[str]) -> list[str]:
    """The cells as units, if they are a row of units and nothing else."""
    units = [cell.strip("[]()") for cell in cells]
    looks_right = (
        not unit or unit != cell or is_common(unit) for unit, cell in zip(units, cells, strict=True)
    )
    names_above = len(cells) == len(headers) and sum(map(bool, headers)) > 1
    return units if names_above and any(units) and all(looks_right) and not any(map(is_number, units)) else []


def _completed(header: str, unit: str) -> str:
    """A unit in the header itself stands."""
    return header if split_header(header)[1] else with_unit(header, unit)


def _heads(headers: list[str], row: list[str]) -> bool:
    names, values = [cell for cell in headers if cell], [cell for cell in row if cell]
    numeric = sum(map(is_number, values))
    return len(names) > 1 and not any(map(is_number, names)) and numeric > 1 and 2 * numeric >= len(names)


def _has_decimal_commas(cells: Iterable[str]) -> bool:
    return (
        sum(bool(_DECIMAL[","].fullmatch(cell)) - bool(_DECIMAL["."].fullmatch(cell)) for cell in cells) > 0
    )


def _body(path: Path, headers: list[str], body: str, delimiter: str, comma: bool, *, as_text: bool) -> Table:
    named = max(index for index, header in enumerate(headers) if header) + 1
    if "#" in body:
        body = _COMMENT.sub("", body)
    try:
        cells = pd.read_csv(
            io.BytesIO(body.encode()),
            sep=r"\s+" if delimiter == " " else delimiter,
            names=range(len(headers) + 1),  # rows may end with a delimiter
            index_col=False,
            dtype=str if as_text else None,
            decimal="," if comma else ".",
            skip_blank_lines=False,
            skipinitialspace=True,
            keep_default_na=False,
            na_values=[""],
            low_memory=False,
        )
    except pd.errors.ParserError as error:
        line = re.search(r"fields in line (\d+)", str(error))
        unclosed = FlamelensError(f"{path} has a quotation mark that is never closed. Mend it.")
        raise (_overfull(path, int(line[1]), named) if line else unclosed) from error
    cells.index += 1
    cells = cells.dropna(how="all")
    if cells.empty:
        raise FlamelensError(f"{path} has a header and no rows. Export it again.")
    if (extra := cells.iloc[:, named:].notna().any(axis=1)).any():
        raise _overfull(path, int(extra.idxmax()), named)
    return Table(path, headers[:named], cells.iloc[:, :named], comma)


def _overfull(path: Path, line: int, named: int) -> FlamelensError:
    return FlamelensError(
        f"{path}, line {line}: more values than the {named} headers. Mend the row, "
        "or delete it if it is a note. "
        "With decimal commas, part the columns by semicolons."
    )
