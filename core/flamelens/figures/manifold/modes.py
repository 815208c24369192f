"""The manifold itself: how many modes, their shapes, and how sure the fit is of each weight."""

import math
from collections.abc import Sequence

import numpy as np
from plotly.colors import get_colorscale

from flamelens.arrays import Floats
from flamelens.figures.manifold import charts
from flamelens.figures.manifold.charts import Figure
from flamelens.figures.style import GREY, as_text
from flamelens.models.manifold.autoencoder import Autoencoder
from flamelens.models.manifold.moments import cumulative_variance
from flamelens.trainers.manifold.task import pca
from flamelens.trainers.manifold.trial import Trial

MOST_LABELS = 35
_VIRIDIS = get_colorscale("Viridis")


def _label_stride(names: Sequence[str]) -> int:
    return math.ceil(len(names) / MOST_LABELS)


def variance_range(models: Sequence[Autoencoder]) -> tuple[float, float]:
    """Powers of ten that hold nearly all these variances, so that colours keep their meaning."""
    low, high = np.percentile(np.log10([model.variances for model in models]), [0.5, 99.5])
    return float(low), float(high)


def variance_map(
    names: Sequence[str],
    model: Autoencoder,
    limits: tuple[float, float],
    title: str = "Variance of each weight",
) -> Figure:
    powers = list(range(int(np.ceil(limits[0])), int(np.floor(limits[1])) + 1))
    bar = {"thickness": 10, "outlinewidth": 0, "xpad": 4, "ypad": 0, "tickvals": powers}
    heat = {
        "type": "heatmap",
        "x0": 1,
        "y": [as_text(name) for name in names],
        "z": np.log10(model.variances).round(2).tolist(),
        "zmin": limits[0],
        "zmax": limits[1],
        "colorscale": _VIRIDIS,
        "colorbar": bar | {"ticktext": [f"10<sup>{power}</sup>" for power in powers]},
        "hovertemplate": "%{y}, mode %{x}: 10<sup>%{z}</sup><extra></extra>",
    }
    y = charts.axis("", type="category", autorange="reversed", tickfont={"size": 9}, automargin=False)
    y["dtick"] = _label_stride(names)
    margin = {"l": 66, "r": 52, "t": 32, "b": 44}
    return charts.chart(title, [heat], charts.axis("Mode", automargin=False), y, margin=margin)


def variance_left(trial: Trial, kept: float) -> Figure:
    """The cumulative variance, as what is still missing: near 100 % a linear axis would show nothing."""
    source, traces = trial.task.source, []
    for name, colour, moments in (
        ("Source", charts.SOURCE_PCA, source.moments),
        ("Sparse target", charts.NO_TRANSFER, trial.task.data),
        ("Whole target", charts.ALL_DATA, trial.test_moments),
    ):
        left = 1 - cumulative_variance(moments.scatter)
        traces.append(charts.linked_dots(1 + np.arange(len(left)), left.clip(1e-12), name, colour))
    traces.append(
        charts.line([0, source.modes, source.modes], [1 - kept, 1 - kept, 1e-12], "Kept", GREY, dash="dash")
    )
    ticks = {
        "tickvals": [10.0**-nines for nines in range(6)],
        "ticktext": ["0", "90", "99", "99.9", "99.99", "99.999"],
    }
    x = charts.axis("Modes", range=[0, min(2 * source.modes, len(trial.scaling.names))])
    y = charts.log_axis("Cumulative variance [%]", range=[0, -5.2], **ticks)
    return charts.chart(f"{source.modes} modes of {len(trial.scaling.names)} scalars", traces, x, y)


def mode_shape(trial: Trial, mode: int, model: Autoencoder, style: tuple[str, str]) -> Figure:
    """Mode `mode` (from 1) by each method, its sign turned to the source's and scalars ranked by it."""
    source = trial.task.source
    reference = source.components[:, mode - 1]
    order = reference.argsort()[::-1]
    names = [as_text(trial.scaling.names[index]) for index in order]

    def shape(weights: Floats) -> Floats:
        column = weights[:, mode - 1]
        return column[order] * (-1 if column @ reference < 0 else 1)

    traces = [
        charts.linked_dots(names, shape(source.components), "Source PCA", charts.SOURCE_PCA),
        charts.dots(
            names, shape(pca(trial.task.data, source.modes).weights), "Sparse PCA", charts.NO_TRANSFER, size=5
        ),
        charts.dots(names, shape(trial.all_data_pca.weights), "All-data PCA", charts.ALL_DATA, size=5),
        charts.linked_dots(names, shape(model.weights), *style),
    ]
    x = charts.axis("", type="category", tickfont={"size": 9}, tickangle=-90, dtick=_label_stride(names))
    return charts.chart(f"Shape of mode {mode}", traces, x, charts.axis("Weight"))
