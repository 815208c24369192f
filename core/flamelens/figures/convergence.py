"""A solver's residuals."""

from collections.abc import Mapping, Sequence
from typing import Any

from flamelens.arrays import Floats
from flamelens.figures.style import as_text


def residual_figure(
    iterations: Sequence[int],
    residuals: Mapping[str, Sequence[float] | Floats],
    *,
    title: str,
    height: int = 240,
) -> dict[str, Any]:
    traces = [
        {"x": list(iterations), "y": [*map(float, values)], "name": as_text(name), "mode": "lines"}
        for name, values in residuals.items()
    ]
    layout = {
        "height": height,
        "margin": {"l": 60, "r": 10, "t": 28, "b": 42},
        "title": {"text": as_text(title), "font": {"size": 14}, "x": 0},
        "xaxis": {"title": {"text": "Iteration"}},
        "yaxis": {"title": {"text": "Scaled residual"}, "type": "log", "exponentformat": "power"},
    }
    return {"data": traces, "layout": layout}
