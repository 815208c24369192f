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
LARGEST_TEXT = 1_000_000_000  # characters: about two million rows of 40 scalars
DELIMITERS = ";\t, "
# Swapped, so that a stray point is refused: beside decimal commas it may mark thousands.
SWAP_MARKS = str.maketrans(",.", ".,")
TO_PYTHON_NUMBER = str.maketrans({"D": "e", "d": "e", "\N{MINUS SIGN}": "-"})


@dataclass(frozen=True)
class Table:
    """`values` is (rows, headers), NaN where a cell is no number. `lines` are the rows' numbers and text."""

    path: Path
    headers: list[str]
    values: Floats
    lines: list[tuple[int, str]]
    delimiter: str
    decimal_comma: bool

    def numbers(self, column: int) -> Floats:
        finite = np.isfinite(self.values[:, column])
        if not finite.all():
            mark = "comma" if self.decimal_comma else "point"
            remedy = f"Write a finite number with a decimal {mark} and nothing else, or delete the row."
            raise self.problem(int(finite.argmin()), column, remedy)
        return self.values[:, column]

    def is_prose(self, column: int) -> bool:
        """Words and no numbers. A column that is empty throughout is rather data gone missing."""
        cells = (self._cell(row, column) for row in range(len(self.lines)))
        return not np.isfinite(self.values[:, column]).any() and any(
            cell.replace(" ", "").isalpha() and cell.lower() not in ("nan", "inf") for cell in cells
        )

    def problem(self, row: int, column: int, remedy: str) -> FlamelensError:
        cell = self._cell(row, column)
        return FlamelensError(
            f"{self.path}, line {self.lines[row][0]}: {self.headers[column]} is "
            f"{repr(cell[:40]) if cell else 'empty'}. {remedy}"
        )

    def _cell(self, row: int, column: int) -> str:
        return _cells(self.path, self.lines[row][1], self.delimiter)[column].strip()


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
    sample = "".join(lines[start : start + 50])
    decimal_comma = delimiter != "," and sample.count(",") > sample.count(".")
    values, kept = np.empty((len(lines) - start, named)), list[tuple[int, str]]()
    for number, line in enumerate(lines[start:], start + 1):
        cells = _cells(path, line.translate(SWAP_MARKS) if decimal_comma else line, delimiter)
        # A row may start with a spreadsheet's #DIV/0!, which is no comment.
        if not "".join(cells).strip() or (line.startswith("#") and len(cells) < named):
            continue
        if len(cells) < named or "".join(cells[named:]).strip():
            raise FlamelensError(
                f"{path}, line {number}: {len(cells)} values under {named} headers. "
                "Mend the row, or delete it if it is a note or the file was cut short."
            )
        try:
            values[len(kept)] = cells[:named]
        except ValueError:
            values[len(kept)] = [_number(cell) for cell in cells[:named]]
        kept.append((number, line))
    if not kept:
        raise FlamelensError(f"{path} has a header and no rows. Export the flame again.")
    return Table(path, headers[:named], values[: len(kept)], kept, delimiter, decimal_comma)


def _number(cell: str) -> float:
    try:
        return float(cell.translate(TO_PYTHON_NUMBER))
    except ValueError:
        return np.nan
