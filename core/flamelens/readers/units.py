"""Units in headers, and conversions between them."""

import re
from functools import cache
from typing import Any

import numpy as np

from flamelens.arrays import Floats
from flamelens.errors import FlamelensError

_COMMON = (
    "m mm cm um in ft K degC degF Pa kPa MPa bar atm psi s ms m/s cm/s mm/s 1/s kg/s g/s kg/m3 kg/m^3 deg"
)
_ALIASES = {"c": "degC", "°c": "degC", "f": "degF", "°f": "degF", "°": "deg", "-": "", "1": ""}
_SPELLINGS = {unit.casefold(): unit for unit in _COMMON.split()} | _ALIASES
_WITH_UNIT = re.compile(r"(.+?)(\s*)(?:\[([^\[\]]*)\]|\(([^()]*)\))")


def split_header(header: str) -> tuple[str, str]:
    """`T [K]` or `T (K)` as its name and unit. Brackets that touch a name may belong to it, as in CH2(S)."""
    header = " ".join(header.split())
    match = _WITH_UNIT.fullmatch(header)
    if match is None:
        return header, ""
    name, gap, square, round_ = match.groups()
    unit = (round_ if square is None else square).strip()
    if square is None:
        is_unit = gap or "/" in unit or (is_common(unit) and unit not in ("S", "C", "F", "1"))
    else:
        is_unit = gap or not unit.isdigit()
    return (name, spelled(unit)) if is_unit else (header, "")


def is_common(unit: str) -> bool:
    return unit.casefold() in _SPELLINGS


def spelled(unit: str) -> str:
    """Mends common units in a header that was typed in one case, such as `X [MM]` or `t [k]`."""
    one_case = unit in (unit.upper(), unit.lower())
    return _SPELLINGS.get(unit.casefold(), unit) if one_case else unit


def convert(values: Floats, unit: str, wanted: str) -> Floats:
    if unit == wanted:
        return values
    try:
        return np.asarray(_registry().Quantity(values, _for_pint(unit)).to(_for_pint(wanted)).magnitude)
    except Exception as error:  # Pint's parser lets through whatever its tokeniser raises
        raise FlamelensError(f"{unit or 'no unit'} cannot be converted to {wanted or 'no unit'}") from error


def without_round_off(converted: Floats) -> list[float]:
    """Designs are compared by equality, so 0.0072 m must give 7.2 mm and nothing next to it."""
    return [float(f"{value:.15g}") for value in converted]


def _for_pint(unit: str) -> str:
    """Powers as CFD codes write them: kg/m3, m s-1."""
    if re.search(r"\d\W*(\^|\*\*)", unit):
        raise ValueError("Pint would work out a power of a number, however large")
    return re.sub(r"(?<=[A-Za-z])(-?\d)\b", r"^\1", unit)


@cache
def _registry() -> Any:
    import pint  # deferred: it is slow to start, and most imports convert nothing

    return pint.UnitRegistry()
