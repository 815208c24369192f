"""What a design is judged by. A metric takes fields, and cannot tell whether they are solved or predicted."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from flamelens.analysis.design import injector
from flamelens.arrays import Floats
from flamelens.errors import FlamelensError
from flamelens.study.description import Description, Field, Quantity
from flamelens.study.geometry import Design, Region
from flamelens.study.headers import with_unit
from flamelens.study.solution import Solution

EVERYWHERE = "all"
STATISTICS: dict[str, Callable[[Floats, Floats], float]] = {
    "mean": lambda values, sizes: float(np.average(values, weights=sizes)),
    "max": lambda values, _: float(values.max()),
    "min": lambda values, _: float(values.min()),
    "std": lambda values, sizes: float(np.sqrt(np.cov(values, aweights=sizes, ddof=0))),
}


@dataclass(frozen=True)
class Metric(Quantity):
    """`measure` gives NaN where the metric is undefined. No value lies outside `lower` and `upper`."""

    definition: str
    measure: Callable[[Design, Solution], float]
    lower: float | None = 0.0
    upper: float | None = None

    @property
    def title(self) -> str:
        return with_unit(self.label, self.unit)


_INJECTOR_METRICS = (
    Metric(
        "outlet_unmixedness",
        "Outlet unmixedness",
        "",
        "The variance of Z over the outlet, weighted by mass flux, over that of unmixed streams.",
        injector.outlet_unmixedness,
        upper=1.0,
    ),
    Metric(
        "outlet_temperature",
        "Outlet temperature",
        "K",
        "T over the outlet, weighted by mass flux.",
        injector.outlet_temperature,
    ),
    Metric(
        "peak_wall_temperature",
        "Peak wall gas temperature",
        "K",
        "The hottest gas in the cells next to the chamber wall.",
        injector.peak_wall_temperature,
    ),
    Metric(
        "flame_volume",
        "Flame volume",
        "cm³",
        f"The volume of gas above {injector.FLAME_TEMPERATURE:g} K.",
        injector.flame_volume,
    ),
    Metric(
        "recirculation_length",
        "Recirculation length",
        "mm",
        "From the faceplate to where the flow reattaches to the chamber wall.",
        injector.recirculation_length,
    ),
    Metric(
        "wall_heat_load",
        "Wall heat load",
        "kW",
        "The heat flux into the chamber wall, over its whole area.",
        injector.wall_heat_load,
    ),
    *(
        Metric(
            f"{stream}_pressure_drop",
            f"{stream.capitalize()} pressure drop",
            "bar",
            f"Total pressure at the {stream} inlet, above the static pressure at the outlet.",
            partial(injector.pressure_drop, stream),
        )
        for stream in ("oxidizer", "fuel")
    ),
)


def standard_metrics(description: Description) -> tuple[Metric, ...]:
    """Those on show unless others are asked for."""
    if description.solver == "injector":
        return _INJECTOR_METRICS
    return tuple(
        _field_metric(description, field, statistic, None)
        for field in description.fields[:4]
        for statistic in ("mean", "max")
    )


def metric_name(field: str, statistic: str, region: str = EVERYWHERE) -> str:
    return f"{field}:{statistic}" + ("" if region == EVERYWHERE else f":{region}")


def find_metric(description: Description, name: str) -> Metric:
    """A standard metric, or one written as FIELD:STATISTIC or FIELD:STATISTIC:REGION."""
    standard = standard_metrics(description)
    composed = (
        _field_metric(description, field, statistic, region)
        for field in description.fields
        for statistic in STATISTICS
        for region in (None, *description.regions)
    )
    if found := next((metric for metric in (*standard, *composed) if metric.name == name), None):
        return found
    regions = ", ".join(region.name for region in description.regions) or "none"
    raise FlamelensError(
        f"Unknown metric {name!r}. Choose from {', '.join(metric.name for metric in standard)}; or write "
        f"FIELD:STATISTIC[:REGION] with a field ({', '.join(field.name for field in description.fields)}), "
        f"a statistic ({', '.join(STATISTICS)}) and a region ({regions})."
    )


def _field_metric(description: Description, field: Field, statistic: str, region: Region | None) -> Metric:
    axisymmetric = description.geometry.axisymmetric

    def measure(design: Design, solution: Solution) -> float:
        grid = solution.grid
        cells = grid.fluid & region.on_lattice(design, grid.x, grid.y) if region else grid.fluid
        sizes = np.outer(np.diff(grid.x_faces), np.diff(grid.y_faces) * (abs(grid.y) if axisymmetric else 1))
        values = solution.fields[field.name][cells].astype(float)
        return STATISTICS[statistic](values, sizes[cells]) if cells.any() else np.nan

    place = f" in {region.name}" if region else ""
    weighting = f", weighted by {'volume' if axisymmetric else 'area'}" * (statistic in ("mean", "std"))
    return Metric(
        metric_name(field.name, statistic, region.name if region else EVERYWHERE),
        f"{statistic.capitalize()} of {field.name}{place}",
        field.unit,
        f"The {statistic} of {field.name} over the fluid{place}{weighting}.",
        measure,
        *((0.0, None) if statistic == "std" else (field.lower, field.upper)),
    )
