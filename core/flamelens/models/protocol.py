"""What every field model answers."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Protocol

from flamelens.arrays import Floats
from flamelens.study.geometry import Design
from flamelens.study.solution import Grid


@dataclass(frozen=True)
class Prediction:
    """Fields and their standard deviations: (nx, ny), in physical units, NaN in solids.

    A model without a posterior gives its root-mean-square error on held-out cases as `std`.
    """

    grid: Grid
    fields: Mapping[str, Floats]
    std: Mapping[str, Floats]


class FieldModel(Protocol):
    def predict(self, design: Design) -> Prediction: ...
