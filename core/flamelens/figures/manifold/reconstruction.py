"""Reconstructed states against the true ones."""

from collections.abc import Mapping, Sequence

import numpy as np

from flamelens.analysis.manifold.errors import nrmse, squared_errors
from flamelens.analysis.manifold.sparsity import THICKNESSES_EACH_SIDE, flame_front
from flamelens.arrays import Floats
from flamelens.figures.manifold import charts
from flamelens.figures.manifold.charts import Figure, Trace
from flamelens.figures.style import GREY, as_text, translucent
from flamelens.models.manifold.autoencoder import Autoencoder
from flamelens.models.manifold.moments import Moments
from flamelens.study.flame import Flame
from flamelens.trainers.manifold.trial import Trial

Styled = tuple[str, str]
"""A name and a colour."""

BAND = 2.0  # standard deviations
_LEAST_IN_VIEW = 5
MOST_DOTS = 400


def profile(
    trial: Trial, flame: Flame, scalar: str, model: Autoencoder, style: Styled, extra: Sequence[Trace] = ()
) -> Figure:
    """One scalar through one flame: the truth, and its reconstruction with the posterior's band."""
    column = trial.scaling.names.index(scalar)
    rows, scale = trial.scaling.rows(flame), trial.scaling.scale[column]
    truth, x = rows[:, column] * scale, _distance(flame, flame)
    rebuilt = profile_line(trial, flame, scalar, model, style)
    middle, reach = np.array(rebuilt["y"]), BAND * model.spread(rows)[:, column] * scale
    band = charts.line(np.r_[x, x[::-1]], np.r_[middle + reach, (middle - reach)[::-1]], "± 2 s.d.", style[1])
    band |= {"mode": "none", "fill": "toself", "fillcolor": translucent(style[1], 0.25), "hoverinfo": "skip"}
    source_pca = profile_line(
        trial, flame, scalar, trial.task.source_pca(), ("Source PCA", charts.SOURCE_PCA)
    )
    source_pca["line"] |= {"dash": "dash", "width": 1.5}
    traces = [band, charts.dots(x, truth, trial.origin, GREY, size=5), source_pca, rebuilt, *extra]
    thicknesses = 3
    if probes := next(
        (seen for seen in trial.target if seen.label == flame.label and seen is not flame), None
    ):
        values = trial.scaling.rows(probes)[:, column] * scale
        traces.append(
            charts.dots(_distance(probes, flame), values, "Probes", charts.NO_TRANSFER, size=8, symbol="x")
        )
        thicknesses = THICKNESSES_EACH_SIDE
    along, margin = charts.axis("Row of the file"), 0.3 * np.ptp(truth)
    if flame.has_front:
        half_width = 1.05e3 * thicknesses * flame_front(flame)[1]
        # A counterflow flame ends as cold as it starts, and so has no thermal thickness to zoom in on.
        zoom = {"range": [-half_width, half_width]} if (np.abs(x) < half_width).sum() > _LEAST_IN_VIEW else {}
        along = charts.axis("Distance from the front [mm]", **zoom)
    return charts.chart(
        as_text(f"{scalar} at {flame.title}"),
        traces,
        along,
        charts.axis(charts.scalar_title(scalar), range=[truth.min() - margin, truth.max() + margin]),
    )


def profile_line(trial: Trial, flame: Flame, scalar: str, model: Autoencoder, style: Styled) -> Trace:
    column = trial.scaling.names.index(scalar)
    rebuilt = model.reconstruct(trial.scaling.rows(flame))[:, column] * trial.scaling.scale[column]
    return charts.line(_distance(flame, flame), rebuilt, *style)


def parity(trial: Trial, scalar: str, models: Mapping[Styled, Autoencoder]) -> Figure:
    """Reconstructed against true values over the test flames. The last model has the posterior's whiskers."""
    rows = np.concatenate([trial.scaling.rows(flame) for flame in trial.test])
    rows = rows[:: -(-len(rows) // MOST_DOTS)]
    column = trial.scaling.names.index(scalar)
    scale = trial.scaling.scale[column]
    truth = rows[:, column] * scale
    traces = [
        charts.dots(truth, m.reconstruct(rows)[:, column] * scale, *style, size=4)
        for style, m in models.items()
    ]
    (_, colour), last = list(models.items())[-1]
    reach = BAND * last.spread(rows)[:, column] * scale
    traces[-1]["error_y"] = {
        "array": reach.tolist(),
        "width": 0,
        "thickness": 1,
        "color": translucent(colour, 0.4),
    }
    ends, margin = np.array([truth.min(), truth.max()]), 0.3 * np.ptp(truth)
    traces.append(charts.line(ends, ends, "Exact", GREY, dash="dash"))
    y = charts.axis("Reconstructed", range=[ends[0] - margin, ends[1] + margin])
    return charts.chart(
        f"{as_text(scalar)} at all conditions", traces, charts.axis(charts.scalar_title(scalar)), y
    )


def error_by_flame(trial: Trial, models: Mapping[Styled, Autoencoder]) -> Figure:
    """Each flame's NRMSE about the mean of its whole set, so that all methods share its denominator."""

    by_ratio = all(
        flame.equivalence_ratio is not None for flame in (*trial.source, *trial.target, *trial.test)
    )

    def place(flames: Sequence[Flame], flame: Flame) -> float:
        return flame.equivalence_ratio or 0.0 if by_ratio else flames.index(flame) + 1

    def trace(flames: Sequence[Flame], centre: Floats, model: Autoencoder, style: Styled) -> Trace:
        errors = [nrmse(model, Moments.of(trial.scaling.rows(flame)), about=centre) for flame in flames]
        return charts.linked_dots([place(flames, flame) for flame in flames], errors, *style)

    source = trial.task.source
    own = Autoencoder.exact(source.moments.mean, source.components)
    traces = [trace(trial.test, trial.test_moments.mean, model, style) for style, model in models.items()]
    traces.append(trace(trial.source, own.centre, own, ("Source, by its own PCA", GREY)))
    traces[-1]["line"]["dash"] = "dot"
    seen = [
        {"type": "line", "x0": ratio, "x1": ratio, "yref": "paper", "y0": 0, "y1": 1, "opacity": 0.25}
        | {"line": {"color": GREY, "width": 6}}
        for ratio in (place(trial.test, flame) for flame in trial.target if by_ratio or flame in trial.test)
    ]
    # A flame that was fitted alone is matched to round-off, which would squash the rest.
    y = charts.error_axis([0.3 * trial.baselines.all_data_pca, 1.0, *(max(line["y"]) for line in traces)])
    return charts.chart(
        "Error by flame (grey bars: fitted on)",
        traces,
        charts.axis("Equivalence ratio φ" if by_ratio else "Flame, in the order of the files"),
        y,
        shapes=seen,
    )


def error_by_scalar(trial: Trial, model: Autoencoder, style: Styled, count: int = 10) -> Figure:
    errors = squared_errors(model, trial.test_moments)
    worst = errors.argsort()[::-1][:count]
    names = [as_text(trial.scaling.names[index]) for index in worst]
    bars = {
        "type": "bar",
        "x": names,
        "y": (100 * errors[worst] / errors.sum()).tolist(),
        "marker": {"color": style[1]},
    }
    x, y = charts.axis("", type="category"), charts.axis("Share of the squared error [%]")
    return charts.chart("Scalars that carry the error", [bars], x, y)


def _distance(points: Flame, flame: Flame) -> Floats:
    """In millimetres from the flame's front. Without one, the rows' numbers."""
    if points.position is None or not flame.has_front:
        return np.arange(1.0, len(points.states) + 1)
    return 1e3 * (points.position - flame_front(flame)[0])
