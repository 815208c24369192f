"""How much of the source should be transferred?"""

from contextlib import suppress
from functools import partial

import streamlit as st

from flamelens.figures.manifold.beta import error_curve
from flamelens.figures.manifold.modes import variance_map, variance_range
from flamelens.figures.manifold.reconstruction import profile
from flamelens.jobs.background import BusyError
from flamelens.jobs.progress import Counting, Progress, part_of, standing_at
from flamelens.trainers.manifold.settings import BETA_GRID, FINE_BETA_GRID
from pages.widgets.jobs import AHEAD, job_for, submit
from pages.widgets.live import Frame
from pages.widgets.transfer.controls import View, automatic_button, beta_view, pick_flame, pick_scalar
from pages.widgets.waiting import needed


def _fit_curves(view: View, progress: Progress) -> None:
    """The chosen method's and its rival's, which the chart shows too. The trial keeps the fits."""
    for index, method in enumerate(methods := (view.method, view.method.rival)):
        view.trial.curve(method, progress=part_of(progress, index, len(methods)))
        view.trial.auto_beta(method, standing_at(progress, index + 1, len(methods)))


def show(view: View) -> None:
    trial, method = view.trial, view.method
    figures = st.container()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        scalar, flame = pick_scalar(view), pick_flame(view)
        automatic_button()
        st.caption("Each β is a real fit, scored on the whole target. The automatic β never sees that score.")
    with figures:
        needed("curves", view, "Fitting at every β", partial(_fit_curves, view))
    curve, automatic, baselines = trial.curve(method), trial.auto_beta(method), trial.baselines
    limits = variance_range([view.model(beta) for beta in BETA_GRID[1:]])

    def draw(beta: float) -> Frame:
        error = trial.error_at(beta, method)
        return {
            "score": f"NRMSE {error:.4f} at β = {beta:.2g}. "
            f"No transfer leaves {baselines.no_transfer / error:.1f} times as much, "
            f"source PCA {baselines.source_pca / error:.2f} times. "
            f"Automatic β = {automatic:.2g} gives {trial.error_at(automatic, method):.4f}; "
            f"the best in hindsight, {curve.best_beta:.2g}, gives {curve.best_error:.4f}.",
            "maps": error_curve(trial, method, beta),
            "variances": variance_map(trial.scaling.names, view.model(beta), limits),
            "profile": profile(trial, flame, scalar, view.model(beta), view.style),
        }

    with figures:
        beta_view("how-much", view, draw, [["score"], ["maps", "variances", "profile"]])
    # The slider has stops between the curve's. Fitting them ahead keeps a first drag smooth.
    if job_for("slider", view) is None:
        with suppress(BusyError):
            submit("slider", view, Counting(partial(trial.curve, method, FINE_BETA_GRID)), AHEAD)
