"""Figures with the size of the target sample along the bottom."""

from collections.abc import Sequence
from typing import Any

from flamelens.figures.manifold import charts
from flamelens.figures.manifold.charts import Figure
from flamelens.figures.style import PURPLE
from flamelens.trainers.manifold.sample_sizes import SizeResult
from flamelens.trainers.manifold.settings import Method


def error_by_size(results: Sequence[SizeResult], method: Method, unit: str) -> Figure:
    sizes, (_, colour) = [result.size for result in results], charts.method_style(method)
    traces = [
        charts.linked_dots(
            sizes, [r.baselines.no_transfer for r in results], "No transfer", charts.NO_TRANSFER
        ),
        charts.line(
            sizes, [r.baselines.source_pca for r in results], "Source PCA", charts.SOURCE_PCA, dash="dash"
        ),
        charts.linked_dots(sizes, [r.best_penalty for r in results], "Best L2 penalty", PURPLE),
        charts.line(sizes, [r.curve.best_error for r in results], "Best β", colour),
        charts.dots(sizes, [r.auto_error for r in results], "Automatic β", colour, symbol="diamond-open"),
        charts.line(
            sizes, [r.baselines.all_data_pca for r in results], "All-data PCA", charts.ALL_DATA, dash="dash"
        ),
    ]
    return charts.chart("Error by sample size", traces, _size_axis(sizes, unit), charts.error_axis())


def beta_by_size(results: Sequence[SizeResult], method: Method, unit: str) -> Figure:
    sizes, (_, colour) = [result.size for result in results], charts.method_style(method)
    best, automatic = [r.curve.best_beta for r in results], [r.auto_beta for r in results]
    traces = [
        charts.linked_dots(sizes, charts.on_beta_axis(best), "Best in hindsight", colour),
        charts.dots(sizes, charts.on_beta_axis(automatic), "Automatic", colour, symbol="diamond-open"),
    ]
    return charts.chart("Best β by sample size", traces, _size_axis(sizes, unit), charts.beta_axis())


def _size_axis(sizes: list[int], unit: str) -> dict[str, Any]:
    return charts.log_axis(f"Target {unit}", tickvals=sizes)
