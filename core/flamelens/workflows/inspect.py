"""How a file is read."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from flamelens.errors import FlamelensError
from flamelens.readers.files import read_source


@dataclass(frozen=True)
class ColumnSummary:
    """`unit` is empty if the file states none."""

    unit: str
    min: float
    max: float


@dataclass(frozen=True)
class Inspection:
    """`points` counts a table's rows, or a mesh's cells if it has cell data and its points if not."""

    points: int
    columns: dict[str, ColumnSummary]


def inspect_file(path: Path, coordinates: Sequence[str] = ()) -> Inspection:
    """Refuses what an import would: a value that is not a finite number."""
    source = read_source(path, coordinates)
    gaps = {name: ~np.isfinite(column.values) for name, column in source.columns.items()}
    if problems := [source.complaint(name, int(gap.argmax())) for name, gap in gaps.items() if gap.any()]:
        raise FlamelensError("\n".join(problems))
    columns = {
        name: ColumnSummary(column.unit, float(column.values.min()), float(column.values.max()))
        for name, column in source.columns.items()
    }
    return Inspection(len(source), columns)
