"""Field maps. Plotly owns the axes and colour bars; the pixels travel apart, so that they repaint fast."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import contourpy
import numpy as np
from plotly.colors import get_colorscale, sample_colorscale

from flamelens.arrays import Floats, Mask
from flamelens.figures.style import GREY, as_text
from flamelens.study.description import Isoline
from flamelens.study.geometry import Geometry
from flamelens.study.solution import Grid

_MARGIN = {"l": 46, "r": 76, "t": 20, "b": 38, "autoexpand": False}
_TITLE_HEIGHT = 21


@dataclass(frozen=True)
class Colours:
    scale: str
    low: float
    high: float


@dataclass(frozen=True)
class Map:
    """One field to show. `label` names it on hover. Without `values`, its place holds `missing`.

    `edges` (n, 2, 2) are the ends of thin lines, as of a mesh.
    """

    title: str
    unit: str
    colours: Colours
    grid: Grid | None = None
    values: Floats | None = None
    lines: Sequence[Floats] = ()
    label: str = ""
    missing: str = ""
    edges: Floats | None = None


@dataclass(frozen=True)
class Picture:
    """A map as a painter takes it. `values` are (nx, ny), and NaN in solids.

    With a `side` of 1 it lies only above the axis, with -1 mirrored below it, and with 0 it fills its axes.
    """

    axes: int
    side: int
    label: str
    unit: str
    x_faces: Floats
    y_faces: Floats
    values: Floats
    colour_range: tuple[float, float]
    palette: np.ndarray
    lines: Sequence[Floats]
    edges: Floats | None


@dataclass(frozen=True)
class MapSheet:
    figure: dict[str, Any]
    pictures: Sequence[Picture]


def trace_isolines(grid: Grid, fields: Mapping[str, Floats], isolines: Sequence[Isoline]) -> list[Floats]:
    """For each isoline, its points of shape (n, 2), with NaN between its pieces."""
    y, x = np.meshgrid(grid.y, grid.x)
    generators = {
        name: contourpy.contour_generator(x, y, fields[name], line_type="ChunkCombinedNan")
        for name in {isoline.field for isoline in isolines}
    }
    lines = []
    for isoline in isolines:
        points = generators[isoline.field].lines(isoline.level)[0][0]
        lines.append(np.empty((0, 2), np.float32) if points is None else np.asarray(points, np.float32))
    return lines


def outline(grid: Grid, cells: Mask) -> Floats:
    """The closed lines (n, 2) around these cells, with NaN between them."""
    pairs = (grid.x, grid.x_faces), (grid.y, grid.y_faces)
    # A rim of empty cells, mirrored in the outer faces, closes the lines there.
    x, y = (
        np.r_[2 * faces[0] - centres[0], centres, 2 * faces[-1] - centres[-1]] for centres, faces in pairs
    )
    generator = contourpy.contour_generator(
        x, y, np.pad(cells, 1).T.astype(float), line_type="ChunkCombinedNan"
    )
    points = generator.lines(0.5)[0][0]
    return np.empty((0, 2)) if points is None else np.asarray(points)


def stacked_maps(maps: Sequence[Map], geometry: Geometry, *, height: int) -> MapSheet:
    """Maps one above the other, zooming together."""
    gap = _TITLE_HEIGHT / (height - _MARGIN["t"] - _MARGIN["b"])
    pitch = (1 + gap) / len(maps)
    figure = _empty_figure(geometry, height)
    pictures = []
    for index, shown in enumerate(maps):
        top = 1 - index * pitch
        band = (max(0.0, top - pitch + gap), top)
        _add_axes(figure, geometry, index + 1, band, geometry.y.extent, lowest=index == len(maps) - 1)
        _add_label(figure, shown.title, x=0, y=top, xanchor="left", yanchor="bottom")
        pictures += _add_map(figure, shown, index + 1, band, side=0)
    return MapSheet(figure, pictures)


def split_map(above: Map, below: Map, geometry: Geometry, *, height: int) -> MapSheet:
    """One map above the axis and another mirrored below it. Without an axis, one above the other."""
    if not geometry.axisymmetric:
        return stacked_maps([above, below], geometry, height=height)
    figure = _empty_figure(geometry, height)
    radius = geometry.y.extent[1]
    _add_axes(figure, geometry, 1, (0, 1), (-radius, radius), lowest=True)
    _add_label(
        figure, f"Above: {above.title}. Below: {below.title}.", x=0, y=1, xanchor="left", yanchor="bottom"
    )
    upper = _add_map(figure, above, 1, (0.52, 1), side=1)
    return MapSheet(figure, upper + _add_map(figure, below, 1, (0, 0.48), side=-1))


def _empty_figure(geometry: Geometry, height: int) -> dict[str, Any]:
    coordinates = [{"name": axis.name, "unit": axis.unit} for axis in (geometry.x, geometry.y)]
    layout = {
        "height": height,
        "margin": _MARGIN,
        "annotations": [],
        "showlegend": False,
        "hovermode": False,
        "meta": {"coordinates": coordinates},
    }
    return {"data": [], "layout": layout}


def _add_axes(
    figure: dict[str, Any],
    geometry: Geometry,
    number: int,
    band: tuple[float, float],
    y_range: tuple[float, float],
    *,
    lowest: bool,
) -> None:
    suffix = _suffix(number)
    for letter, axis, span, across in (
        ("x", geometry.x, geometry.x.extent, "y"),
        ("y", geometry.y, y_range, "x"),
    ):
        labelled = lowest or letter == "y"
        figure["layout"][f"{letter}axis{suffix}"] = {
            "domain": band if letter == "y" else (0, 1),
            "anchor": across + suffix,
            "range": span,
            "matches": letter if suffix else None,
            "title": {
                "text": as_text(axis.header) if labelled else "",
                "font": {"size": 12},
            },
            "showticklabels": labelled,
            "tickfont": {"size": 11},
            "showgrid": False,
            "zeroline": False,
            "automargin": False,
        }


def _add_label(figure: dict[str, Any], text: str, **placement: Any) -> None:
    label = {"text": as_text(text), "xref": "paper", "yref": "paper", "showarrow": False}
    figure["layout"]["annotations"].append(label | placement)


def _add_map(
    figure: dict[str, Any], shown: Map, axes: int, band: tuple[float, float], *, side: int
) -> list[Picture]:
    colours, middle = shown.colours, sum(band) / 2
    colour_bar = {
        "x": 1.005,
        "y": middle,
        "len": band[1] - band[0],
        "thickness": 10,
        "xpad": 4,
        "ypad": 0,
        "outlinewidth": 0,
        "nticks": 4,
        "tickfont": {"size": 11},
        "exponentformat": "none",
    }
    marker = {
        "color": [colours.low],
        "colorscale": _colour_scale(colours.scale),
        "cmin": colours.low,
        "cmax": colours.high,
        "colorbar": colour_bar,
    }
    suffix = _suffix(axes)
    # A trace without points, which brings the axes and the colour bar into being.
    figure["data"].append(
        {
            "x": [None],
            "y": [None],
            "mode": "markers",
            "marker": marker,
            "xaxis": "x" + suffix,
            "yaxis": "y" + suffix,
        }
    )
    if shown.grid is None or shown.values is None:
        _add_label(figure, shown.missing, x=0.5, y=middle, yanchor="middle", font={"color": GREY})
        return []
    picture = Picture(
        axes=axes,
        side=side,
        label=shown.label,
        unit=shown.unit,
        x_faces=shown.grid.x_faces.astype(np.float32),
        y_faces=shown.grid.y_faces.astype(np.float32),
        values=shown.values,
        colour_range=(colours.low, colours.high),
        palette=_palette(colours.scale),
        lines=shown.lines,
        edges=shown.edges,
    )
    return [picture]


def _suffix(number: int) -> str:
    return str(number) if number > 1 else ""


@cache
def _colour_scale(name: str) -> list[list[Any]]:
    return get_colorscale(name)


@cache
def _palette(name: str) -> np.ndarray:
    """(256, 4) bytes of RGBA."""
    rgb = np.array(sample_colorscale(name, 256, colortype="tuple"))
    return np.column_stack([rgb * 255, np.full(256, 255)]).round().astype(np.uint8)
