"""Pinned designs, side by side."""

import streamlit as st

from flamelens.figures.design.maps import difference_map, pair_map
from flamelens.figures.design.metrics import flux_figure, metrics_table, score_rows
from flamelens.figures.design_space import design_text
from flamelens.figures.tables import csv_text
from pages.widgets.design import set_design
from pages.widgets.live import show_panel, show_panels
from pages.widgets.review.state import Review
from pages.widgets.study import pick_field, pick_model
from pages.widgets.text import plain_caption

_HEIGHT = 290


def show(review: Review) -> None:
    study, designs = review.study, review.designs
    if review.pins:
        _show_maps(review)
    else:
        st.info("Pin this design, then move the sliders: the two appear side by side, with their difference.")
    for name, design in list(designs.items())[1:]:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.button(f"Go to {name}", on_click=set_design, args=(design,), type="tertiary")
            st.button(f"Unpin {name}", on_click=review.unpin, args=(design,), type="tertiary")
            plain_caption(f"{name}: {design_text(study.description, design)}")
    scores = {name: review.scores(design) for name, design in designs.items()}
    st.dataframe(metrics_table(review.metrics, scores), hide_index=True)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption("In brackets: 90 % intervals. Truth appears where that very design has been solved.")
        numbers = csv_text(score_rows(review.metrics, scores))
        st.download_button("CSV", numbers, "metrics.csv", icon=":material/download:", type="tertiary")
    if review.metrics.flux:
        known = {name: (design, review.truth(design)) for name, design in designs.items()}
        show_panel("flux", flux_figure(review.metrics, known))
        st.caption("Heat flux into the chamber wall, with 90 % bands. Its integral is the wall heat load.")


def _show_maps(review: Review) -> None:
    study, designs = review.study, review.designs
    with st.container(horizontal=True, vertical_alignment="center"):
        _, model = pick_model(study)
        field = pick_field(study)
        st.space("stretch")
        names = [
            st.selectbox(label, designs, index, key=key, label_visibility="collapsed", width=120)
            for label, key, index in (("This design", "first", 0), ("Against", "second", 1))
        ]
    first, second = ((name, designs[name], model.predict(designs[name])) for name in names)
    show_panels(
        "pair",
        {
            "split": pair_map(study, field, first, second, height=_HEIGHT),
            "difference": difference_map(study.description, field, first, second, height=_HEIGHT),
        },
    )
