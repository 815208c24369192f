"""The numbers behind a figure, as rows and as CSV."""

import csv
import html
import io
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
import plotly.graph_objects as go

from flamelens.figures.maps import MapSheet
from flamelens.files import as_spreadsheet_text
from flamelens.study.headers import with_unit

Rows = Iterable[Sequence[object]]
_COLUMNS = ("x", "y", "z", "colour", "plus", "minus", "note")
_AXES = ("x axis", "y axis", "z axis")


@dataclass(frozen=True)
class Card:
    """One number on show, with lines of small print below it. `hint` shows on hover."""

    title: str
    value: str
    notes: tuple[str, ...]
    hint: str


@dataclass(frozen=True)
class Cards:
    """`rows` are the cards' numbers in full, under a header."""

    cards: Sequence[Card]
    rows: Sequence[Sequence[object]]


def csv_text(rows: Rows) -> str:
    """Text that a spreadsheet would run as a formula is quoted, and NaN is left empty."""
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(map(_cell, row) for row in rows)
    return text.getvalue()


def map_rows(sheet: MapSheet) -> Iterator[Sequence[object]]:
    """A column for each map. Maps on the same cells share their rows."""
    axes, pictures = sheet.figure["layout"]["meta"]["coordinates"], sheet.pictures
    headed = [(axis["name"], axis["unit"]) for axis in axes] + [(p.label, p.unit) for p in pictures]
    yield [with_unit(name, unit) for name, unit in headed]
    grids = [(picture.x_faces.tobytes(), picture.y_faces.tobytes()) for picture in pictures]
    for grid, first in dict(zip(grids, pictures, strict=True)).items():
        blank = np.full(first.values.shape, np.nan)
        values = [p.values if own == grid else blank for p, own in zip(pictures, grids, strict=True)]
        centres = (0.5 * (faces[1:] + faces[:-1]) for faces in (first.x_faces, first.y_faces))
        cells = np.stack([*np.meshgrid(*centres, indexing="ij"), *values], axis=-1, dtype=np.float32)
        yield from cells[np.isfinite(values).any(axis=0)]


def figure_rows(figure: go.Figure | Mapping[str, Any]) -> list[Sequence[object]]:
    """One row for each point of each series, with the titles of its axes. Unused columns are left out."""
    if isinstance(figure, go.Figure):
        traces, layout = [trace.to_plotly_json() for trace in figure.data], figure.layout.to_plotly_json()
    else:
        traces, layout = figure["data"], figure.get("layout", {})
    points = []
    for number, trace in enumerate(traces, start=1):
        name = html.unescape(str(trace.get("name") or f"series {number}"))
        titles = _axis_titles(layout, trace)
        points += [{"series": name} | point | titles for point in _points(trace)]
    header = [key for key in ("series", *_COLUMNS, *_AXES) if any(key in each for each in points)]
    return [header, *([point.get(key) for key in header] for point in points)]


def _points(trace: Mapping[str, Any]) -> list[dict[str, object]]:
    if np.ndim(trace.get("z", ())) == 2:
        z = np.asarray(trace["z"])
        y, x = (_centres(trace.get(letter), size) for letter, size in zip("yx", z.shape, strict=True))
        return [{"x": x[i], "y": y[j], "z": z[j, i]} for j, i in product(*map(range, z.shape))]
    bars = trace.get("error_y") or trace.get("error_x") or {}
    colour = trace.get("intensity", trace.get("marker", {}).get("color"))
    found: tuple[Any, ...] = (
        *map(trace.get, "xyz"),
        colour,
        bars.get("array"),
        bars.get("arrayminus"),
        trace.get("hovertext", trace.get("text")),
    )
    columns = {key: values for key, values in zip(_COLUMNS, found, strict=True) if np.ndim(values) == 1}
    return [
        dict(zip(columns, map(_unescaped, row), strict=True)) for row in zip(*columns.values(), strict=False)
    ]


def _centres(places: Sequence[Any] | None, count: int) -> Sequence[Any]:
    """A heat map's coordinates may be missing, or be its cells' edges."""
    if places is None:
        return range(count)
    if len(places) > count:
        return np.convolve(places, [0.5, 0.5], "valid").tolist()
    return [_unescaped(place) for place in places]


def _axis_titles(layout: Mapping[str, Any], trace: Mapping[str, Any]) -> dict[str, str]:
    axes = {key: layout.get(f"{key}axis{trace.get(f'{key}axis', key)[1:]}", {}) for key in "xy"}
    if "colorbar" in trace:
        axes["z"] = trace["colorbar"]
    return {f"{key} axis": _title(axis) for key, axis in axes.items()}


def _title(axis: Mapping[str, Any]) -> str:
    """An axis with its own tick labels holds positions, such as logarithms. The title then gives the key."""
    title = axis.get("title", "")
    title = title if isinstance(title, str) else title.get("text") or ""
    if "ticktext" in axis:
        ticks = "; ".join(
            f"{at} is {text}" for at, text in zip(axis["tickvals"], axis["ticktext"], strict=True)
        )
        title = f"{title} (position: {ticks})".strip()
    return html.unescape(title.replace("<sup>", "^").replace("</sup>", ""))


def _unescaped(value: object) -> object:
    return html.unescape(value) if isinstance(value, str) else value


def _cell(value: object) -> object:
    if isinstance(value, str):
        return as_spreadsheet_text(value)
    return None if value != value else value
