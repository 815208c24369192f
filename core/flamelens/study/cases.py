"""The record of one simulation in a study."""

from dataclasses import dataclass
from typing import Literal

Fidelity = Literal["low", "high"]
# A "display" case is only shown beside another: it is neither trained on nor scored.
Split = Literal["train", "test", "display"]


@dataclass(frozen=True)
class PlannedCase:
    """`name` is unique in the study and names its file; `group` is the set shown to users."""

    name: str
    design: dict[str, float]
    fidelity: Fidelity
    split: Split
    group: str


@dataclass(frozen=True)
class FieldSummary:
    """A case's extremes, and its means on the raster. They spare reading every case for a range or scale."""

    low: float
    high: float
    mean: float
    magnitude: float


@dataclass(frozen=True)
class Case(PlannedCase):
    """A stored case. `origin` says what computed it, `cost` is CPU seconds, `digest` hashes its fields.

    An imported case names its `mesh`. Cases of one `topology` have the same cells, wherever those lie.
    """

    origin: str
    cost: float | None
    cells: int
    digest: str
    summary: dict[str, FieldSummary]
    mesh: str | None = None
    topology: str | None = None


@dataclass(frozen=True)
class FailedCase(PlannedCase):
    reason: str
