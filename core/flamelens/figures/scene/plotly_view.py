"""A scene as a Plotly figure, which redraws quickly and keeps its camera."""

from typing import Any

import numpy as np
import plotly.graph_objects as go
import pyvista as pv

from flamelens.figures.scene.meshes import VALUES, Scene
from flamelens.figures.style import as_text
from flamelens.study.geometry import Geometry

METAL = "#aab0b8"
_LONGEST, _WIDEST = 3.6, 1.3  # in the camera's units


def scene_figure(scene: Scene, geometry: Geometry, *, height: int) -> go.Figure:
    figure = go.Figure(
        go.Mesh3d(**_triangles(scene.hardware), color=METAL, flatshading=True, hoverinfo="skip")
    )
    for name, mesh in scene.coloured.items():
        figure.add_mesh3d(
            **_triangles(mesh),
            intensity=np.asarray(mesh[VALUES], np.float32),
            coloraxis="coloraxis",
            name=as_text(name),
            lighting={"ambient": 0.85, "diffuse": 0.3, "specular": 0},
            hovertemplate=as_text(scene.title) + " = %{intensity:.4g}",
        )
    # Fixed ranges, so that the picture holds still while the design moves.
    (start, end), (bottom, top) = geometry.x.extent, geometry.y.extent
    middle, reach = (0.0, 1.1 * top) if geometry.axisymmetric else ((top + bottom) / 2, 0.55 * (top - bottom))
    along = {
        "range": (start, end),
        "title": as_text(geometry.x.header),
        "showspikes": False,
        "showgrid": False,
        "zeroline": False,
    }
    slenderness = (end - start) / (2 * reach)
    width = min(_LONGEST / slenderness, _WIDEST)
    return figure.update_layout(
        height=height,
        margin={"l": 0, "r": 0, "t": 0, "b": 0},
        scene={
            "xaxis": along,
            "yaxis": {"range": (middle - reach, middle + reach), "visible": False},
            "zaxis": {"range": (-reach, reach), "visible": False},
            "aspectratio": {"x": width * slenderness, "y": width, "z": width},
            "camera": {"eye": {"x": 0.9, "y": -1.9, "z": 1.35}, "center": {"x": 0.2, "y": 0, "z": -0.1}},
        },
        coloraxis=_colour_axis(scene)
        | {"colorbar": {"title": as_text(scene.title), "len": 0.7, "thickness": 12}},
    )


def colour_bar_figure(scene: Scene) -> go.Figure:
    """For viewers whose own colour bar cannot be trusted."""
    bar = {
        "orientation": "h",
        "title": as_text(scene.title),
        "len": 0.6,
        "thickness": 12,
        "y": 0.5,
        "yanchor": "middle",
    }
    dot = go.Scatter(x=[None], y=[None], marker={"color": [scene.colours.low], "coloraxis": "coloraxis"})
    hidden = {"visible": False}
    return go.Figure(dot).update_layout(
        height=60,
        margin={"t": 0, "b": 0},
        xaxis=hidden,
        yaxis=hidden,
        coloraxis=_colour_axis(scene) | {"colorbar": bar},
    )


def _colour_axis(scene: Scene) -> dict[str, Any]:
    return {"colorscale": scene.colours.scale, "cmin": scene.colours.low, "cmax": scene.colours.high}


def _triangles(mesh: pv.PolyData) -> dict[str, np.ndarray]:
    columns = [*np.asarray(mesh.points, np.float32).T, *mesh.regular_faces.T]
    return dict(zip("xyzijk", columns, strict=True))
