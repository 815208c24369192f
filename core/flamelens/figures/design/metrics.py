"""Metrics as cards and tables, and the wall's heat flux."""

import math
from collections.abc import Mapping
from itertools import cycle

import numpy as np
import plotly.graph_objects as go

from flamelens.analysis.design.checks import MetricCheck
from flamelens.analysis.design.estimates import Estimate, MetricModel, wall_heat_flux_at
from flamelens.figures.style import BLUE, CHART_LAYOUT, MODEL_COLOURS, as_text, translucent
from flamelens.figures.tables import Card, Cards
from flamelens.study.geometry import Design
from flamelens.study.solution import Solution

Scores = Mapping[str, Estimate]
Table = list[dict[str, str]]
DESIGN_COLOURS = (*MODEL_COLOURS, BLUE)
_MEGA = 1e6


def number(value: float, *, like: float | None = None) -> str:
    """To the last place of four significant figures of `like`, so that an interval's ends line up."""
    size = abs(value if like is None else like) or abs(value)
    if not 1e-4 <= size < 1e7:
        return f"{value:.4g}"
    return f"{value:.{max(0, min(4, 3 - math.floor(math.log10(size))))}f}" if size >= 0.01 else f"{value:.3g}"


def interval_text(estimate: Estimate) -> str:
    return f"{number(estimate.lower, like=estimate.value)} to {number(estimate.upper, like=estimate.value)}"


def truth_text(estimate: Estimate) -> str:
    if estimate.truth is None:
        return ""
    return f"truth {number(estimate.truth, like=estimate.value)}" + ("" if estimate.covered else ", outside")


def metric_cards(model: MetricModel, scores: Scores) -> Cards:
    cards = []
    for metric in model.metrics:
        each = scores[metric.name]
        notes = (f"90 %: {interval_text(each)}", truth_text(each))
        value = f"{number(each.value)} {metric.unit}".strip()
        cards.append(Card(metric.label, value, notes, f"{metric.label}. {metric.definition}"))
    return Cards(cards, score_rows(model, {"": scores}))


def score_rows(model: MetricModel, designs: Mapping[str, Scores]) -> list[list[object]]:
    """The numbers in full, under a header."""
    header: list[object] = ["design", "metric", "unit", "estimate", "lower 90 %", "upper 90 %", "truth"]
    rows = [header] + [
        [name, metric.name, metric.unit, *vars(scores[metric.name]).values()]
        for name, scores in designs.items()
        for metric in model.metrics
    ]
    return rows if any(designs) else [row[1:] for row in rows]


def metrics_table(model: MetricModel, designs: Mapping[str, Scores]) -> Table:
    """A row for each metric and a column for each design."""

    def cell(each: Estimate) -> str:
        return f"{number(each.value)} ({interval_text(each)}); {truth_text(each)}".removesuffix("; ")

    return [
        {"Metric": metric.title} | {name: cell(scores[metric.name]) for name, scores in designs.items()}
        for metric in model.metrics
    ]


def checks_table(model: MetricModel, checks: Mapping[str, MetricCheck]) -> Table:
    rows = []
    for metric in model.metrics:
        row = {"Metric": metric.title, "Name": metric.name, "Definition": metric.definition}
        if checks:
            check = checks.get(metric.name)
            row["Held-out error"] = f"{check.error:.1f} %" if check else ""
            row["Truth in the 90 % interval"] = f"{check.covered} of {check.cases}" if check else ""
        rows.append(row)
    return rows


def flux_figure(model: MetricModel, designs: Mapping[str, tuple[Design, Solution | None]]) -> go.Figure:
    """Each design's heat flux with its 90 % band, and its truth dashed."""
    assert model.flux is not None
    figure, x = go.Figure(), model.flux.x
    for (name, (design, truth)), colour in zip(designs.items(), cycle(DESIGN_COLOURS), strict=False):
        flux = model.flux.at(model.description.unit_cube(design))
        figure.add_scatter(
            x=np.r_[x, x[::-1]],
            y=np.r_[flux.lower, flux.upper[::-1]] / _MEGA,
            name=f"{name}, 90 % band",
            mode="none",
            fill="toself",
            fillcolor=translucent(colour, 0.2),
            showlegend=False,
            hoverinfo="skip",
        )
        figure.add_scatter(x=x, y=flux.value / _MEGA, name=name, line_color=colour)
        if truth:
            line = {"color": colour, "dash": "dot"}
            figure.add_scatter(x=x, y=wall_heat_flux_at(x, truth) / _MEGA, name=f"{name}, truth", line=line)
    figure.update_xaxes(title_text=as_text(model.description.geometry.x.header))
    figure.update_yaxes(title_text="Wall heat flux [MW/m²]")
    return figure.update_layout(CHART_LAYOUT, showlegend=True)
