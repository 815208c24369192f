"""Which parameter drives each metric, and each field where."""

import streamlit as st

from flamelens.analysis.design.sensitivity import field_shares, metric_indices
from flamelens.figures.design.charts import sobol_figure
from flamelens.figures.design.maps import driver_maps
from flamelens.workflows.models import open_model
from pages.widgets.live import show_panel
from pages.widgets.metrics import own_metrics
from pages.widgets.review.state import Review
from pages.widgets.study import computed, pick_field

_LEAST_HEIGHT, _MAP_HEIGHT = 380, 110


def show(review: Review) -> None:
    study = review.study
    bars, maps = st.columns(2)
    with bars:
        indices = computed(
            "Sampling the metrics", tuple(own_metrics()), lambda _: metric_indices(review.metrics)
        )
        show_panel("sobol", sobol_figure(review.metrics, *indices))
        st.caption(
            "Bars: the variance that a parameter explains alone, with all of them uniform over their ranges. "
            "Whiskers add its interactions, up to the total index."
        )
    with maps:
        field = pick_field(study)
        grid, shares = computed(
            "Predicting the fields over the designs",
            None,
            lambda progress: field_shares(open_model(study), study.description, progress),
        )
        height = max(_LEAST_HEIGHT, _MAP_HEIGHT * len(study.description.parameters))
        show_panel("drivers", driver_maps(study.description, field, grid, shares[field.name], height=height))
        st.caption(
            "Each parameter's share of the total Sobol effects at a fixed place, by kriging. All are zero "
            "where the field hardly varies."
        )
