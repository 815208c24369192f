"""Errors: how far each model is from truth that it never saw."""

import streamlit as st

from flamelens.analysis.evaluation import (
    CROSS_VALIDATION,
    LOW_FIDELITY,
    Evaluation,
    held_out_sets,
    score_models,
)
from flamelens.figures.errors import (
    SMALLEST_SHOWN,
    calibration_figure,
    case_figure,
    region_figure,
    region_sketch,
)
from flamelens.models.protocol import FieldModel
from flamelens.workflows.evaluate import evaluate, source_labels
from pages.widgets.design import jump_to_case
from pages.widgets.learning_curve import show_learning_curve
from pages.widgets.live import show_panel
from pages.widgets.study import computed, current_study, kept, own_models, pick_field
from pages.widgets.text import plain_caption
from pages.widgets.waiting import needed

study = current_study()
description = study.description
sets = held_out_sets(study)


def own_evaluation(name: str, model: FieldModel, group: str) -> Evaluation:
    return needed(
        f"evaluation of {name}",
        (group, model),
        "Scoring your model on the test cases",
        lambda progress: score_models(study, {name: model}, sets[group], progress),
    )


def open_case(name: str) -> None:
    jump_to_case(study, name)
    st.session_state["open_case"] = True


if st.session_state.pop("open_case", False):
    st.switch_page("pages/explore.py")

with st.container(horizontal=True, vertical_alignment="center"):
    field = pick_field(study)
    group = st.selectbox(
        "Test set",
        sets,
        format_func=lambda name: f"{name} ({len(sets[name])} designs)",
        key="test_set",
        bind="query-params",
        label_visibility="collapsed",
        width=260,
    )
    logarithmic = st.toggle("Log scale", value=True, key="log", bind="query-params")
evaluation = computed(
    "Scoring the models on cases that they never saw",
    group,
    lambda progress: evaluate(study, group=group, progress=progress),
)
labels = source_labels(study) | {name: kind.label for name, (kind, _) in own_models().items()}
if group == CROSS_VALIDATION:
    st.info(
        f"Scored on {evaluation.method}: each is predicted by kriging that was fitted without it, and so on "
        "fewer cases than the model on show. `flamelens evaluate --refit-all` does the same for the U-Net."
    )
else:
    for name, (_, own) in own_models().items():
        evaluation = evaluation.joined(own_evaluation(name, own, group))
chosen = st.pills(
    "Models",
    evaluation.sources,
    default=[source for source in evaluation.sources if not source.endswith("-low")],
    format_func=labels.__getitem__,
    selection_mode="multi",
    key="models",
    bind="query-params",
    label_visibility="collapsed",
)
sources = {source: labels[source] for source in evaluation.sources if source in chosen}
if not sources:
    st.info("Choose at least one model.")
    st.stop()

bars, summary = st.columns([3, 2])
with bars:
    show_panel(
        "regions", region_figure(evaluation, description, field.name, sources, logarithmic=logarithmic)
    )
    st.caption(
        "Bars: mean error over the test designs. Whiskers: the 10th to the 90th percentile of those designs, "
        "so they show how the error varies with the design. Dashed lines: the mean over the whole domain. "
        f"The log scale hides errors under {SMALLEST_SHOWN:g} %."
    )
with summary:
    st.caption("Mean error over the whole domain, in %. *All* is the geometric mean over the fields.")
    errors = evaluation.overall().assign(All=evaluation.geometric_mean()).rename(index=labels)
    st.dataframe(errors.rename_axis(index=None).style.format("{:.2f}"))
    show_panel("sketch", kept("regions", lambda: region_sketch(description, description.design({}))))
plain_caption(description.truth)

by_case, coverage, learning, definition = st.tabs(
    ["By test case", "Do the error bars hold?", "What do HF runs buy?", "Definitions"],
    key="errors_tab",
    on_change="rerun",
    bind="query-params",
)

if by_case.open:
    with by_case:
        st.caption("Worst first. Click a bar to open that design on Explore.")
        figure = case_figure(evaluation, description, field.name, sources, logarithmic=logarithmic)
        show_panel("by-case", figure, on_click=open_case)

if coverage.open:
    with coverage:
        models = [source for source in evaluation.sources if source != LOW_FIDELITY]
        curve, table = st.columns([3, 2])
        model = table.selectbox(
            "Model", models, format_func=labels.__getitem__, key="model", bind="query-params"
        )
        with curve:
            show_panel("calibration", calibration_figure(evaluation, model))
            st.caption(
                "The share of true values inside each interval. Below the dashed line, bars are too narrow."
            )
        table.caption("Coverage of the 90 % interval by region, in %.")
        table.dataframe(evaluation.regional_coverage(model).style.format("{:.0f}"))

if learning.open:
    with learning:
        if group != CROSS_VALIDATION and study.select("low", "train") and study.select("high", "train"):
            show_learning_curve(study, field)
        else:
            st.info("This curve needs training cases of both fidelities, and high-fidelity test cases.")

if definition.open:
    with definition:
        st.markdown(
            r"""
A case's error is the mean of $|\hat y - y| / s$ over the fluid cells of a uniform raster, as in Eq. 9 of
Zapata Usandivaras et al. (2025). For the injector's temperature, $s$ is the local true value. For its other
fields, which pass through zero, $s$ is the field's mean over the low-fidelity training cases. For an imported
field, it is the mean magnitude over those, or over the high-fidelity ones if there are no others.

*LF simulation* is the coarse solver run at the same design: the error of having no model at all. A region
that is empty at a design, such as the recess of a flush post, leaves that design out of its bar.
"""
        )
