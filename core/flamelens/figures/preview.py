"""One case of an upload, to check that it is read as meant."""

import numpy as np
import plotly.graph_objects as go

from flamelens.figures.style import GREY, as_text
from flamelens.study.solution import Solution


def sample_figure(solution: Solution, axes: tuple[str, str]) -> go.Figure:
    """The solution's first field, with solids in grey."""
    (name, values), grid = next(iter(solution.fields.items())), solution.grid
    bar = {"title": as_text(name), "thickness": 10}
    heat = go.Heatmap(
        x=grid.x_faces, y=grid.y_faces, z=values.T.astype(np.float32), colorscale="Viridis", colorbar=bar
    )
    figure = go.Figure(heat).update_layout(
        height=230, margin={"l": 50, "r": 10, "t": 10, "b": 40}, plot_bgcolor=GREY
    )
    figure.update_xaxes(title_text=axes[0], showgrid=False, zeroline=False)
    return figure.update_yaxes(title_text=axes[1], showgrid=False, zeroline=False)
