"""The visitor's design. It lives in the URL, and carries from page to page."""

import math
from collections.abc import Mapping

import streamlit as st

from flamelens.study.geometry import Design
from flamelens.study.store import Study
from pages.widgets.live import Slider

STATION = "x of the cut"  # no parameter's name
_STEPS_AT_LEAST = 100


def current_design(study: Study) -> dict[str, float]:
    if "design" not in st.session_state:
        st.session_state["design"] = _from_url(study)
    design = st.session_state["design"]
    linked = {name: repr(value) for name, value in design.items()}
    if any(st.query_params.get(name) != text for name, text in linked.items()):
        st.query_params.update(linked)
    return design


def set_design(design: Design) -> None:
    st.session_state["design"] = dict(design)


def jump_to_case(study: Study, name: str) -> None:
    set_design(next(case for case in study.cases if case.name == name).design)


def design_sliders(study: Study, design: Design) -> list[Slider]:
    return [
        Slider(p.name, p.label, p.low, p.high, _step(p.low, p.high), design[p.name], p.unit)
        for p in study.description.parameters
    ]


def station_slider(study: Study, design: Design, label: str) -> Slider:
    """Where along x profiles and cross-sections are taken."""
    axis = study.description.geometry.x
    station = st.session_state.get(STATION, study.description.regions[-1].start.at(design))
    return Slider(STATION, f"{label} at {axis.name}", *axis.extent, _step(*axis.extent), station, axis.unit)


def set_station(values: Mapping[str, float]) -> None:
    st.session_state[STATION] = values[STATION]


def _step(low: float, high: float) -> float:
    """A power of ten."""
    return 10.0 ** math.floor(math.log10((high - low or 1.0) / _STEPS_AT_LEAST) + 1e-9)


def _from_url(study: Study) -> dict[str, float]:
    design = study.description.design({})
    for parameter in study.description.parameters:
        try:
            value = float(st.query_params.get(parameter.name, parameter.default))
        except ValueError:
            value = math.nan
        if parameter.low <= value <= parameter.high:
            design[parameter.name] = value
        else:
            st.toast("A value in the link is outside the study's range. Its slider is at the default.")
    return design
