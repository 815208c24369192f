"""Many designs at once, as rows (n, d) in the order and units of the study's parameters."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from flamelens.arrays import Floats
from flamelens.study.description import Parameter
from flamelens.study.geometry import Design


@dataclass(frozen=True)
class DesignSpace:
    parameters: tuple[Parameter, ...]

    @cached_property
    def lows(self) -> Floats:
        return np.array([parameter.low for parameter in self.parameters], float)

    @cached_property
    def highs(self) -> Floats:
        return np.array([parameter.high for parameter in self.parameters], float)

    def rows(self, designs: Iterable[Design]) -> Floats:
        values = [[design[parameter.name] for parameter in self.parameters] for design in designs]
        return np.array(values, float).reshape(-1, len(self.parameters))

    def design(self, row: Iterable[float]) -> dict[str, float]:
        return {parameter.name: float(value) for parameter, value in zip(self.parameters, row, strict=True)}

    def unit(self, rows: Floats) -> Floats:
        return (rows - self.lows) / self._spans

    def from_unit(self, points: Floats) -> Floats:
        """Within the ranges, and rounded to about a thousandth of each, so that a design can be typed."""
        rows = self.lows + points * self._spans
        decimals = np.ceil(3 - np.log10(self._spans) - 1e-9).astype(int)
        rounded = np.column_stack([column.round(each) for column, each in zip(rows.T, decimals, strict=True)])
        return rounded.clip(self.lows, self.highs)

    def spread(self, count: int, *, seed: int = 0, overhang: float = 0.0) -> Floats:
        """Evenly over the ranges. With `overhang`, that share of them lies on each limit."""
        from scipy.stats import qmc  # deferred: the first page must not load SciPy

        points = qmc.Halton(len(self.parameters), rng=seed).random(count)
        return self.from_unit((points - overhang) / (1 - 2 * overhang))

    @cached_property
    def _spans(self) -> Floats:
        return np.where(self.highs > self.lows, self.highs - self.lows, 1.0)
