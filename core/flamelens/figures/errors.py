"""Held-out errors: by region, by case, and how well error bars cover them."""

from collections.abc import Mapping, Sequence
from itertools import cycle, islice

import numpy as np
import plotly.graph_objects as go

from flamelens.analysis.errors import OVERALL
from flamelens.analysis.evaluation import LOW_FIDELITY, Evaluation
from flamelens.figures.design_space import design_text
from flamelens.figures.maps import outline
from flamelens.figures.style import BLUE, GREY, LEGEND_ABOVE, LOG_AXIS, MODEL_COLOURS, as_text, translucent
from flamelens.study.description import Description
from flamelens.study.geometry import Design
from flamelens.study.resampling import raster

SMALLEST_SHOWN = 0.05  # percent, on a logarithmic axis
_MARGIN = {"l": 55, "r": 10, "t": 50, "b": 40}


def region_figure(
    evaluation: Evaluation,
    description: Description,
    field: str,
    sources: Mapping[str, str],
    *,
    logarithmic: bool,
) -> go.Figure:
    """`sources` maps those to show to their labels."""
    figure = go.Figure()
    table = evaluation.by_region().set_index(["field", "source", "region"]).sort_index().loc[field]
    for source, label in sources.items():
        rows, colour = table.loc[source], _colours(evaluation)[source]
        regions = rows.loc[[region.name for region in description.regions if region.name in rows.index]]
        whiskers = {
            "array": regions["upper"] - regions["error"],
            "arrayminus": regions["error"] - regions["lower"],
            "color": "gray",
            "thickness": 1.5,
        }
        figure.add_bar(
            x=[as_text(name) for name in regions.index],
            y=regions["error"],
            error_y=whiskers,
            name=label,
            marker_color=colour,
            hovertemplate="%{y:.2f} %",
        )
        overall, dashed = rows.loc[OVERALL, "error"], {"color": colour, "dash": "dash", "width": 1.5}
        figure.add_shape(type="line", xref="paper", x0=0, x1=1, y0=overall, y1=overall, line=dashed)
    if logarithmic:
        # Inlets are often predicted to round-off, which would squeeze every other bar to the top.
        figure.update_yaxes(range=np.log10([SMALLEST_SHOWN, 1.5 * max(table["upper"].max(), 1)]))
    return _error_axes(figure, field, logarithmic=logarithmic, height=380)


def case_figure(
    evaluation: Evaluation,
    description: Description,
    field: str,
    sources: Mapping[str, str],
    *,
    logarithmic: bool,
) -> go.Figure:
    """Worst case of the first source first. A bar's `customdata` is its case's name."""
    table = evaluation.by_case(field).sort_values(next(iter(sources)), ascending=False)
    designs = {case.name: as_text(design_text(description, case.design)) for case in evaluation.cases}
    figure = go.Figure()
    for source, label in sources.items():
        figure.add_bar(
            x=[as_text(name) for name in table.index],
            y=table[source],
            customdata=list(table.index),
            hovertext=[designs[name] for name in table.index],
            hovertemplate="%{y:.2f} % at %{hovertext}",
            name=label,
            marker_color=_colours(evaluation)[source],
        )
    figure.update_xaxes(title_text="Test case", type="category", tickfont_size=10)
    return _error_axes(figure, field, logarithmic=logarithmic, height=400)


def calibration_figure(evaluation: Evaluation, source: str) -> go.Figure:
    table = evaluation.calibration(source)
    ends = [table.columns[0], 100]
    figure = go.Figure(
        go.Scatter(x=ends, y=ends, mode="lines", line={"color": GREY, "dash": "dash"}, name="Ideal")
    )
    for (field, observed), colour in zip(table.iterrows(), cycle((BLUE, *MODEL_COLOURS)), strict=False):
        figure.add_scatter(x=table.columns, y=observed, name=as_text(field), line_color=colour)
    figure.update_xaxes(title_text="Nominal coverage [%]")
    figure.update_yaxes(title_text="Observed coverage [%]")
    return figure.update_layout(height=380, margin=_MARGIN, legend=LEGEND_ABOVE)


def region_sketch(description: Description, design: Design) -> go.Figure:
    """The fluid at `design`, coloured by region."""
    geometry = description.geometry
    cells = raster(geometry, design)
    parts = [(region.name, region.on_lattice(design, cells.x, cells.y)) for region in description.regions]
    colours = list(islice(cycle(reversed(MODEL_COLOURS)), len(parts)))
    rest = ("No region", ~np.any([np.zeros_like(cells.fluid), *(within for _, within in parts)], axis=0))
    figure = go.Figure()
    for (name, within), colour in zip([*parts, rest], [*colours, GREY], strict=True):
        x, y = outline(cells, cells.fluid & within).T
        fill = {"fill": "toself", "fillcolor": translucent(colour, 0.7)}
        figure.add_scatter(x=x, y=y, mode="none", name=as_text(name), hoverinfo="name", **fill)
    figure.update_xaxes(title_text=as_text(geometry.x.header), showgrid=False, zeroline=False)
    figure.update_yaxes(title_text=as_text(geometry.y.header), showgrid=False)
    return figure.update_layout(height=170, margin=_MARGIN | {"t": 30}, legend=LEGEND_ABOVE)


def _colours(evaluation: Evaluation) -> dict[str, str]:
    models: Sequence[str] = [source for source in evaluation.sources if source != LOW_FIDELITY]
    return dict(zip(models, cycle(MODEL_COLOURS), strict=False)) | {LOW_FIDELITY: GREY}


def _error_axes(figure: go.Figure, field: str, *, logarithmic: bool, height: int) -> go.Figure:
    scale = LOG_AXIS if logarithmic else {"type": "linear"}
    figure.update_yaxes(title_text=as_text(f"Error in {field} [%]"), **scale)
    return figure.update_layout(
        height=height,
        margin=_MARGIN,
        legend=LEGEND_ABOVE,
        showlegend=True,
        uirevision=f"{field} {logarithmic}",
    )
