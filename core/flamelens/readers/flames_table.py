"""A flame's text file as named columns of numbers, however a spreadsheet has saved it."""

import csv
import gzip
import lzma
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import numpy as np

from flamelens.arrays import Floats
from flamelens.errors import FlamelensError

OPENERS: dict[str, Callable[..., IO[Any]]] = {".gz": gzip.open, ".xz": lzma.open}
LARGEST_TEXT = 500_000_000  # characters: about a million rows of 40 scalars
DELIMITERS = ";\t, "
TO_PYTHON_NUMBER = str.maketrans({"D": "e", "d": "e", "\N{MINUS SIGN}": "-"})


@dataclass(frozen=True)
class Table:
    """`rows` hold one text cell for each header; `lines` are their line numbers in the file."""

    path: Path
    headers: list[str]
    rows: list[list[str]]
    lines: list[int]
    decimal_comma: bool

    def numbers(self, column: int) -> Floats:
        cells = [row[column] for row in self.rows]
        if self.decimal_comma:
            # Swapped, so that a stray point is refused: beside decimal commas it may mark thousands.
            cells = [cell.translate(str.maketrans(",.", ".,")) for cell in cells]
        try:
            values = np.array(cells, dtype=float)
        except ValueError:
            values = np.array([_number(cell) for cell in cells])
        if not np.isfinite(values).all():
            mark = "comma" if self.decimal_comma else "point"
            remedy = f"Write a finite number with a decimal {mark} and nothing else, or delete the row."
            raise self.problem(int(np.isfinite(values).argmin()), column, remedy)
        return values

    def has_numbers(self, column: int) -> bool:
        return any(np.isfinite(_number(row[column].replace(",", "."))) for row in self.rows)

    def problem(self, row: int, column: int, remedy: str) -> FlamelensError:
        cell = self.rows[row][column].strip()
        return FlamelensError(
            f"{self.path}, line {self.lines[row]}: {self.headers[column]} is "
            f"{repr(cell[:40]) if cell else 'empty'}. {remedy}"
        )


def read_table(path: Path, is_header: Callable[[list[str]], bool]) -> Table | None:
    """The table under the first line that `is_header` accepts, or None if there is no such line."""
    lines = _text(path).splitlines()
    for start, line in enumerate(lines[:100]):
        for delimiter in DELIMITERS:
            headers = [cell.strip() for cell in _cells(path, line.lstrip("#"), delimiter)]
            if is_header(headers):
                return _body(path, headers, lines, start + 1, delimiter)
    return None


def _text(path: Path) -> str:
    try:
        with OPENERS.get(path.suffix.lower(), open)(path, "rt", encoding="utf-8-sig") as file:
            text = file.read(LARGEST_TEXT + 1)
    except UnicodeDecodeError:
        raise FlamelensError(f"{path} is not UTF-8 text. Save it as CSV UTF-8.") from None
    except (EOFError, gzip.BadGzipFile, lzma.LZMAError) as error:
        raise FlamelensError(f"{path} is damaged ({error}). Restore it from a copy.") from error
    if len(text) > LARGEST_TEXT:
        raise FlamelensError(f"{path} holds over {LARGEST_TEXT // 10**6} MB of text. Thin out its rows.")
    return unicodedata.normalize("NFKC", text)


def _cells(path: Path, line: str, delimiter: str) -> list[str]:
    try:
        return next(csv.reader([line.strip(" ")], delimiter=delimiter, skipinitialspace=True), [])
    except csv.Error as error:
        raise FlamelensError(f"{path} is not a table ({error}). Save it as CSV.") from error


def _body(path: Path, headers: list[str], lines: list[str], start: int, delimiter: str) -> Table:
    named = len(headers) - next(index for index, header in enumerate(reversed(headers)) if header)
    rows, numbers = [], []
    for number, line in enumerate(lines[start:], start + 1):
        cells = _cells(path, line, delimiter)
        # A row may start with a spreadsheet's #DIV/0!, which is no comment.
        if not "".join(cells).strip() or (line.startswith("#") and len(cells) < named):
            continue
        if len(cells) < named or "".join(cells[named:]).strip():
            raise FlamelensError(
                f"{path}, line {number}: {len(cells)} values under {named} headers. "
                "Mend the row, or delete it if it is a note or the file was cut short."
            )
        rows.append(cells[:named])
        numbers.append(number)
    if not rows:
        raise FlamelensError(f"{path} has a header and no rows. Export the flame again.")
    cells_with = {mark: sum(mark in cell for row in rows[:50] for cell in row) for mark in ",."}
    return Table(path, headers[:named], rows, numbers, decimal_comma=cells_with[","] > cells_with["."])


def _number(cell: str) -> float:
    try:
        return float(cell.translate(TO_PYTHON_NUMBER))
    except ValueError:
        return np.nan
