"""Where the cases lie among the designs."""

from itertools import combinations, cycle, pairwise
from statistics import median

import plotly.graph_objects as go
from plotly.subplots import make_subplots

from flamelens.figures.style import (
    BLUE,
    CHART_LAYOUT,
    GREEN,
    GREY,
    LEGEND_ABOVE,
    LOG_AXIS,
    PURPLE,
    SKY,
    VERMILION,
    as_text,
)
from flamelens.study.cases import Case
from flamelens.study.description import Description
from flamelens.study.geometry import Design
from flamelens.study.store import Study

_COLUMNS = 3
_MOST_MARKERS = 200  # of a set; more would only be slow to draw
_MOST_IN_ALL_PAIRS = 4  # of more parameters, each is shown against the next


def design_text(description: Description, design: Design) -> str:
    return ", ".join(f"{p.name} = {design[p.name]:g} {p.unit}".strip() for p in description.parameters)


def case_groups(study: Study) -> list[tuple[list[Case], dict[str, object]]]:
    """The sets of cases with their markers: filled for training, open for held-out ones."""
    groups: dict[str, list[Case]] = {}
    for case in sorted(study.cases, key=lambda case: (case.fidelity == "high", case.split != "train")):
        if case.split != "display":
            groups.setdefault(case.group, []).append(case)
    high_colours = cycle((BLUE, GREEN, SKY, PURPLE))
    marked: list[tuple[list[Case], dict[str, object]]] = []
    for cases in groups.values():
        high, trained = cases[0].fidelity == "high", cases[0].split == "train"
        symbol = ("diamond" if high else "circle") + ("" if trained else "-open")
        colour = next(high_colours) if high else GREY
        marked.append((cases, {"symbol": symbol, "color": colour, "size": 9 if high else 6}))
    return marked


def sets_table(study: Study) -> list[dict[str, object]]:
    """A row for each set of cases."""
    rows: list[dict[str, object]] = []
    for cases, _ in case_groups(study):
        costs = [case.cost for case in cases if case.cost is not None]
        cells, cost = median(case.cells for case in cases), round(median(costs), 2) if costs else None
        rows.append(
            {"Set": cases[0].group, "Cases": len(cases), "Median cells": cells, "Median CPU time [s]": cost}
        )
    return rows


def cost_figure(study: Study) -> go.Figure:
    """Each case's cost against its cell count."""
    figure = go.Figure()
    for cases, marker in case_groups(study):
        figure.add_scatter(
            x=[case.cells for case in cases],
            y=[case.cost for case in cases],
            hovertext=[as_text(case.name) for case in cases],
            mode="markers",
            marker=marker,
            name=as_text(cases[0].group),
        )
    figure.update_xaxes(title_text="Fluid cells", **LOG_AXIS)
    figure.update_yaxes(title_text="CPU time [s]", **LOG_AXIS)
    return figure.update_layout(CHART_LAYOUT, showlegend=False)


def design_space_figure(study: Study, design: Design | None = None) -> go.Figure:
    """Each pair of parameters. A point's `customdata` is its case's name; `design` is marked with a cross."""
    parameters = study.description.parameters
    every_pair = len(parameters) <= _MOST_IN_ALL_PAIRS
    pairs = list(combinations(parameters, 2) if every_pair else pairwise(parameters)) or [
        (parameters[0], parameters[0])
    ]
    rows = -(-len(pairs) // _COLUMNS)
    figure = make_subplots(rows, min(len(pairs), _COLUMNS), horizontal_spacing=0.07)
    for index, (across, up) in enumerate(pairs):
        place = {"row": index // _COLUMNS + 1, "col": index % _COLUMNS + 1}
        for every, marker in case_groups(study):
            group, cases = as_text(every[0].group), every[:: -(-len(every) // _MOST_MARKERS)]
            figure.add_scatter(
                x=[case.design[across.name] for case in cases],
                y=[case.design[up.name] for case in cases],
                customdata=[case.name for case in cases],
                text=[as_text(design_text(study.description, case.design)) for case in cases],
                hovertemplate="%{text}<extra>%{fullData.legendgroup}</extra>",
                mode="markers",
                marker=marker,
                name=f"{group} ({len(cases)}{f' of {len(every)}' * (len(cases) < len(every))})",
                legendgroup=group,
                showlegend=index == 0,
                **place,
            )
        if design is not None:
            figure.add_scatter(
                x=[design[across.name]],
                y=[design[up.name]],
                mode="markers",
                marker={"symbol": "cross-thin-open", "size": 20, "color": VERMILION, "line": {"width": 2.5}},
                name="Sliders",
                hoverinfo="skip",
                showlegend=index == 0,
                **place,
            )
        figure.update_xaxes(title_text=as_text(across.title), **place)
        figure.update_yaxes(title_text=as_text(up.title), **place)
    return figure.update_layout(
        height=60 + 290 * rows, margin={"l": 50, "r": 10, "t": 36, "b": 45}, legend=LEGEND_ABOVE
    )
