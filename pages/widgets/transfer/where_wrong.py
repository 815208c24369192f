"""Where does the manifold fail?"""

import streamlit as st

from flamelens.figures.manifold import charts
from flamelens.figures.manifold.reconstruction import error_by_flame, error_by_scalar, parity
from pages.widgets.live import Frame
from pages.widgets.transfer.controls import View, automatic_button, beta_view, pick_scalar


def show(view: View) -> None:
    trial = view.trial
    figures = st.container()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        scalar = pick_scalar(view)
        automatic_button()
        st.caption(
            "Reconstructions of the whole target condition. Whiskers are two standard deviations of the "
            "posterior, noise included. They do not know of states unlike any that were fitted."
        )
    untransferred = {("No transfer", charts.NO_TRANSFER): view.model(0.0)}
    source_pca = {("Source PCA", charts.SOURCE_PCA): trial.task.source_pca()}

    def draw(beta: float) -> Frame:
        fitted = {view.style: view.model(beta)}
        return {
            "by-flame": error_by_flame(trial, untransferred | source_pca | fitted),
            "parity": parity(trial, scalar, untransferred | fitted),
            "by-scalar": error_by_scalar(trial, view.model(beta), view.style),
        }

    with figures:
        beta_view("where-wrong", view, draw, [["by-flame", "parity", "by-scalar"]])
