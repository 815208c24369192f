"""What each further high-fidelity run buys."""

import numpy as np
import plotly.graph_objects as go

from flamelens.analysis.learning_curve import LearningCurve
from flamelens.figures.style import BLUE, CHART_LAYOUT, GREY, LOG_AXIS, MODEL_COLOURS, as_text

_SECONDS_AN_HOUR = 3600


def curve_figure(curve: LearningCurve, field: str | None) -> go.Figure:
    figure = go.Figure()
    for name, errors, colour in zip(
        ("With LF data", "HF data only"), curve.errors(field), MODEL_COLOURS, strict=False
    ):
        figure.add_scatter(x=curve.counts, y=errors, name=name, line_color=colour, hovertemplate="%{y:.2f} %")
    figure.update_xaxes(title_text="HF training runs", tickvals=curve.counts)
    title = as_text(f"Error in {field or 'all fields'} [%]")
    figure.update_yaxes(title_text=title, **LOG_AXIS)
    return figure.update_layout(CHART_LAYOUT)


def savings_figure(curve: LearningCurve, field: str | None) -> go.Figure:
    """In hours, or in seconds when runs are so cheap that hours would read as zero."""
    saved = curve.seconds_saved(field)
    in_hours = (curve.high_cost or 0) * curve.counts[-1] > _SECONDS_AN_HOUR
    bars = go.Bar(
        x=curve.counts,
        y=saved / (_SECONDS_AN_HOUR if in_hours else 1),
        marker_color=np.where(saved > 0, BLUE, GREY),
        customdata=curve.matching_runs(field),
        hovertemplate="%{y:.3g}; as good as %{customdata:.1f} HF runs alone<extra></extra>",
    )
    figure = go.Figure(bars).update_layout(CHART_LAYOUT)
    figure.update_xaxes(title_text="HF training runs", tickvals=curve.counts)
    return figure.update_yaxes(title_text=f"CPU time saved by LF data [{'h' if in_hours else 's'}]")
