"""What the names in CFD files mean: coordinates, vector components and bookkeeping."""

import re
from collections.abc import Sequence
from pathlib import Path

from flamelens.errors import FlamelensError
from flamelens.readers.source import COMPONENTS

_BOOKKEEPING = re.compile(
    r"|(cell|node|point|face)[ _]?(number|id|type)s?|vtk\w+|index|id|cell_?zones?|block name|time ?(step)?"
    r"|(points|coordinates)[_: ]magnitude|arc_length",
    re.IGNORECASE,
)
_SPELLED_OUT = re.compile(
    r"([xyzr])[-_ ]?(?:coord|coordinate|position|pos)|(?:points|coordinates?|coords?)[-_: ]?([xyzr])"
    r"|(axial|radial)[-_ ]coordinate|(radius)",
    re.IGNORECASE,
)
_NUMBERED_COMPONENT = re.compile(r"(.+?)(?::([012])|\[([012])\])|(points)_([012])", re.IGNORECASE)
_WORDS = {"axial": "x", "radial": "r", "radius": "r"}


def is_bookkeeping(name: str) -> bool:
    return bool(_BOOKKEEPING.fullmatch(name))


def component_name(name: str) -> str:
    """ParaView's `U:0` as `U_x`, which is what a mesh file's vector gives too."""
    match = _NUMBERED_COMPONENT.fullmatch(name)
    if match is None:
        return name
    stem, number = filter(None, match.groups())
    return f"{stem}_{COMPONENTS[int(number)]}"


def check_coordinates(chosen: Sequence[str]) -> None:
    if len(chosen) not in (0, 2, 3):
        raise FlamelensError("Name two or three coordinates, such as --coordinates X,Y.")


def choose_coordinates(path: Path, names: Sequence[str], chosen: Sequence[str]) -> dict[str, str]:
    """A file without the `chosen` columns may still name its coordinates in the usual way."""
    by_case = {name.casefold(): name for name in names} | {name: name for name in names}
    found = [by_case.get(name) or by_case.get(name.casefold()) for name in chosen]
    if not any(found) and (len(usual := _usual_coordinates(names)) > 1 or not chosen):
        return usual
    if None in found:
        raise FlamelensError(f"{path} has no column {chosen[found.index(None)]}. It has: {', '.join(names)}.")
    radial = _usual_coordinates([name for name in found if name]).get("r") == found[1]
    return {axis: name for axis, name in zip("xr" if radial else "xyz", found, strict=False) if name}


def _usual_coordinates(names: Sequence[str]) -> dict[str, str]:
    """The columns that are coordinates, by x, y, z or r."""
    found: dict[str, str] = {}
    for name in names:
        if match := _SPELLED_OUT.fullmatch(name):
            word = next(filter(None, match.groups())).lower()
            found.setdefault(_WORDS.get(word, word), name)
    if len(found) < 2:
        # Beside x and y, a capital Z is the mixture fraction. Beside X and Y, it is a coordinate.
        letters = [[name for name in names if name in tuple(case)] for case in ("xyzr", "XYZR")]
        chosen = next((group for group in letters if len(group) > 1), letters[1] + letters[0])
        found = {name.lower(): name for name in chosen} | found
    if "r" in found and "y" not in found:
        return {axis: found[axis] for axis in ("x" if "x" in found else "z", "r") if axis in found}
    return {axis: found[axis] for axis in COMPONENTS if axis in found}
