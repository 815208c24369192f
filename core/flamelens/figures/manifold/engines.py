"""Pyro's stochastic fit beside the closed form."""

from collections.abc import Sequence

import numpy as np

from flamelens.figures.manifold import charts
from flamelens.figures.manifold.charts import Figure
from flamelens.figures.style import GREY
from flamelens.models.manifold.autoencoder import Autoencoder


def elbo_history(estimates: Sequence[float], closed_form: float) -> Figure:
    steps = 1 + np.arange(len(estimates))
    traces = [
        charts.line(steps, estimates, "Pyro's estimate", charts.PYRO),
        charts.line([1, max(len(steps), 2)], [closed_form, closed_form], "Closed form", GREY, dash="dash"),
    ]
    y = charts.axis("ELBO [nats]", exponentformat="none")
    return charts.chart("The ELBO, step by step", traces, charts.axis("Step"), y)


def variance_parity(closed_form: Autoencoder, pyro: Autoencoder) -> Figure:
    exact = closed_form.variances.ravel()
    ends = [exact.min(), exact.max()]
    traces = [
        charts.dots(exact, pyro.variances.ravel(), "One weight", charts.PYRO, size=4),
        charts.line(ends, ends, "Equal", GREY, dash="dash"),
    ]
    x, y = charts.log_axis("Closed form", dtick=1), charts.log_axis("Pyro", dtick=1)
    return charts.chart("Variance of each weight", traces, x, y)
