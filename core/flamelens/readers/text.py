"""A file as text, whether it is plain, compressed or a workbook."""

import csv
import gzip
import io
import lzma
import unicodedata
import zipfile
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import IO, Any

from flamelens.errors import FlamelensError
from flamelens.readers.limits import check_size, room_to_unpack

OPENERS: dict[str, Callable[..., IO[Any]]] = {".gz": gzip.open, ".xz": lzma.open}
WORKBOOKS = (".xlsx", ".xlsm")
_SHEET_ROWS, _SHEET_COLUMNS = 1_048_576, 1_000


def read_text(path: Path) -> str:
    check_size(path, path.stat().st_size)
    text = _sheet(path) if path.suffix.lower() in WORKBOOKS else _plain(path)
    # This turns no-break spaces, full-width digits and the like into their plain forms.
    return text if text.isascii() else unicodedata.normalize("NFKC", text).replace("\N{MINUS SIGN}", "-")


def _plain(path: Path) -> str:
    try:
        with OPENERS.get(path.suffix.lower(), open)(path, "rt", encoding="utf-8-sig") as file:
            text = file.read(room_to_unpack(path) + 1)
    except UnicodeDecodeError:
        raise FlamelensError(f"{path} is not UTF-8 text. Save it as CSV UTF-8, or as ASCII.") from None
    except (EOFError, gzip.BadGzipFile, lzma.LZMAError, zlib.error) as error:
        raise FlamelensError(f"{path} is damaged ({error}). Restore it from a copy.") from error
    check_size(path, len(text))
    return text


def _sheet(path: Path) -> str:
    """The first worksheet, as tab-separated values."""
    import openpyxl  # deferred: most tables are text

    text = io.StringIO()
    try:
        with zipfile.ZipFile(path) as archive:
            check_size(path, sum(member.file_size for member in archive.infolist()))
        with path.open("rb") as file:
            sheet = openpyxl.load_workbook(file, read_only=True, data_only=True).worksheets[0]
            sheet.reset_dimensions()  # many programs state them wrongly
            writer = csv.writer(text, delimiter="\t", lineterminator="\n")
            for _, row in zip(range(_SHEET_ROWS), sheet.iter_rows(values_only=True), strict=False):
                cells = [
                    "" if cell is None else " ".join(str(cell).splitlines()) for cell in row[:_SHEET_COLUMNS]
                ]
                writer.writerow(cells if any(cells) else [])
                check_size(path, text.tell())
    except FlamelensError:
        raise
    except Exception as error:  # openpyxl passes on whatever its ZIP and XML parsers raise
        raise FlamelensError(f"{path} is not a whole .xlsx workbook ({error}). Save it again.") from error
    return text.getvalue()
