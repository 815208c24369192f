"""Ways to put every case on the same cells: by blocks or topology, or on a fixed or scaled masked grid."""

from collections.abc import Collection, Sequence
from dataclasses import fields

from flamelens.errors import FlamelensError
from flamelens.models.alignment.blocks import BlockAlignment
from flamelens.models.alignment.masked import MaskedAlignment
from flamelens.models.alignment.protocol import Alignment, Sampler
from flamelens.models.alignment.scaled import ScaledAlignment
from flamelens.models.alignment.shared import SharedAlignment
from flamelens.study.cases import Case
from flamelens.study.geometry import BlockGeometry, Design, Geometry

__all__ = [
    "Alignment",
    "BlockAlignment",
    "MaskedAlignment",
    "ScaledAlignment",
    "SharedAlignment",
    "form_for",
    "lift",
    "stored_form",
]


def form_for(geometry: Geometry, cases: Sequence[Case]) -> type[Alignment]:
    """Whether a masked grid is then scaled depends on the flow, so the trainer decides that."""
    if isinstance(geometry, BlockGeometry):
        return BlockAlignment
    return SharedAlignment if len({case.topology for case in cases}) == 1 else MaskedAlignment


def stored_form(keys: Collection[str]) -> type[Alignment]:
    """The form whose record has these entries."""
    for form in (BlockAlignment, SharedAlignment, MaskedAlignment, ScaledAlignment):
        if {field.name for field in fields(form)} == set(keys):
            return form
    raise FlamelensError("The model has an unknown alignment. Upgrade, or run `flamelens train` again.")


def lift(low: Alignment, high: Alignment, design: Design) -> Sampler:
    """From one alignment's cells to another's. Without blocks, by where they lie at `design`."""
    if isinstance(low, BlockAlignment) and isinstance(high, BlockAlignment):
        return low.lift_to(high)
    return low.sampler(design, high.points(design))
