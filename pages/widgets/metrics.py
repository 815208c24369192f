"""The served study's design metrics, shared by every visitor until its files change."""

import streamlit as st

from flamelens.analysis.design.estimates import MetricModel
from flamelens.figures.design.metrics import metric_cards
from flamelens.figures.tables import Cards
from flamelens.study.geometry import Design
from flamelens.study.solution import Solution
from flamelens.study.store import Study
from flamelens.workflows.design.metrics import open_metrics, stored_truth
from pages.widgets.solve_here import SolvedDesigns
from pages.widgets.study import computed


def _metrics(study: Study, further: tuple[str, ...]) -> MetricModel:
    return computed("Measuring the cases", further, lambda _: open_metrics(study, further))


def own_metrics() -> list[str]:
    """The names of the metrics that this visitor has added."""
    return st.session_state.setdefault("own_metrics", [])


def current_metrics(study: Study) -> MetricModel:
    return _metrics(study, tuple(own_metrics()))


def add_metric(study: Study, name: str) -> None:
    """Fits it first, so that a metric without values is refused rather than kept."""
    _metrics(study, (*own_metrics(), name))
    own_metrics().append(name)


def truth_at(study: Study, metrics: MetricModel, solved: SolvedDesigns, design: Design) -> Solution | None:
    return stored_truth(study, design) or solved.at(design).get(metrics.fidelity)


def cards_at(study: Study, metrics: MetricModel, solved: SolvedDesigns, design: Design) -> Cards:
    return metric_cards(metrics, metrics.at(design, truth_at(study, metrics, solved, design)))
