"""A fine-tuning run as it goes: its curves, and its map of one held-out case."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from flamelens.arrays import Floats
from flamelens.figures.comparison import field_colours
from flamelens.figures.maps import Colours, Map, MapSheet, stacked_maps
from flamelens.figures.style import BLUE, GREY, LEGEND_ABOVE, VERMILION
from flamelens.study.cases import Case
from flamelens.study.description import Field
from flamelens.study.resampling import raster, resample
from flamelens.study.store import Study
from flamelens.trainers.unet.watched import Epoch

# Wider than on Explore: a run starts from the gap between the fidelities.
_ERROR_SPAN = 0.1


def curves_figure(history: Sequence[Epoch], *, epochs: int, height: int) -> dict[str, Any]:
    """The loss above, and below it the error on the held-out cases."""
    trained = {epoch.number: epoch.training_loss for epoch in history if epoch.training_loss is not None}
    measured = {epoch.number: epoch.held_out for epoch in history if epoch.held_out}
    traces = [
        _curve("Chosen cases", trained, BLUE),
        _curve("Held-out cases", {number: each.loss for number, each in measured.items()}, VERMILION),
        _curve("Held-out error", {number: each.error for number, each in measured.items()}, VERMILION)
        | {"yaxis": "y2", "showlegend": False},
    ]
    logarithmic = {
        "type": "log",
        "exponentformat": "none",
        "minorloglabels": "complete",
        "showticklabels": bool(history),
        "showgrid": bool(history),
    }
    layout = {
        "height": height,
        "margin": {"l": 64, "r": 16, "t": 28, "b": 42},
        "legend": LEGEND_ABOVE,
        "xaxis": {"title": {"text": "Epoch"}, "range": (0, epochs), "anchor": "y2"},
        "yaxis": logarithmic | {"title": {"text": "Loss (normalised)"}, "domain": (0.54, 1), "dtick": 1},
        "yaxis2": logarithmic | {"title": {"text": "Held-out error [%]"}, "domain": (0, 0.46), "dtick": "D2"},
    }
    if not history:
        note = {"text": "The curves appear here during a run", "font": {"color": GREY}, "showarrow": False}
        layout["annotations"] = [note | {"xref": "paper", "yref": "paper", "x": 0.5, "y": 0.5}]
    return {"data": traces, "layout": layout}


def progress_maps(
    study: Study, field: Field, case: Case, predicted: Floats, *, epoch: int, height: int
) -> MapSheet:
    """`predicted` is on the raster of `case`."""
    geometry, solution = study.description.geometry, study.solution(case)
    grid = raster(geometry, case.design)
    truth = resample(solution.fields[field.name], solution.grid, grid)
    colours = field_colours(study)[field.name]
    limit = _ERROR_SPAN * (colours.high - colours.low)
    stage = f"after epoch {epoch}" if epoch else "before fine-tuning"
    network = Map(f"{field.header} {stage}", field.unit, colours, grid, predicted, label="Network")
    maps = [
        network,
        replace(network, title=f"High-fidelity truth ({case.name}, held out)", values=truth, label="Truth"),
        replace(
            network,
            title=f"Error in {field.header}: network minus truth",
            colours=Colours("RdBu_r", -limit, limit),
            values=predicted - truth,
            label="Error",
        ),
    ]
    return stacked_maps(maps, geometry, height=height)


def _curve(name: str, values: dict[int, float], colour: str) -> dict[str, Any]:
    return {
        "x": list(values),
        "y": list(values.values()),
        "name": name,
        "mode": "lines",
        "line": {"color": colour},
    }
