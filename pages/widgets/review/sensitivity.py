"""Which parameter drives each metric, and each field where."""

from pathlib import Path

import streamlit as st

from flamelens.analysis.design.estimates import MetricModel
from flamelens.analysis.design.sensitivity import field_shares, metric_indices
from flamelens.arrays import Floats
from flamelens.figures.design.charts import sobol_figure
from flamelens.figures.design.maps import driver_maps
from flamelens.study.solution import Grid
from flamelens.study.store import Study
from flamelens.workflows.models import open_model
from pages.widgets.live import show_panel
from pages.widgets.metrics import own_metrics
from pages.widgets.review.state import Review
from pages.widgets.study import Version, pick_field, version_of

_LEAST_HEIGHT, _MAP_HEIGHT = 380, 110


@st.cache_resource(max_entries=8, show_spinner="Sampling the metrics")
def _indices(folder: Path, version: Version, own: list[str], _model: MetricModel) -> tuple[Floats, Floats]:
    return metric_indices(_model)


@st.cache_resource(max_entries=4, show_spinner="Predicting the fields over the designs")
def _shares(folder: Path, version: Version, _study: Study) -> tuple[Grid, dict[str, Floats]]:
    return field_shares(open_model(_study), _study.description)


def show(review: Review) -> None:
    study, version = review.study, version_of(review.study.folder)
    bars, maps = st.columns(2)
    with bars:
        indices = _indices(study.folder, version, own_metrics(), review.metrics)
        show_panel("sobol", sobol_figure(review.metrics, *indices))
        st.caption(
            "Bars: the variance that a parameter explains alone, with all of them uniform over their ranges. "
            "Whiskers add its interactions, up to the total index."
        )
    with maps:
        field = pick_field(study)
        grid, shares = _shares(study.folder, version, study)
        height = max(_LEAST_HEIGHT, _MAP_HEIGHT * len(study.description.parameters))
        show_panel("drivers", driver_maps(study.description, field, grid, shares[field.name], height=height))
        st.caption(
            "Each parameter's share of the total Sobol effects at a fixed place, by kriging. All are zero "
            "where the field hardly varies."
        )
