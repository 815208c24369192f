"""What the metrics are, how well they are estimated, and adding one's own."""

import streamlit as st

from flamelens.analysis.design.metrics import EVERYWHERE, STATISTICS, metric_name
from flamelens.errors import FlamelensError
from flamelens.figures.design.metrics import checks_table
from flamelens.workflows.design.metrics import held_out_checks
from pages.widgets.metrics import add_metric, own_metrics
from pages.widgets.review.state import Review
from pages.widgets.study import computed
from pages.widgets.text import plain_error

_MOST_OWN = 8


def show(review: Review) -> None:
    study = review.study
    checks = computed(
        "Checking the metrics on the test cases",
        tuple(own_metrics()),
        lambda _: held_out_checks(study, review.metrics),
    )
    st.dataframe(checks_table(review.metrics, checks), hide_index=True)
    st.caption(
        "Each metric is measured on the training cases and kriged over the designs, with the low fidelity as "
        "a hint, so it is the same whichever model draws the maps. Intervals are about the simulation, not "
        "about reality." + ("" if checks else " They are unchecked here: the study has no test cases.")
    )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = metric_name(
            st.selectbox("Field", [field.name for field in study.description.fields], width=180),
            st.selectbox("Statistic", STATISTICS, width=140),
            st.selectbox(
                "Region", [EVERYWHERE, *(region.name for region in study.description.regions)], width=180
            ),
        )
        known = any(metric.name == name for metric in review.metrics.metrics)
        added = st.button("Add this metric", disabled=known or len(own_metrics()) >= _MOST_OWN)
        st.button("Remove mine", on_click=own_metrics().clear, disabled=not own_metrics())
    if added:
        try:
            add_metric(study, name)
        except FlamelensError as error:
            plain_error("This metric cannot be estimated.", error)
        else:
            st.rerun()
