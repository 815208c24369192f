"""Figures with beta along the bottom."""

from collections.abc import Mapping, Sequence

import numpy as np
from plotly.colors import sample_colorscale

from flamelens.figures.manifold import charts
from flamelens.figures.manifold.charts import Figure, Trace
from flamelens.figures.style import GREY, translucent
from flamelens.trainers.manifold.settings import Method
from flamelens.trainers.manifold.trial import BetaCurve, Trial


def error_curve(trial: Trial, method: Method, beta: float, extra: Sequence[Trace] = ()) -> Figure:
    """NRMSE against beta with its baselines, the automatic and the best beta, and a cursor at `beta`."""
    name, colour = charts.method_style(method)
    curve, baselines, automatic = trial.curve(method), trial.baselines, trial.auto_beta(method)
    rival = method.rival
    rival_error = trial.error_at(trial.auto_beta(rival), rival)

    def mark(at: float, label: str, size: int, symbol: str) -> Trace:
        x = charts.on_beta_axis([at])
        return charts.dots(x, [trial.error_at(at, method)], label, colour, size=size, symbol=symbol)

    traces = [
        charts.over_beta(curve.betas, curve.errors, name, colour),
        charts.level(baselines.no_transfer, "No transfer", charts.NO_TRANSFER),
        charts.level(baselines.source_pca, "Source PCA", charts.SOURCE_PCA),
        charts.level(baselines.all_data_pca, "All-data PCA", charts.ALL_DATA),
        charts.level(rival_error, *charts.method_style(rival)),
        mark(automatic, "Automatic β", 17, "diamond-open"),
        mark(curve.best_beta, "Best in hindsight", 10, "star"),
        mark(beta, "", 11, "circle"),
    ]
    y = charts.error_axis([*curve.errors, baselines.source_pca, baselines.all_data_pca, rival_error])
    # A trace rather than a shape: with the layout unchanged, a drag redraws only the traces.
    cursor = charts.line(charts.on_beta_axis([beta, beta]), 10 ** np.array(y["range"]), "Slider", colour)
    cursor |= {
        "line": {"color": translucent(colour, 0.3), "width": 8},
        "showlegend": False,
        "hoverinfo": "skip",
    }
    return charts.chart("Error on the whole target", [*traces, cursor, *extra], charts.beta_axis(), y)


def error_curves(title: str, curves: Mapping[str, BetaCurve], floor: float) -> Figure:
    traces = _family({name: (curve.betas, curve.errors) for name, curve in curves.items()})
    best = [(curve.best_beta, curve.best_error) for curve in curves.values()]
    x, y = np.transpose(best)
    traces += [
        charts.dots(charts.on_beta_axis(x), y, "Best", GREY, size=8, symbol="star"),
        charts.level(floor, "All-data PCA", charts.ALL_DATA),
    ]
    return charts.chart(title, traces, charts.beta_axis(), charts.error_axis())


def noise_curves(curves: Mapping[str, BetaCurve], held: float) -> Figure:
    traces = _family({name: (curve.betas, curve.noises) for name, curve in curves.items()})
    traces.append(charts.level(held, "The source's", charts.SOURCE_PCA))
    y = charts.log_axis("Noise level [source ranges]")
    return charts.chart("Noise level, when it is inferred", traces, charts.beta_axis(), y)


def _family(lines: Mapping[str, tuple[Sequence[float], np.ndarray]]) -> list[Trace]:
    # Viridis without its ends, which vanish on dark and on light.
    colours = sample_colorscale("Viridis", np.linspace(0.3, 0.92, len(lines)).tolist())
    return [
        charts.over_beta(betas, values, name, colour)
        for (name, (betas, values)), colour in zip(lines.items(), colours, strict=True)
    ]
