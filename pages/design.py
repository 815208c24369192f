"""Design: compare designs, find the best, decide what to simulate next, and leave with a report."""

import streamlit as st

from flamelens.jobs.progress import Progress
from pages.widgets.design import current_design, design_sliders, set_design
from pages.widgets.downloads import SlowDownload
from pages.widgets.live import live_view
from pages.widgets.metrics import cards_at, current_metrics
from pages.widgets.review import compare, definitions, landscape, next_runs, optimum, sensitivity
from pages.widgets.review.state import SLIDERS, Review
from pages.widgets.solve_here import solved_designs
from pages.widgets.study import current_study
from pages.widgets.text import plain_caption

TABS = {
    "Compare": compare.show,
    "Landscape": landscape.show,
    "Sensitivity": sensitivity.show,
    "Optimise": optimum.show,
    "Next runs": next_runs.show,
    "Metrics": definitions.show,
}

study = current_study()
design, metrics, solved = current_design(study), current_metrics(study), solved_designs()
review = Review(study, metrics, design, solved)
review.link_pins()
reported = {name: each for name, each in review.designs.items() if name != SLIDERS or each not in review.pins}


def make_report(progress: Progress) -> str:
    from flamelens.workflows.design.report import report_html  # deferred: only the button needs it

    own = {name: solved.at(each) for name, each in reported.items()}
    return report_html(study, metrics, reported, own, progress)


report = SlowDownload("design-review.html", make_report)

with st.container(horizontal=True, vertical_alignment="center"):
    plain_caption(f"Metrics with their 90 % intervals. Truth: {study.description.truth}")
    st.button(
        "Pin this design",
        icon=":material/push_pin:",
        disabled=not review.can_pin(design),
        on_click=lambda: review.pin(current_design(study)),
    )
    report.button(
        "Report",
        icon=":material/description:",
        help="One HTML file on this design and the pinned ones. It opens offline, and prints.",
    )
report.show_progress()
live_view(
    "design",
    lambda values: {"metrics": cards_at(study, metrics, solved, values)},
    rows=[["metrics"]],
    sliders=design_sliders(study, design),
    on_release=set_design,
    inputs=(metrics, solved.arrivals),
)

tabs = st.tabs(list(TABS), key="review", on_change="rerun", bind="query-params")
for tab, show in zip(tabs, TABS.values(), strict=True):
    if tab.open:
        with tab:
            show(review)
