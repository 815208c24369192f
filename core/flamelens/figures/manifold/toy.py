"""Eq. 13 as three bell curves."""

import numpy as np

from flamelens.analysis.manifold.toy import Gaussian, tempered_posterior
from flamelens.figures.manifold import charts
from flamelens.figures.manifold.charts import Figure
from flamelens.figures.style import BLUE, translucent


def two_gaussians(source: Gaussian, target: Gaussian, beta: float) -> Figure:
    weight = np.linspace(-2, 5, 400)
    posterior = charts.line(
        weight, tempered_posterior(source, target, beta).density(weight), "Posterior", BLUE
    )
    traces = [
        charts.line(weight, source.density(weight), "What the source says", charts.SOURCE_PCA, dash="dash"),
        charts.line(weight, target.density(weight), "What the target says", charts.NO_TRANSFER, dash="dash"),
        posterior | {"fill": "tozeroy", "fillcolor": translucent(BLUE, 0.25)},
    ]
    y = charts.axis("Probability density", range=[0, 1.5 * source.density(weight).max()])
    margin = {"l": 58, "r": 12, "t": 32, "b": 76}
    return charts.chart(
        "One weight, two opinions", traces, charts.axis("Value of the weight"), y, margin=margin
    )
