"""Explore: slide the design, and see the predicted flame beside the truth."""

from functools import lru_cache, partial

import streamlit as st

from flamelens.analysis.comparison import compare, nearest_case
from flamelens.figures.comparison import VIEWS, ComparisonMaps, field_colours, isoline_legend
from flamelens.figures.design_space import design_space_figure
from flamelens.figures.profiles import averages_figure, radial_figure
from flamelens.study.description import Field
from flamelens.study.geometry import Design
from pages.widgets.design import (
    STATION,
    current_design,
    design_sliders,
    jump_to_case,
    set_design,
    set_station,
    station_slider,
)
from pages.widgets.live import Frame, live_view, show_panel
from pages.widgets.metrics import cards_at, current_metrics
from pages.widgets.remembering import remembered
from pages.widgets.solve_here import show_solve, solved_designs
from pages.widgets.study import current_study, kept, pick_field, pick_model
from pages.widgets.text import explaining_errors, plain_caption

MAPS_HEIGHT = 520

study = current_study()
description, geometry = study.description, study.description.geometry
solved, metrics = solved_designs(), current_metrics(study)
colours = kept("colours", lambda: field_colours(study))

with st.container(horizontal=True, vertical_alignment="center"):
    kind, model = pick_model(study)
    with st.container(width="stretch"):
        plain_caption(description.truth)
    field = pick_field(study)
    buttons = st.container(horizontal=True, width="content")
picture = st.container()


def compare_at(values: tuple[tuple[str, float], ...], _arrivals: int) -> ComparisonMaps:
    comparison = compare(study, model, dict(values), solved.at(dict(values)))
    return ComparisonMaps(description, colours, comparison, kind.uncertainty)


# The tabs below show the design that the last frame showed, so its prediction is kept.
latest = remembered("explore.latest", model, lambda: lru_cache(1)(compare_at))


def maps_at(design: Design) -> ComparisonMaps:
    return latest(tuple(design.items()), solved.arrivals)


def draw_maps(design: Design) -> Frame:
    maps = maps_at(design)
    return {
        "maps": maps.all_fields(height=MAPS_HEIGHT, chosen=field),
        "truth": maps.all_views(field, height=MAPS_HEIGHT),
        "metrics": cards_at(study, metrics, solved, design),
    }


def show_buttons(design: Design) -> None:
    st.button(
        "Nearest case",
        icon=":material/my_location:",
        help="Move the sliders to the closest design that has high-fidelity truth.",
        on_click=lambda: set_design(nearest_case(study, current_design(study)).design),
    )
    if description.solver:
        has_truth = study.case_at(design, "high") is not None or "high" in solved.at(design)
        st.button(
            "Solve here",
            icon=":material/play_arrow:",
            type="primary",
            help="Run the solver at both fidelities, to get truth at this design.",
            disabled=has_truth or solved.solving,
            on_click=lambda: solved.start(current_design(study)),
        )


def pick_half(half: str, default: str) -> tuple[str, Field]:
    key, names = half.lower(), [each.name for each in description.fields]
    label = f"{half} the axis" if geometry.axisymmetric else half
    view = st.selectbox(label, VIEWS, VIEWS.index(default), key=key, bind="query-params")
    name = st.selectbox(
        f"Field {key}", names, None, placeholder=field.name, key=f"{key}_field", bind="query-params"
    )
    return view, description.field(name or field.name)


def show_profiles(design: Design) -> None:
    comparison = maps_at(design).comparison
    live_view(
        "profiles",
        lambda values: {
            "averages": averages_figure(comparison, field, geometry, x=values[STATION]),
            "radial": radial_figure(comparison, field, geometry, x=values[STATION]),
        },
        rows=[["averages", "radial"]],
        sliders=[station_slider(study, design, "Profile")],
        on_release=set_station,
    )
    st.caption("Averages are weighted by area. Their band averages the pointwise interval, so it errs wide.")


plain_caption(f"{isoline_legend(study)} Drag to zoom, double-click to go back.")
split, profiles, cases, method = st.tabs(
    ["Split view", "Profiles", "Design space", "Method"], key="tab", on_change="rerun", bind="query-params"
)
if split.open:
    with split.container(horizontal=True):
        halves = pick_half("Above", "Prediction"), pick_half("Below", "HF truth")


@st.fragment
@explaining_errors()
def follow_sliders() -> None:
    """All that depends on the design. A release reruns only this, so that a server keeps up with a class."""
    design = current_design(study)
    # First, so that a solve which ends during this run is either still watched or already drawn.
    with picture.container():
        show_solve()
    with buttons:
        show_buttons(design)
    with picture:
        live_view(
            "design",
            draw_maps,
            rows=[["maps", "truth"], ["metrics"]],
            sliders=design_sliders(study, design),
            on_release=set_design,
            inputs=(model, field, metrics, solved.arrivals),
        )
    if split.open:
        with split:
            show_panel("split", maps_at(design).split(*halves, height=380))
    if profiles.open:
        with profiles:
            show_profiles(design)
    if cases.open:
        with cases:
            st.caption("The simulated designs. Click one to move the sliders to it.")
            show_panel("cases", design_space_figure(study, design), on_click=partial(jump_to_case, study))


follow_sliders()

if method.open:
    with method:
        st.markdown(
            r"""
**Kriging.** Each case is brought onto one set of reference cells and split into POD modes, whose amplitudes
are Gaussian processes over the design $\xi$. The multi-fidelity form is

$$y_\text{HF}(\xi) = \rho\, y_\text{LF}(\xi) + \delta(\xi),$$

with a gain $\rho$ for each cell, averaged with the HF-only form so that poor LF data does little harm. Its
error bars are sized by leaving out whole HF designs.

**U-Net.** The method of Zapata Usandivaras et al. (2025): one network a field, trained on the LF cases and
then fine-tuned on the HF ones. It has no posterior, so its uncertainty is its error on held-out cases.

Either way, the uncertainty is about the *simulation*. How far the simulation is from a real flame is another
matter, which the Data page takes up.
"""
        )
