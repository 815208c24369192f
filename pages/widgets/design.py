"""The visitor's design. It lives in the URL, and carries from page to page."""

import math
from collections.abc import Mapping

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from flamelens.study.description import Parameter
from flamelens.study.geometry import Design
from flamelens.study.store import Study
from pages.widgets.live import Slider

STATION = "x of the cut"  # no parameter's name
_STEPS_AT_LEAST = 100
_FIRST_STATION = 0.35  # of the way along x


def current_design(study: Study) -> dict[str, float]:
    if "design" not in st.session_state:
        st.session_state["design"] = _from_url(study, study.description.design({}))
    elif (context := get_script_run_ctx()) and context.is_history_navigation:
        # Only after Back or Forward: at other reruns the browser's URL may lag behind a move.
        st.session_state["design"] = _from_url(study, st.session_state["design"])
    design = st.session_state["design"]
    linked = {_url_key(study, name): repr(value) for name, value in design.items()}
    if any(st.query_params.get(name) != text for name, text in linked.items()):
        st.query_params.update(linked)
    return design


def set_design(design: Design) -> None:
    st.session_state["design"] = dict(design)


def jump_to_case(study: Study, name: str) -> None:
    set_design(next(case for case in study.cases if case.name == name).design)


def design_sliders(study: Study, design: Design) -> list[Slider]:
    return [
        Slider(p.name, _label(p), p.low, p.high, _step(p.low, p.high), design[p.name], p.unit)
        for p in study.description.parameters
    ]


def station_slider(study: Study, design: Design, label: str) -> Slider:
    """Where along x profiles and cross-sections are taken."""
    axis = study.description.geometry.x
    (start, end), step = axis.extent, _step(*axis.extent)
    station = st.session_state.get(STATION, step * round((start + _FIRST_STATION * (end - start)) / step))
    return Slider(STATION, f"{label} at {axis.name}", start, end, step, station, axis.unit)


def set_station(values: Mapping[str, float]) -> None:
    st.session_state[STATION] = values[STATION]


def _label(parameter: Parameter) -> str:
    """With the name that links, tables and commands use."""
    return parameter.label + f" ({parameter.name})" * (parameter.label != parameter.name)


def _step(low: float, high: float) -> float:
    """A power of ten."""
    return 10.0 ** math.floor(math.log10((high - low or 1.0) / _STEPS_AT_LEAST) + 1e-9)


def _url_key(study: Study, name: str) -> str:
    """A user's parameter may share its name with a control, such as `model`."""
    return name if study.description.solver else f"design.{name}"


def _from_url(study: Study, otherwise: Design) -> dict[str, float]:
    design = dict(otherwise)
    for parameter in study.description.parameters:
        try:
            value = float(st.query_params.get(_url_key(study, parameter.name), design[parameter.name]))
        except ValueError:
            value = math.nan
        if parameter.low <= value <= parameter.high:
            design[parameter.name] = value
        else:
            st.toast("A value in the link is outside the study's range. Its slider ignores it.")
    return design
