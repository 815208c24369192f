"""One metric over two parameters."""

import streamlit as st

from flamelens.analysis.design.landscape import UNTRUSTED_WIDTH, landscape
from flamelens.figures.design.charts import landscape_figure
from pages.widgets.live import show_panel
from pages.widgets.review.state import Review


def show(review: Review) -> None:
    names = [parameter.name for parameter in review.study.description.parameters]
    controls, chart = st.columns([1, 3])
    with controls:
        metric = review.pick_metric("Metric", "metric")
        across, up = (
            names.index(st.selectbox(label, names, index, key=label.lower(), bind="query-params", width=270))
            for label, index in (("Across", max(0, len(names) - 2)), ("Up", len(names) - 1))
        )
        st.caption(
            "Other parameters stay at their sliders. Click to move the sliders there. Grey is untrusted: the "
            f"90 % interval is wider than {UNTRUSTED_WIDTH:.0%} of the metric's span over all designs. Cases "
            "are marked whatever their other parameters. Choose one parameter twice for a line."
        )
    assert metric is not None
    view = landscape(review.metrics, metric, review.design, across, up)
    with chart:
        figure = landscape_figure(review.study, review.metrics, view, review.design)
        show_panel("landscape", figure, on_click=review.move_to)
