"""The evidence for our solver."""

import streamlit as st

from flamelens.figures.validation import (
    checks_table,
    curve_figure,
    friction_figure,
    order_figure,
    variants_table,
)
from flamelens.workflows.validation import load_validation
from pages.widgets.live import show_panels

LIMITS = """
**What this truth is not.** It is steady, axisymmetric RANS with tabulated equilibrium chemistry: not LES, and
not an experiment. It has no swirl, acoustics, radiation or finite-rate chemistry, and u_RMS comes from the
turbulence model. The solver is checked on other flows; this injector has not been compared with a
measurement.
"""


def show_validation() -> None:
    validation = load_validation()
    topics = ["Summary", "Sandia flame D", "Pipe expansion", "Friction and accuracy", "Grids and models"]
    topic = st.segmented_control(
        "Evidence",
        topics,
        default=topics[0],
        required=True,
        key="evidence",
        bind="query-params",
        label_visibility="collapsed",
    )
    if topic == "Summary":
        st.caption(
            "Every check runs through the code that solves the injector. Errors are fractions: 0.01 is 1 %."
        )
        st.dataframe(checks_table(validation), hide_index=True, height="content")
    elif topic == "Sandia flame D":
        flame = validation.flame_d
        stations = list(dict.fromkeys(curve.station for curve in flame.curves))
        station = st.pills("Line", stations, default=stations[0], required=True, label_visibility="collapsed")
        curves = [curve for curve in flame.curves if curve.station == station]
        show_panels("flame", {curve.field: curve_figure(curve, reference="Measured") for curve in curves})
        st.caption(
            f"Lines are ours ({flame.score.settings}); points are measured ({flame.credit}). "
            "Errors are RMS over the measured range."
        )
    elif topic == "Pipe expansion":
        pipe = validation.pipe_expansion
        show_panels(
            "pipe",
            {f"cut-{n}": curve_figure(each, reference="OpenFOAM") for n, each in enumerate(pipe.curves)},
        )
        st.caption(
            f"Lines are ours; points are from {pipe.credit}. The flow reattaches at "
            f"{pipe.reattachment:.2f} step heights, against {pipe.reference_reattachment:.2f}."
        )
    elif topic == "Friction and accuracy":
        friction = validation.pipe_friction
        show_panels("pipes", {"friction": friction_figure(friction), "order": order_figure(validation.order)})
        st.caption(
            f"Left: a developed pipe flow against {friction.credit}. Right: the schemes on finer and finer "
            "grids."
        )
    else:
        grids = validation.grid_convergence
        st.caption(
            "How far the showcase design moves, in %, when it is solved another way. What the turbulence "
            "and chemistry models change is uncertainty in the truth itself, which no surrogate's error "
            "bar includes."
        )
        st.dataframe(
            variants_table([grids.coarser, grids.finer, *validation.sensitivity]).style.format("{:.1f}")
        )
