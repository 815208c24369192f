"""What are the modes, and which of them need the source?"""

import streamlit as st

from flamelens.figures.manifold.beta import error_curves
from flamelens.figures.manifold.modes import mode_shape, variance_left
from flamelens.trainers.manifold.sample_sizes import compare_last_modes
from pages.widgets.live import Frame
from pages.widgets.transfer.controls import View, beta_view, pick_mode
from pages.widgets.waiting import awaited


def show(view: View) -> None:
    trial = view.trial
    figures = st.container()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        mode = pick_mode(view, "Mode")
        st.caption(
            "The source's variance sets the number of modes. Sparse data get the first modes roughly right "
            "and the later ones wrong. On the right, the first modes are left to the target alone."
        )
    curves = awaited(
        "last modes",
        view,
        "Transferring only the last modes",
        lambda progress: compare_last_modes(trial, view.method, progress),
    )
    still = {"kept": variance_left(trial, view.experiment.variance)}
    if curves:
        named = {f"Last {count}": curve for count, curve in curves.items()}
        still["last-modes"] = error_curves(
            "Transferring only the last modes", named, trial.baselines.all_data_pca
        )

    def draw(beta: float) -> Frame:
        return still | {"shape": mode_shape(trial, mode, view.model(beta), view.style)}

    with figures:
        beta_view("which-modes", view, draw, [["kept", "shape", "last-modes"]])
