"""One case up close: its mesh, the mesh's quality, and how the two fidelities differ along x."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import plotly.graph_objects as go
import pyvista as pv

from flamelens.analysis.profiles import cross_section_average
from flamelens.figures.maps import Colours, Map, MapSheet, stacked_maps
from flamelens.figures.style import BLUE, CHART_LAYOUT, FIDELITY_COLOURS, as_text
from flamelens.study.cases import Fidelity
from flamelens.study.description import Description
from flamelens.study.headers import with_unit
from flamelens.study.solution import Solution

_MOST_EDGES = 200_000
_QUALITY = {"aspect_ratio": "Aspect ratio", "area": "Cell area"}


def mesh_map(mesh: pv.DataSet, solution: Solution, description: Description, colours: Colours) -> MapSheet:
    """The cells' edges over the first field. Of a very fine mesh, a random share of them."""
    edges, field = mesh.extract_all_edges(), description.fields[0]
    ends, title = edges.lines.reshape(-1, 3)[:, 1:], f"The mesh, over {field.header}"
    if len(ends) > _MOST_EDGES:
        title += f" ({_MOST_EDGES:,} of its {len(ends):,} edges)"
        ends = np.random.default_rng(0).choice(ends, _MOST_EDGES, replace=False)
    shown = Map(title, field.unit, colours, solution.grid, solution.fields[field.name], label=field.name)
    drawn = replace(shown, edges=np.asarray(edges.points[:, :2], np.float32)[ends])
    return stacked_maps([drawn], description.geometry, height=300)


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
            figure.update_xaxes(
                title_text=as_text(description.geometry.x.header), range=description.geometry.x.extent
            )
            figure.update_yaxes(title_text=as_text(title))
    return figures
