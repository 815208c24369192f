"""What a user may say about their files. A study remembers it for the cases that come later."""

from dataclasses import dataclass, field, fields, replace
from pathlib import Path

import msgspec

from flamelens.errors import FlamelensError
from flamelens.readers.names import check_coordinates

OPTIONS_FILE = "import.json"
GEOMETRIES = ("auto", "planar", "axisymmetric", "injector")
ENDLESS = 1e300  # JSON has no infinity
Box = tuple[float, float, float, float]


@dataclass(frozen=True)
class ImportOptions:
    """Names of columns match in any case. `fields`, `ignore` and `units` use the names after `rename`.

    `units` are for columns whose header has none; that of `x` holds for all coordinates. `regions` are
    (x from, x to, y from, y to) in the study's unit. `walls` place an injector's, by number or parameter.
    """

    title: str = ""
    geometry: str = "auto"
    slice: str = ""
    coordinates: tuple[str, ...] = ()
    fields: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    rename: dict[str, str] = field(default_factory=dict)
    units: dict[str, str] = field(default_factory=dict)
    regions: dict[str, Box] = field(default_factory=dict)
    walls: dict[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.geometry not in GEOMETRIES:
            raise FlamelensError(f"Unknown geometry {self.geometry!r}. Choose from {', '.join(GEOMETRIES)}.")
        check_coordinates(self.coordinates)
        for name, (left, right, bottom, top) in self.regions.items():
            if not (name and -ENDLESS <= left < right <= ENDLESS and -ENDLESS <= bottom < top <= ENDLESS):
                raise FlamelensError(f"Region {name!r} needs a name, and each range from low to high.")

    def after(self, folder: Path) -> "ImportOptions":
        """These options, completed by those that the study there was imported with."""
        if not (folder / OPTIONS_FILE).is_file():
            return self
        try:
            earlier = msgspec.json.decode((folder / OPTIONS_FILE).read_bytes(), type=ImportOptions)
        except msgspec.DecodeError as error:
            raise FlamelensError(f"{folder / OPTIONS_FILE} is damaged. Import with --replace.") from error
        changes = {}
        for name in (each.name for each in fields(self)):
            if (value := getattr(self, name)) != getattr(ImportOptions(), name):
                changes[name] = getattr(earlier, name) | value if isinstance(value, dict) else value
        return replace(earlier, **changes)

    @property
    def renamed(self) -> dict[str, str]:
        return {old.casefold(): new for old, new in self.rename.items()}

    @property
    def ignored(self) -> set[str]:
        return {name.casefold() for name in self.ignore}

    def name_of(self, column: str) -> str:
        return self.renamed.get(column.casefold(), column)

    def unit_of(self, name: str) -> str:
        folded = {key.casefold(): unit for key, unit in self.units.items()}
        return self.units.get(name) or folded.get(name.casefold(), "")


def aliases(name: str) -> set[str]:
    """What picks a field, in lower case: a vector's name stands for its components."""
    return {name.casefold(), name[:-2].casefold()} if name[-2:] in ("_x", "_y", "_z") else {name.casefold()}


def listed_names(text: str) -> tuple[str, ...]:
    return tuple(name.strip() for name in text.split(",") if name.strip())
