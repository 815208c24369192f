"""What every reader gives: named columns, a value for each point or cell of a file."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from flamelens.arrays import Floats

if TYPE_CHECKING:
    import pyvista as pv

COMPONENTS = ("x", "y", "z")


@dataclass(frozen=True)
class Column:
    """`unit` is empty if the file states none. `values` are NaN where the file holds no number."""

    unit: str
    values: Floats


@dataclass(frozen=True)
class Source:
    """`coordinates` and `fields` have a value for each row of a table, or each cell or point of `mesh`.

    `place` names a row for a message, and `complaint` says what is wrong with a value that is not finite.
    """

    path: Path
    coordinates: Mapping[str, Column]
    fields: Mapping[str, Column]
    place: Callable[[int], str]
    complaint: Callable[[str, int], str]
    mesh: "pv.DataSet | None" = None
    on_cells: bool = False

    @property
    def columns(self) -> dict[str, Column]:
        return {**self.coordinates, **self.fields}

    def __len__(self) -> int:
        return len(next(iter(self.columns.values())).values)
