"""The injector paper's Fig. 13: gradients by the reused features, before and after transfer."""

from typing import Any

import numpy as np

from flamelens.analysis.unet_features import FeaturePreservation
from flamelens.arrays import Floats
from flamelens.figures.style import FIDELITY_COLOURS, GREY, LEGEND_ABOVE

_MARGIN = {"l": 64, "r": 16, "t": 28, "b": 46}


def gradient_histograms(preservation: FeaturePreservation, *, height: int) -> dict[str, Any]:
    sides = zip(("Source", "Target"), FIDELITY_COLOURS.values(), preservation.marginals, strict=True)
    traces = [
        {
            "x": _centres(preservation.raw_edges),
            "y": density,
            "name": f"{name}, deviation {deviation:.1e}",
            "mode": "lines",
            "line": {"color": colour, "shape": "hvh"},
        }
        for (name, colour, density), deviation in zip(sides, preservation.deviations, strict=True)
    ]
    layout = {
        "height": height,
        "margin": _MARGIN,
        "legend": LEGEND_ABOVE,
        "xaxis": {"title": {"text": "Gradient (dimensionless)"}, "exponentformat": "power", "nticks": 5},
        "yaxis": {
            "title": {"text": "Probability density"},
            "type": "log",
            "exponentformat": "power",
            "dtick": 1,
        },
    }
    return {"data": traces, "layout": layout}


def joint_histogram(preservation: FeaturePreservation, *, height: int) -> dict[str, Any]:
    centres, ends = _centres(preservation.edges), preservation.edges[[0, -1]]
    density = {
        "type": "heatmap",
        "x": centres,
        "y": centres,
        "z": np.log10(np.where(preservation.joint > 0, preservation.joint, np.nan)).T.round(2),
        "colorscale": "Viridis",
        "colorbar": {"title": {"text": "log<sub>10</sub> density", "side": "right"}, "thickness": 10},
        "hovertemplate": "source %{x:.2f}, target %{y:.2f}: %{z}<extra></extra>",
    }
    unchanged = {
        "x": ends,
        "y": ends,
        "mode": "lines",
        "line": {"color": GREY, "dash": "dot"},
        "hoverinfo": "skip",
    }
    axis = {"range": ends, "constrain": "domain", "showgrid": False, "zeroline": False}
    layout = {
        "height": height,
        "margin": _MARGIN,
        "showlegend": False,
        "xaxis": axis | {"title": {"text": "Source gradient [deviations]"}},
        "yaxis": axis | {"title": {"text": "Target gradient [deviations]"}, "scaleanchor": "x"},
    }
    return {"data": [density, unchanged], "layout": layout}


def layer_correlations(preservation: FeaturePreservation, *, height: int) -> dict[str, Any]:
    correlations = preservation.layer_correlations
    bars = {
        "type": "bar",
        "x": list(range(1, len(correlations) + 1)),
        "y": correlations,
        "texttemplate": "%{y:.2f}",
        "marker": {"color": FIDELITY_COLOURS["high"]},
    }
    layout = {
        "height": height,
        "margin": _MARGIN,
        "xaxis": {"title": {"text": "Encoder layer, from the input"}, "dtick": 1},
        "yaxis": {"title": {"text": "Correlation of source and target"}, "range": (min(0, *correlations), 1)},
    }
    return {"data": [bars], "layout": layout}


def _centres(edges: Floats) -> Floats:
    return 0.5 * (edges[1:] + edges[:-1])
