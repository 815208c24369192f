"""Line plots of a prediction, its interval and the truth. Plain dicts, since they follow a drag."""

from collections.abc import Callable
from typing import Any

import numpy as np

from flamelens.analysis.comparison import Comparison
from flamelens.analysis.errors import STATED_LEVEL, interval_width
from flamelens.analysis.profiles import cross_section_average, radial_profile
from flamelens.arrays import Floats
from flamelens.figures.style import FIDELITY_COLOURS, LEGEND_ABOVE, MODEL_COLOURS, as_text, translucent
from flamelens.study.description import Field
from flamelens.study.geometry import Axis, Geometry
from flamelens.study.solution import Grid

Line = Callable[[Grid, Floats], tuple[Floats, Floats]]


def averages_figure(comparison: Comparison, field: Field, geometry: Geometry, *, x: float) -> dict[str, Any]:
    """The band averages the pointwise interval, which is as wide as that of the average can be."""

    def line(grid: Grid, values: Floats) -> tuple[Floats, Floats]:
        return grid.x, cross_section_average(grid, values, axisymmetric=geometry.axisymmetric)

    figure = _figure(comparison, field, line, geometry.x, f"Cross-section average of {field.header}")
    marker = {"type": "line", "x0": x, "x1": x, "yref": "paper", "y0": 0, "y1": 1}
    figure["layout"]["shapes"] = [marker | {"line": {"color": "gray", "width": 1, "dash": "dot"}}]
    return figure


def radial_figure(comparison: Comparison, field: Field, geometry: Geometry, *, x: float) -> dict[str, Any]:
    return _figure(
        comparison,
        field,
        lambda grid, values: (grid.y, radial_profile(grid, values, x)),
        geometry.y,
        field.header,
    )


def _figure(comparison: Comparison, field: Field, line: Line, axis: Axis, title: str) -> dict[str, Any]:
    prediction, colour = comparison.prediction, MODEL_COLOURS[0]
    mean, margin = prediction.fields[field.name], interval_width() * prediction.std[field.name]
    along, lower = line(prediction.grid, np.clip(mean - margin, field.lower, field.upper))
    _, upper = line(prediction.grid, np.clip(mean + margin, field.lower, field.upper))
    _, middle = line(prediction.grid, mean)
    traces = [_band(along, lower, upper, colour), _trace(along, middle, "Prediction", {"color": colour})]
    for fidelity, truth in comparison.truths.items():
        style = {"color": FIDELITY_COLOURS[fidelity], "dash": "dash"}
        name = f"{fidelity.capitalize()} fidelity"
        traces.append(_trace(*line(truth.solution.grid, truth.solution.fields[field.name]), name, style))
    layout = {
        "height": 340,
        "margin": {"l": 60, "r": 10, "t": 36, "b": 45},
        "legend": LEGEND_ABOVE,
        "hovermode": "x",
        "xaxis": {"title": {"text": as_text(axis.header)}},
        "yaxis": {"title": {"text": as_text(title)}},
        "uirevision": field.name,
    }
    return {"data": traces, "layout": layout}


def _trace(x: Floats, y: Floats, name: str, line: dict[str, str]) -> dict[str, Any]:
    return {"x": x.tolist(), "y": y.tolist(), "name": name, "mode": "lines", "line": line}


def _band(x: Floats, lower: Floats, upper: Floats, colour: str) -> dict[str, Any]:
    """One closed outline for each stretch of fluid, so that the band does not bridge a wall."""
    outline = [
        np.column_stack(
            [np.r_[x[part], x[part][::-1], np.nan], np.r_[lower[part], upper[part][::-1], np.nan]]
        )
        for part in np.ma.clump_unmasked(np.ma.masked_invalid(lower))
    ]
    points = np.concatenate([np.empty((0, 2)), *outline])
    trace = _trace(points[:, 0], points[:, 1], f"{STATED_LEVEL:.0%} interval", {"color": "rgba(0,0,0,0)"})
    return trace | {"fill": "toself", "fillcolor": translucent(colour, 0.25), "hoverinfo": "skip"}
