"""The visitor's own source and target flames."""

import streamlit as st

from flamelens.errors import FlamelensError
from flamelens.study.flame import Basis
from flamelens.workflows.manifold.own import OwnExperiment, OwnFlames
from pages.widgets.remembering import remembered
from pages.widgets.text import plain_caption, plain_error
from pages.widgets.uploads import receive

_BASES: tuple[Basis, ...] = ("mass", "mole")
_SIDES = {
    "source": "Source: many flames at a known condition",
    "target": "Target: the few at the new condition",
    "test": "Test, optional: to score on, never to fit",
}


def pick_own_experiment(variance: float) -> OwnExperiment:
    """Stops the page until there are flames that can be used."""
    with st.expander("Your files", expanded=True):
        try:
            uploads = []
            for column, (side, label) in zip(st.columns(len(_SIDES)), _SIDES.items(), strict=True):
                with column:
                    uploads.append(receive(label, key=f"flames.{side}"))
            source, target, test = uploads
            with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
                fractions = st.selectbox(
                    "Fractions, where a file does not say",
                    _BASES,
                    None,
                    placeholder="Unknown",
                    width=240,
                )
                if source is None or target is None:
                    st.caption(
                        "Cantera's CSV, YAML or HDF5, Tecplot, or any table with T and species; "
                        "loose or as a ZIP "
                        "archive. A name such as phi_1.2.csv labels the plots. Only you see them."
                    )
                    st.stop()
                flames = remembered(
                    "flames.read",
                    (source, target, test, variance, fractions),
                    lambda: OwnFlames.read(source, target, test, variance=variance, fractions=fractions),
                )
                size = flames.sizes[-1]
                if size > 1:
                    size = st.select_slider("Target flames to fit", flames.sizes, size, width=220)
        except FlamelensError as error:
            plain_error("These flames cannot be used like this.", error)
            st.stop()
    experiment = OwnExperiment(flames, size)
    plain_caption(" ".join(flames.inputs.notes))
    if experiment.scores_what_it_fits:
        st.warning(
            "Errors below are on the very flames that were fitted, which flatters a small β. "
            "Upload test flames, or fit fewer of the target's."
        )
    return experiment
