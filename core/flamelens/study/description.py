"""What a study is about: its parameters, fields, geometry and regions."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from flamelens.arrays import Floats
from flamelens.errors import FlamelensError
from flamelens.study.geometry import Design, Geometry, Region
from flamelens.study.headers import with_unit


@dataclass(frozen=True)
class Quantity:
    name: str
    label: str
    unit: str

    @property
    def header(self) -> str:
        return with_unit(self.name, self.unit)

    @property
    def title(self) -> str:
        return self.header if self.label == self.name else f"{self.label}, {self.header}"


@dataclass(frozen=True)
class Parameter(Quantity):
    """A design parameter, with the range that the study covers."""

    low: float
    high: float
    default: float


@dataclass(frozen=True)
class Field(Quantity):
    """A predicted field, with its physical bounds.

    `error_scale` is what divides its errors: the local true value, or the training data's mean, or
    their mean magnitude, which also serves a field whose mean is zero.
    """

    lower: float | None = None
    upper: float | None = None
    error_scale: Literal["local", "mean", "magnitude"] = "magnitude"
    colours: str = "Viridis"


@dataclass(frozen=True)
class Isoline:
    field: str
    level: float
    label: str


@dataclass(frozen=True)
class Description:
    """`truth` says where the cases come from; `solver` names ours if it can solve further designs.

    `extras` are what cases store beside the fields: further fields, profiles along x, and scalars.
    """

    title: str
    truth: str
    solver: str | None
    parameters: tuple[Parameter, ...]
    fields: tuple[Field, ...]
    extras: tuple[Quantity, ...]
    geometry: Geometry
    regions: tuple[Region, ...]
    isolines: tuple[Isoline, ...]

    def field(self, name: str) -> Field:
        return next(field for field in self.fields if field.name == name)

    def quantity(self, name: str) -> Quantity:
        return next(quantity for quantity in (*self.fields, *self.extras) if quantity.name == name)

    def design(self, values: Design) -> dict[str, float]:
        """`values` completed with defaults. Refuses unknown names and shapes that cannot be built."""
        design = {parameter.name: parameter.default for parameter in self.parameters}
        for name, value in values.items():
            if name not in design:
                raise FlamelensError(f"Unknown parameter {name!r}. Choose from {', '.join(design)}.")
            if not math.isfinite(value):
                raise FlamelensError(f"{name} is {value}. Give a finite number.")
            design[name] = float(value)
        for axis in (self.geometry.x, self.geometry.y):
            for before, after in zip(axis.edges, axis.edges[1:], strict=False):
                if before.at(design) > after.at(design):
                    moved = next(
                        p for p in self.parameters if p.name == (before.parameter or after.parameter)
                    )
                    raise FlamelensError(
                        f"{moved.name} = {design[moved.name]:g} is unphysical: walls would cross. "
                        f"The study covers {moved.low:g} to {moved.high:g} {moved.unit}".rstrip()
                        + "."
                    )
        return design

    def outside_range(self, design: Design) -> list[Parameter]:
        return [p for p in self.parameters if not p.low <= design[p.name] <= p.high]

    def unit_cube(self, design: Design) -> Floats:
        """The design with each parameter's range scaled to [0, 1]."""
        return np.array([(design[p.name] - p.low) / (p.high - p.low or 1.0) for p in self.parameters])
