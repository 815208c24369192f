"""The solver against outside evidence and against itself."""

from collections.abc import Iterable, Mapping, Sequence

import pandas as pd
import plotly.graph_objects as go

from flamelens.figures.style import CHART_LAYOUT, FIDELITY_COLOURS, GREY, LOG_AXIS, VERMILION
from flamelens.simulation.validation.records import Curve, Order, PipeFriction, Validation, Variant
from flamelens.study.cases import Fidelity
from flamelens.study.injector import INJECTOR


def curve_figure(curve: Curve, *, reference: str) -> go.Figure:
    figure = _against(curve.position, curve.computed, curve.reference_position, curve.reference, reference)
    title = f"{curve.field}, {curve.station}: {curve.error:.1%} off"
    figure.update_xaxes(title_text=curve.axis).update_yaxes(title_text=INJECTOR.quantity(curve.field).header)
    return figure.update_layout(height=250, showlegend=False, title={"text": title, "font": {"size": 14}})


def friction_figure(friction: PipeFriction) -> go.Figure:
    figure = _against(friction.reynolds, friction.computed, friction.reynolds, friction.reference, "DNS")
    figure.update_traces(mode="lines+markers", selector=0)
    figure.update_xaxes(title_text="Reynolds number", **LOG_AXIS)
    return figure.update_yaxes(title_text="Darcy friction factor", rangemode="tozero")


def order_figure(orders: Mapping[Fidelity, Order]) -> go.Figure:
    figure = go.Figure(layout=CHART_LAYOUT)
    for fidelity, order in orders.items():
        name = f"{fidelity.capitalize()} fidelity, order {order.order:.2f}"
        figure.add_scatter(x=order.cells, y=order.errors, name=name, line_color=FIDELITY_COLOURS[fidelity])
    figure.update_xaxes(title_text="Cells each way", **LOG_AXIS)
    return figure.update_yaxes(
        title_text="Error against the analytic solution", type="log", exponentformat="power"
    )


def checks_table(validation: Validation) -> pd.DataFrame:
    rows = [
        (
            check.name,
            f"{check.value:.3g}",
            f"{check.low:g} to {check.high:g}",
            "yes" if check.passed else "no",
        )
        for check in validation.checks()
    ]
    return pd.DataFrame(rows, columns=["Check", "Result", "Target", "Met"])


def variants_table(variants: Iterable[Variant]) -> pd.DataFrame:
    """Changes in percent."""
    rows = {
        variant.settings: variant.fields
        | {"Wall heat": variant.wall_heat, "Heat release": variant.heat_release}
        for variant in variants
    }
    return 100 * pd.DataFrame.from_dict(rows, orient="index")


def _against(
    x: Sequence[float],
    y: Sequence[float],
    reference_x: Sequence[float],
    reference_y: Sequence[float],
    name: str,
) -> go.Figure:
    ours = go.Scatter(x=x, y=y, mode="lines", name="flamelens", line_color=VERMILION)
    theirs = go.Scatter(
        x=reference_x, y=reference_y, mode="markers", name=name, marker={"color": GREY, "size": 7}
    )
    return go.Figure([ours, theirs], layout=CHART_LAYOUT)
