"""One case up close: its mesh, the mesh's quality, and how the two fidelities differ along x."""

from collections.abc import Mapping

import numpy as np
import plotly.graph_objects as go
import pyvista as pv

from flamelens.analysis.profiles import cross_section_average
from flamelens.figures.style import BLUE, CHART_LAYOUT, FIDELITY_COLOURS, as_text
from flamelens.study.cases import Fidelity
from flamelens.study.description import Description
from flamelens.study.headers import with_unit
from flamelens.study.solution import Solution

_MOST_EDGES = 60_000
_QUALITY = {"aspect_ratio": "Aspect ratio", "area": "Cell area"}


def mesh_figure(mesh: pv.DataSet, description: Description) -> go.Figure:
    edges = mesh.extract_all_edges()
    ends = edges.points[edges.lines.reshape(-1, 3)[:_MOST_EDGES, 1:], :2].astype(np.float32)
    x, y = np.pad(ends, ((0, 0), (0, 1), (0, 0)), constant_values=np.nan).reshape(-1, 2).T
    lines = go.Scatter(x=x, y=y, mode="lines", line={"color": BLUE, "width": 0.5}, hoverinfo="skip")
    figure = go.Figure(lines).update_layout(CHART_LAYOUT, margin_t=10)
    figure.update_xaxes(title_text=_axis_title(description, "x"), showgrid=False)
    return figure.update_yaxes(title_text=_axis_title(description, "y"), showgrid=False)


def quality_figures(mesh: pv.DataSet, description: Description) -> dict[str, go.Figure]:
    """Histograms of PyVista's measures. Their bins are logarithmic, since cells near walls are very thin."""
    quality = mesh.cell_quality(["aspect_ratio", "area"])
    units = {"aspect_ratio": "", "area": f" [{unit}²]" if (unit := description.geometry.x.unit) else ""}
    figures = {}
    for measure, label in _QUALITY.items():
        values = np.asarray(quality[measure])
        counts, edges = np.histogram(np.log10(values[values > 0]).round(3), bins=30)
        steps = go.Scatter(
            x=10**edges, y=np.r_[counts, 0], line={"shape": "hv", "color": BLUE}, fill="tozeroy", mode="lines"
        )
        figure = go.Figure(steps).update_layout(CHART_LAYOUT, height=240)
        figure.update_xaxes(
            title_text=as_text(label + units[measure]), type="log", dtick=1, exponentformat="power"
        )
        figures[measure] = figure.update_yaxes(title_text="Cells")
    return figures


def fidelity_figures(
    solutions: Mapping[Fidelity, Solution], description: Description
) -> dict[str, go.Figure]:
    """Along x: the first field's cross-section average, and each profile that the cases store."""
    field, axisymmetric = description.fields[0], description.geometry.axisymmetric
    figures: dict[str, go.Figure] = {}
    for fidelity, solution in solutions.items():
        average = cross_section_average(solution.grid, solution.fields[field.name], axisymmetric=axisymmetric)
        lines = [(f"Cross-section average of {field.header}", average)]
        for name, values in solution.profiles.items():
            quantity = description.quantity(name)
            lines.append((with_unit(quantity.label, quantity.unit), values))
        for index, (title, values) in enumerate(lines):
            figure = figures.setdefault(f"line-{index}", go.Figure(layout=CHART_LAYOUT | {"height": 360}))
            name = f"{fidelity.capitalize()} fidelity"
            figure.add_scatter(
                x=solution.grid.x, y=values, name=name, mode="lines", line_color=FIDELITY_COLOURS[fidelity]
            )
            figure.update_xaxes(title_text=_axis_title(description, "x"), range=description.geometry.x.extent)
            figure.update_yaxes(title_text=as_text(title))
    return figures


def _axis_title(description: Description, letter: str) -> str:
    axis = getattr(description.geometry, letter)
    return as_text(axis.header)
