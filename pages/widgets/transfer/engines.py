"""Does the paper's own engine give the same answer?"""

from functools import partial

import streamlit as st

from flamelens.analysis.manifold.errors import variance_mismatch
from flamelens.figures.manifold import charts
from flamelens.figures.manifold.beta import error_curve
from flamelens.figures.manifold.engines import elbo_history, variance_parity
from flamelens.figures.manifold.reconstruction import profile, profile_line
from flamelens.jobs.background import Job
from flamelens.trainers.manifold.closed_form import Fit
from flamelens.trainers.manifold.settings import SviSettings
from flamelens.workflows.watched import fit_with_pyro
from pages.widgets.jobs import TRAINING, start_job
from pages.widgets.live import live_view, show_panel
from pages.widgets.transfer.controls import View, current_beta, pick_flame, pick_scalar
from pages.widgets.waiting import finished


def show(view: View) -> None:
    task, method, beta = view.trial.task, view.method, current_beta(view)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        settings = SviSettings(
            st.number_input(
                "Particles", 1, 1000, SviSettings.particles, key="particles", bind="query-params", width=140
            ),
            st.number_input(
                "Steps", 20, 20_000, SviSettings.steps, 100, key="steps", bind="query-params", width=140
            ),
        )
        if st.button(f"Fit with Pyro at β = {beta:.2g}", type="primary"):
            fitting = partial(fit_with_pyro, task.problem(beta, method), settings)
            start_job("pyro", (view, beta), fitting, TRAINING)
        st.caption(
            "The other tabs maximise the ELBO in closed form. The paper samples it: Pyro's SVI with Adam, "
            "which takes minutes with its 400 particles. It runs on while you look elsewhere."
        )
    closed_form = task.fit(beta, method).elbo
    if job := finished(
        "pyro",
        (view, beta),
        "Fitting with Pyro",
        share=lambda elbos: min(1.0, len(elbos) / settings.steps),
        details=lambda job: show_panel("elbo-so-far", elbo_history(list(job.updates), closed_form)),
    ):
        _compare(view, beta, job)


def _compare(view: View, beta: float, job: Job[float, Fit]) -> None:
    trial, sampled = view.trial, job.result()
    exact, error = trial.task.fit(beta, view.method), trial.error(sampled.model)
    figures = st.container()
    with st.container(horizontal=True):
        scalar, flame = pick_scalar(view), pick_flame(view)
    on_curve = charts.dots(charts.on_beta_axis([beta]), [error], "Pyro", charts.PYRO, size=12, symbol="x")
    on_profile = profile_line(trial, flame, scalar, sampled.model, ("Pyro", charts.PYRO))
    on_profile["line"]["dash"] = "dot"
    frame = {
        "agreement": f"Pyro: NRMSE {error:.4f}, ELBO {sampled.elbo:.1f}. "
        f"Closed form: NRMSE {trial.error(exact.model):.4f}, ELBO {exact.elbo:.1f}. "
        f"Half of the variances agree within {variance_mismatch(sampled.model, exact.model, 0.5):.1%}."
        + ("" if sampled.converged else " Pyro was still improving: give it more steps."),
        "elbo": elbo_history(job.updates, exact.elbo),
        "on-curve": error_curve(trial, view.method, beta, [on_curve]),
        "on-profile": profile(trial, flame, scalar, exact.model, view.style, [on_profile]),
        "on-variances": variance_parity(exact.model, sampled.model),
    }
    with figures:
        live_view(
            "engines",
            lambda _: frame,
            rows=[["agreement"], ["elbo", "on-curve"], ["on-profile", "on-variances"]],
        )
