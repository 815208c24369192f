"""What manifold figures are made of. Plain dicts, since validating a figure is slower than a fit."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from flamelens.arrays import Floats
from flamelens.figures.style import BLUE, GREEN, GREY, ORANGE, PURPLE, VERMILION, as_text
from flamelens.study.flame import TEMPERATURE
from flamelens.trainers.manifold.settings import Method

Figure = dict[str, Any]
Trace = dict[str, Any]

HEIGHT = 400
NO_TRANSFER, SOURCE_PCA, ALL_DATA, PYRO = VERMILION, ORANGE, GREY, PURPLE
ZERO_BETA_AT = -9.0  # a logarithmic axis has no zero, so it sits a decade to the left


def method_style(method: Method) -> tuple[str, str]:
    """The method's name and colour."""
    return ("Morphed source", GREEN) if method.morph else ("Paper's method", BLUE)


def chart(title: str, traces: Sequence[Trace], x: dict[str, Any], y: dict[str, Any], **layout: Any) -> Figure:
    frame = {
        "title": {"text": title, "x": 0, "xref": "paper", "font": {"size": 14}},
        "height": HEIGHT,
        "margin": {"l": 58, "r": 12, "t": 32, "b": 118},
        "legend": {
            "orientation": "h",
            "x": 0,
            "y": 0,
            "yref": "container",
            "yanchor": "bottom",
            "font": {"size": 12},
        },
        "xaxis": x,
        "yaxis": y,
        # Zoom is kept while the data move, and forgotten when the axes come to mean something else.
        "uirevision": f"{title} {x} {y}",
    }
    return {"data": list(traces), "layout": frame | layout}


def axis(title: str, **options: Any) -> dict[str, Any]:
    return {
        "title": {"text": title, "font": {"size": 12}},
        "exponentformat": "power",
        "zeroline": False,
        **options,
    }


def log_axis(title: str, **options: Any) -> dict[str, Any]:
    return axis(title, type="log", **options)


def error_axis(shown: Sequence[float] = ()) -> dict[str, Any]:
    """With `shown`, the range holds still around these errors."""
    ticks = [digit * 10.0**power for power in range(-4, 2) for digit in (1, 2, 5)]
    limits = {"range": np.log10([0.8 * min(shown), 1.25 * max(shown)]).tolist()} if shown else {}
    return log_axis("NRMSE", tickvals=ticks, ticktext=[f"{tick:g}" for tick in ticks], **limits)


def beta_axis() -> dict[str, Any]:
    labels = ["0", *(f"10<sup>{power}</sup>" for power in (-8, -6, -4, -2)), "1"]
    return axis("β", tickvals=[ZERO_BETA_AT, -8, -6, -4, -2, 0], ticktext=labels, range=[-9.4, 0.4])


def on_beta_axis(betas: ArrayLike) -> Floats:
    return np.log10(np.maximum(betas, 10**ZERO_BETA_AT))


def line(x: ArrayLike, y: ArrayLike, name: str, colour: str, *, dash: str = "solid", **options: Any) -> Trace:
    style = {"color": colour, "dash": dash, "width": 2 if dash == "solid" else 1.5}
    return _trace(x, y, name) | {"mode": "lines", "line": style, "marker": {"size": 5}} | options


def dots(
    x: ArrayLike, y: ArrayLike, name: str, colour: str, *, size: int = 10, symbol: str = "circle"
) -> Trace:
    return _trace(x, y, name) | {
        "mode": "markers",
        "marker": {"color": colour, "size": size, "symbol": symbol},
    }


def linked_dots(x: ArrayLike, y: ArrayLike, name: str, colour: str, *, dash: str = "solid") -> Trace:
    return line(x, y, name, colour, dash=dash, mode="lines+markers")


def over_beta(
    betas: Sequence[float], values: ArrayLike, name: str, colour: str, dash: str = "solid"
) -> Trace:
    """The line is broken after beta = 0, which is a different fit and not the limit of the others."""
    x, y = on_beta_axis(betas), np.asarray(values)
    if betas[0] == 0:
        x, y = np.insert(x, 1, np.nan), np.insert(y, 1, np.nan)
    trace = line(x, y, name, colour, dash=dash, mode="lines+markers", hovertemplate="%{y:.3g}")
    return trace | {"marker": {"size": np.where(x == ZERO_BETA_AT, 6, 0).tolist(), "line": {"width": 0}}}


def level(value: float, name: str, colour: str) -> Trace:
    """A baseline across the beta axis."""
    return line([-9.4, 0.4], [value, value], name, colour, dash="dash")


def scalar_title(name: str) -> str:
    return "T [K]" if name == TEMPERATURE else f"Mass fraction of {as_text(name)}"


def _trace(x: ArrayLike, y: ArrayLike, name: str) -> Trace:
    return {"x": np.asarray(x).tolist(), "y": np.asarray(y).tolist(), "name": name, "showlegend": bool(name)}
