"""Metrics at designs that were never solved, with their intervals."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from flamelens.analysis.design.injector import WALL_HEAT_FLUX
from flamelens.analysis.design.metrics import Metric
from flamelens.analysis.design.space import DesignSpace
from flamelens.analysis.errors import interval_width
from flamelens.arrays import Floats
from flamelens.models.kriging.emulator import Emulator, FusedEmulator, Fusion
from flamelens.models.scalar import ScalarEmulator
from flamelens.study.cases import Fidelity
from flamelens.study.description import Description
from flamelens.study.geometry import Design
from flamelens.study.solution import Solution


@dataclass(frozen=True)
class Estimate:
    """A value and its 90 % interval, with the simulation's own value if there is one at that design."""

    value: float
    lower: float
    upper: float
    truth: float | None = None

    @property
    def covered(self) -> bool:
        return self.truth is not None and self.lower <= self.truth <= self.upper


@dataclass(frozen=True)
class Estimates:
    """Values and their 90 % intervals, each (n,)."""

    value: Floats
    lower: Floats
    upper: Floats


@dataclass(frozen=True)
class FluxModel:
    """The wall heat flux at stations `x`, kriged as a field is."""

    x: Floats
    best: Emulator
    low: Emulator | None
    fusion: Fusion | None

    def at(self, point: Floats) -> Estimates:
        emulator: Emulator | FusedEmulator = self.best
        if self.low and self.fusion:
            emulator = FusedEmulator(self.low, self.best, self.fusion, lambda values: values)
        estimate = emulator.estimate(point)
        margin = interval_width() * estimate.std
        return Estimates(estimate.mean, estimate.mean - margin, estimate.mean + margin)


def wall_heat_flux_at(x: Floats, solution: Solution) -> Floats:
    flux = solution.profiles[WALL_HEAT_FLUX]
    wall = np.isfinite(flux)
    return np.interp(x, solution.grid.x[wall], flux[wall])


@dataclass(frozen=True, eq=False)
class MetricModel:
    """Each metric as `fidelity` would give it. `emulators` are by the metrics' names."""

    description: Description
    fidelity: Fidelity
    metrics: tuple[Metric, ...]
    emulators: Mapping[str, ScalarEmulator]
    flux: FluxModel | None

    @cached_property
    def space(self) -> DesignSpace:
        return DesignSpace(self.description.parameters)

    def metric(self, name: str) -> Metric:
        return {metric.name: metric for metric in self.metrics}[name]

    def estimate(self, name: str, rows: Floats) -> Estimates:
        """One metric at designs (n, d)."""
        metric = self.metric(name)
        ends = self.emulators[name].interval(self.space.unit(rows))
        return Estimates(*np.clip(ends, metric.lower, metric.upper))

    def table(self, designs: Sequence[Design]) -> dict[str, Estimates]:
        """Every metric at many designs."""
        rows = self.space.rows(designs)
        return {metric.name: self.estimate(metric.name, rows) for metric in self.metrics}

    def at(self, design: Design, truth: Solution | None = None) -> dict[str, Estimate]:
        """Every metric at one design. `truth` is the simulation of that very design."""
        found = {}
        for metric, each in zip(self.metrics, self.table([design]).values(), strict=True):
            measured = metric.measure(design, truth) if truth else np.nan
            known = None if np.isnan(measured) else measured
            found[metric.name] = Estimate(each.value.item(), each.lower.item(), each.upper.item(), known)
        return found
