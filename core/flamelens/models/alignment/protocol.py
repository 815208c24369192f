"""What kriging asks of an alignment."""

from collections.abc import Callable, Sequence
from typing import ClassVar, Protocol, Self

from flamelens.arrays import Floats
from flamelens.study.cases import Case
from flamelens.study.geometry import Design
from flamelens.study.solution import Grid
from flamelens.study.store import Study

Sampler = Callable[[Floats], Floats]
"""Takes values (..., cells) to some points, giving (..., points)."""


class Alignment(Protocol):
    """Reference cells that mean the same at every design, so that cases can be compared cell by cell."""

    METHOD: ClassVar[str]

    @classmethod
    def of(cls, study: Study, cases: Sequence[Case]) -> Self: ...

    def read(self, study: Study, case: Case) -> Floats:
        """The case as (fields, cells)."""
        ...

    def scatter(self, design: Design, values: Floats) -> tuple[Grid, Floats]:
        """Values (..., cells) as (..., nx, ny), NaN in solids."""
        ...

    def areas(self, design: Design) -> Floats:
        """Each cell's share of the fluid."""
        ...

    def points(self, design: Design) -> Floats:
        """Where the cells lie: (cells, 2)."""
        ...

    def sampler(self, design: Design, points: Floats) -> Sampler:
        """A point in a solid takes the nearest fluid's value."""
        ...


def finest(cases: Sequence[Case]) -> Case:
    return max(cases, key=lambda case: case.cells)
