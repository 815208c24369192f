"""Maps that compare two designs, maps of what drives a field, and maps that need no live view."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import plotly.graph_objects as go

from flamelens.analysis.comparison import Comparison
from flamelens.arrays import Floats
from flamelens.figures.comparison import ComparisonMaps, field_colours
from flamelens.figures.maps import Colours, Map, MapSheet, split_map, stacked_maps
from flamelens.figures.style import GREY
from flamelens.models.protocol import Prediction
from flamelens.study.description import Description, Field
from flamelens.study.resampling import raster, resample
from flamelens.study.solution import Grid
from flamelens.study.store import Study

Named = tuple[str, Mapping[str, float], Prediction]
"""A design's name, its parameters and its fields."""

_DASHES = ("solid", "dash", "dot")
_SATURATED = 0.995


def pair_map(study: Study, field: Field, above: Named, below: Named, *, height: int) -> MapSheet:
    """Mirrored about the axis if there is one, and stacked if not."""
    colours = field_colours(study)
    halves = [
        replace(
            ComparisonMaps(study.description, colours, Comparison(prediction, {}), "").view(
                "Prediction", field
            ),
            title=f"{name}, {field.header}",
            label=f"{name}, {field.name}",
        )
        for name, _, prediction in (above, below)
    ]
    geometry = study.description.geometry
    if geometry.axisymmetric:
        return split_map(halves[0], halves[1], geometry, height=height)
    return stacked_maps(halves, geometry, height=height)


def difference_map(
    description: Description, field: Field, first: Named, second: Named, *, height: int
) -> MapSheet:
    """At the same places, wherever both designs have fluid."""
    on_raster = [
        resample(prediction.fields[field.name], prediction.grid, raster(description.geometry, design))
        for _, design, prediction in (first, second)
    ]
    difference, title = on_raster[0] - on_raster[1], f"{first[0]} minus {second[0]}, {field.header}"
    grid = replace(raster(description.geometry, first[1]), fluid=np.isfinite(difference))
    label = f"{first[0]} minus {second[0]}, {field.name}"
    shown = Map(title, field.unit, Colours("RdBu_r", -1, 1), label=label, missing="They share no fluid")
    if grid.fluid.any():
        limit = float(np.nanquantile(np.abs(difference), _SATURATED)) or 1.0
        shown = replace(shown, colours=Colours("RdBu_r", -limit, limit), grid=grid, values=difference)
    return stacked_maps([shown], description.geometry, height=height)


def driver_maps(
    description: Description, field: Field, grid: Grid, shares: Floats, *, height: int
) -> MapSheet:
    """`shares` are (parameters, nx, ny)."""
    colours = Colours("Viridis", 0, 100)
    maps = [
        Map(
            f"Share of {p.name} in the variation of {field.name} [%]", "%", colours, grid, share, label=p.name
        )
        for p, share in zip(description.parameters, 100 * shares, strict=True)
    ]
    return stacked_maps(maps, description.geometry, height=height)


def standalone(sheet: MapSheet) -> go.Figure:
    """With its pixels as heat maps, so that Plotly alone can draw it."""
    traces: list[dict[str, Any]] = [{"type": "scatter"} | trace for trace in sheet.figure["data"]]
    for picture in sheet.pictures:
        number = picture.axes if picture.axes > 1 else ""
        axes, sign = {"xaxis": f"x{number}", "yaxis": f"y{number}"}, picture.side or 1
        traces.append(
            axes
            | {
                "type": "heatmap",
                "x": picture.x_faces,
                "y": sign * picture.y_faces,
                "z": picture.values.T.astype(np.float32),
                "zmin": picture.colour_range[0],
                "zmax": picture.colour_range[1],
                "colorscale": [f"rgb({red},{green},{blue})" for red, green, blue, _ in picture.palette[::15]],
                "showscale": False,
            }
        )
        for index, points in enumerate(picture.lines):
            line = {"color": "white", "width": 1, "dash": _DASHES[index % len(_DASHES)]}
            traces.append(axes | {"x": points[:, 0], "y": sign * points[:, 1], "mode": "lines", "line": line})
    return go.Figure(traces, sheet.figure["layout"] | {"plot_bgcolor": GREY})
