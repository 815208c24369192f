"""Metrics over the designs. A point's `customdata` is its design, in the order of the parameters."""

from collections.abc import Mapping, Sequence
from itertools import cycle

import numpy as np
import plotly.graph_objects as go

from flamelens.analysis.design.estimates import Estimate, MetricModel
from flamelens.analysis.design.landscape import Landscape
from flamelens.arrays import Floats
from flamelens.figures.design_space import design_text
from flamelens.figures.style import BLUE, CHART_LAYOUT, GREY, MODEL_COLOURS, VERMILION, as_text, translucent
from flamelens.study.description import Parameter
from flamelens.study.geometry import Design
from flamelens.study.store import Study

_CROSS = {"symbol": "cross-thin-open", "size": 20, "color": VERMILION, "line": {"width": 3}}


def landscape_figure(study: Study, model: MetricModel, view: Landscape, design: Design) -> go.Figure:
    """A map over two parameters, or a line if they are the same."""
    metric, estimates = model.metric(view.metric), view.estimates
    across, up = (model.space.parameters[index] for index in (view.across, view.up))
    x, y = view.rows[0, :, view.across], view.rows[:, 0, view.up]
    figure = go.Figure().update_layout(CHART_LAYOUT, height=430, showlegend=True)
    figure.update_xaxes(title_text=_axis_title(across), showgrid=False, zeroline=False)
    if across == up:
        band = {"x": np.r_[x, x[::-1]], "y": np.r_[estimates.lower[0], estimates.upper[0, ::-1]]}
        fill = {"fill": "toself", "fillcolor": translucent(BLUE, 0.25), "hoverinfo": "skip"}
        figure.add_scatter(name="90 % interval", mode="none", **band, **fill)
        line = {"x": x, "y": estimates.value[0], "customdata": view.rows[0].tolist(), "line_color": BLUE}
        figure.add_scatter(name="Estimate", hovertemplate="%{y:.4g} at %{x}<extra></extra>", **line)
        figure.add_vline(design[across.name], line={"color": VERMILION, "dash": "dot"})
        return figure.update_yaxes(title_text=as_text(metric.title))
    figure.add_contour(
        x=x,
        y=y,
        z=estimates.value,
        customdata=view.rows,
        name=as_text(metric.title),
        colorscale="Viridis",
        contours={"coloring": "heatmap", "showlabels": True, "labelfont": {"color": "white"}},
        line={"color": "rgba(255,255,255,0.5)"},
        colorbar={"title": {"text": as_text(metric.title), "side": "right"}, "thickness": 12},
        hovertemplate="%{z:.4g} at %{x}, %{y}<extra></extra>",
    )
    figure.add_contour(
        x=x,
        y=y,
        z=view.doubt,
        name="Untrusted above 1",
        contours={"start": 1, "end": 1.5, "size": 1, "showlines": False},
        colorscale=[translucent(GREY, 0), translucent(GREY, 0.85)],
        showscale=False,
        hoverinfo="skip",
    )
    for split, name, symbol in (("train", "Training", "diamond"), ("test", "Held-out", "circle")):
        designs = [
            case.design for case in study.cases if (case.fidelity, case.split) == (model.fidelity, split)
        ]
        rows = model.space.rows(designs)
        figure.add_scatter(
            x=rows[:, view.across],
            y=rows[:, view.up],
            customdata=rows.tolist(),
            hovertext=[as_text(design_text(model.description, each)) for each in designs],
            hoverinfo="text",
            name=f"{name} cases",
            mode="markers",
            marker={
                "symbol": symbol,
                "size": 10 if split == "train" else 6,
                "color": "white",
                "line": {"color": "black", "width": 1},
            },
        )
    here = {"x": [design[across.name]], "y": [design[up.name]]}
    figure.add_scatter(
        name="Sliders", mode="markers", marker=_CROSS, hoverinfo="skip", cliponaxis=False, **here
    )
    figure.update_xaxes(range=(across.low, across.high))
    figure.update_yaxes(title_text=_axis_title(up), range=(up.low, up.high), showgrid=False, zeroline=False)
    return figure.update_layout(uirevision=f"{view.across} {view.up}")


def sobol_figure(model: MetricModel, first: Floats, total: Floats) -> go.Figure:
    """Indices are (metrics, parameters). A whisker reaches from the first-order index to the total."""
    figure, labels = go.Figure(), [as_text(metric.label) for metric in model.metrics]
    for column, (parameter, colour) in enumerate(zip(model.space.parameters, cycle((BLUE, *MODEL_COLOURS)))):
        interactions = 100 * (total - first)[:, column].clip(0)
        figure.add_bar(
            x=100 * first[:, column],
            y=labels,
            orientation="h",
            error_x={"array": interactions, "arrayminus": 0 * interactions, "color": GREY, "width": 2},
            name=as_text(f"{parameter.label} ({parameter.name})"),
            marker_color=colour,
            hovertemplate="%{x:.1f} %",
        )
    figure.update_xaxes(title_text="Sobol index: share of the metric's variance [%]", range=(0, 102))
    return figure.update_yaxes(autorange="reversed").update_layout(CHART_LAYOUT, height=430, showlegend=True)


def front_figure(
    model: MetricModel,
    names: Sequence[str],
    front: Sequence[tuple[Design, Mapping[str, Estimate]]],
    picked: Mapping[str, Estimate],
) -> go.Figure:
    """The two named metrics along a Pareto front, each with its 90 % interval."""
    axes: dict[str, object] = {}
    for letter, name in zip("xy", names, strict=True):
        value, lower, upper = np.array([(s[name].value, s[name].lower, s[name].upper) for _, s in front]).T
        bars = {
            "array": upper - value,
            "arrayminus": value - lower,
            "color": GREY,
            "thickness": 1,
            "width": 0,
        }
        axes |= {letter: value, f"error_{letter}": bars}
    figure = go.Figure().update_layout(CHART_LAYOUT, height=360, uirevision=str(names))
    figure.add_scatter(
        customdata=model.space.rows(design for design, _ in front).tolist(),
        hovertext=[as_text(design_text(model.description, design)) for design, _ in front],
        hovertemplate="%{x:.4g}, %{y:.4g}<br>%{hovertext}<extra></extra>",
        name="Pareto front",
        mode="markers",
        marker={"color": BLUE, "size": 8},
        **axes,
    )
    here = {letter: [picked[name].value] for letter, name in zip("xy", names, strict=True)}
    figure.add_scatter(name="Pick", mode="markers", marker=_CROSS, hoverinfo="skip", **here)
    figure.update_xaxes(title_text=as_text(model.metric(names[0]).title))
    return figure.update_yaxes(title_text=as_text(model.metric(names[1]).title))


def learning_figure(runs: Sequence[int], errors: Mapping[str, Sequence[float]]) -> go.Figure:
    figure = go.Figure().update_layout(CHART_LAYOUT)
    for (field, values), colour in zip(errors.items(), cycle((BLUE, *MODEL_COLOURS))):
        figure.add_scatter(
            x=runs, y=values, name=as_text(field), line_color=colour, hovertemplate="%{y:.2f} %"
        )
    figure.update_xaxes(title_text="HF training runs", tickvals=runs)
    return figure.update_yaxes(title_text="Held-out error [%]", rangemode="tozero")


def _axis_title(parameter: Parameter) -> str:
    return as_text(f"{parameter.label}, {parameter.header}")
