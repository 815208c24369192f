"""Tecplot's ASCII files, as zones of named values.

VTK has a reader for them, but it fills a truncated file with zeros and keeps only single precision.
"""

import math
import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from flamelens.arrays import Floats, Ints
from flamelens.errors import FlamelensError
from flamelens.readers.limits import check_cells
from flamelens.readers.table import parse_numbers

CORNERS = {"TRIANGLE": 3, "QUADRILATERAL": 4, "TETRAHEDRON": 4, "BRICK": 8, "LINESEG": 2}
_FLAGS = re.IGNORECASE | re.MULTILINE
_VARIABLES = re.compile(r"^[ \t]*VARIABLES\s*=", _FLAGS)
_ZONE = re.compile(r"^[ \t]*ZONE\b", _FLAGS)
_REMARK = re.compile(r"^[ \t]*(?:#|DATASETAUXDATA|VARAUXDATA|AUXDATA|TEXT\b|FILETYPE).*", _FLAGS)
_SETTING = re.compile(r'[\s,]*([A-Za-z]\w*)\s*=\s*("[^"]*"|\([^)]*\)|[^\s,]+)')
_CELL_CENTRED = re.compile(r"\[([\d,\s-]+)\]\s*=\s*CELLCENTERED")


@dataclass(frozen=True)
class Zone:
    """An ordered zone has a `shape`; one of finite elements has an `element` type and their `corners`."""

    values: list[Floats]
    cell_centred: frozenset[int]
    shape: tuple[int, ...]
    element: str = ""
    corners: Ints | None = None


def is_tecplot(text: str) -> bool:
    return bool(_VARIABLES.search(text, 0, 20_000))


def parse_tecplot(path: Path, text: str) -> tuple[list[str], list[Zone]]:
    """The variables' headers, and the zones."""
    head, *zones = _ZONE.split(_VARIABLES.split(_REMARK.sub("", text), maxsplit=1)[1])
    if not zones:  # one zone of rows may go without its record
        head, _, rows = head.partition("\n")
        zones = [rows]
    headers = [quoted or bare for quoted, bare in re.findall(r'"([^"]*)"|([^\s,"]+)', head)]
    if not headers:
        raise FlamelensError(f"{path} names no variables. Export it again.")
    try:
        return headers, [_zone(path, number, zone, len(headers)) for number, zone in enumerate(zones, 1)]
    except (ValueError, KeyError) as error:
        raise FlamelensError(
            f"{path} has a ZONE record that cannot be read ({error}). Export it again."
        ) from error


def _zone(path: Path, number: int, text: str, variables: int) -> Zone:
    settings, start = {}, 0
    while match := _SETTING.match(text, start):
        settings[match[1].upper()], start = match[2].upper(), match.end()
    kind = settings.get("ET") or settings.get("ZONETYPE", "ORDERED")
    element = "" if kind == "ORDERED" else kind.removeprefix("FE")
    if (element and element not in CORNERS) or any("SHARE" in key or "PASSIVE" in key for key in settings):
        raise FlamelensError(
            f"{path}, zone {number}, has polygons, or shared or passive variables. Export it as VTU."
        )
    numbers = parse_numbers(text[start:].replace(",", " ").split())
    if element:
        shape: tuple[int, ...] = (int(settings.get("N") or settings["NODES"]),)
        cells = int(settings.get("E") or settings["ELEMENTS"])
    else:
        sizes = (int(settings.get(key, 1)) for key in "JK")
        shape = (int(settings.get("I", math.ceil(len(numbers) / variables))), *sizes)
        cells = math.prod(max(size - 1, 1) for size in shape)
    check_cells(path, max(math.prod(shape), cells))
    centred = _cell_centred(settings.get("VARLOCATION", ""), variables)
    counts = [cells if index in centred else math.prod(shape) for index in range(variables)]
    expected = sum(counts) + cells * CORNERS.get(element, 0)
    if len(numbers) != expected or min(*shape, cells) < 1:
        raise FlamelensError(
            f"{path}, zone {number}, has {len(numbers):,} values where its record calls for {expected:,}. "
            "It may be cut short, or have decimal commas: export it again."
        )
    *values, rest = np.split(numbers, np.cumsum(counts))
    packing = settings.get("DATAPACKING") or settings.get("F") or settings.get("FORMAT", "POINT")
    if "POINT" in packing and not centred:
        values = list(numbers[: sum(counts)].reshape(-1, variables).T)
    if not element:
        return Zone(values, centred, shape)
    if not ((rest >= 1) & (rest <= shape[0])).all():
        raise FlamelensError(f"{path}, zone {number}, has an element with no such node. Export it again.")
    return Zone(values, centred, shape, element, rest.astype(int).reshape(cells, -1) - 1)


def _cell_centred(locations: str, variables: int) -> frozenset[int]:
    spans = [span.split("-") for listed in _CELL_CENTRED.findall(locations) for span in listed.split(",")]
    return frozenset(i for i in range(variables) if any(int(s[0]) <= i + 1 <= int(s[-1]) for s in spans))
