"""What a PC transport solver would get from a manifold."""

import numpy as np
from plotly.colors import get_colorscale

from flamelens.analysis.manifold.transport import TransportCheck
from flamelens.figures.manifold import charts
from flamelens.figures.manifold.charts import Figure
from flamelens.figures.style import GREY


def source_parity(check: TransportCheck, mode: int, style: tuple[str, str]) -> Figure:
    """The source term of PC `mode` (from 1) at reconstructed states against that at the true ones."""
    true, rebuilt = check.true_sources[:, mode - 1], check.rebuilt_sources[:, mode - 1]
    ends = [true.min(), true.max()]
    traces = [charts.dots(true, rebuilt, *style, size=4), charts.line(ends, ends, "Exact", GREY, dash="dash")]
    x, y = (charts.axis(f"At the {states} states [kg/(m³ s)]") for states in ("true", "reconstructed"))
    return charts.chart(f"Source term of PC {mode}", traces, x, y)


def diffusion_map(check: TransportCheck) -> Figure:
    matrix = 1e4 * check.mean_diffusion
    heat = {
        "type": "heatmap",
        "x0": 1,
        "y0": 1,
        "z": np.round(matrix, 4).tolist(),
        "zmid": 0,
        "colorscale": get_colorscale("RdBu_r"),
        "colorbar": {"thickness": 10, "outlinewidth": 0, "title": {"text": "cm²/s"}},
        "hovertemplate": "PC %{y} from PC %{x}: %{z:.3g} cm²/s<extra></extra>",
    }
    x, y = charts.axis("Gradient of PC"), charts.axis("Flux of PC", autorange="reversed")
    margin = {"l": 58, "r": 12, "t": 32, "b": 44}
    return charts.chart("Diffusion matrix, averaged over the target", [heat], x, y, margin=margin)
