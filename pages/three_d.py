"""3D: the cut-away hardware with its predicted fields."""

import streamlit as st

from flamelens.errors import FlamelensError
from flamelens.figures.comparison import field_colours
from flamelens.figures.scene.meshes import Scene, build_scene
from flamelens.figures.scene.plotly_view import colour_bar_figure, scene_figure
from flamelens.figures.scene.vtk_view import export_scene
from flamelens.study.geometry import Design
from flamelens.workflows.volume import volume_vtu
from pages.widgets.design import (
    STATION,
    current_design,
    design_sliders,
    set_design,
    set_station,
    station_slider,
)
from pages.widgets.downloads import SlowDownload
from pages.widgets.live import Frame, live_view, show_panel
from pages.widgets.study import current_study, pick_field, pick_model
from pages.widgets.text import plain_caption, plain_error
from pages.widgets.vtk_viewer import show_vtk
from pages.widgets.waiting import needed

HEIGHT = 520

study = current_study()
description = study.description
design = current_design(study)

with st.container(horizontal=True, vertical_alignment="center"):
    kind, model = pick_model(study)
    field = pick_field(study)
    st.space("stretch")
    viewer = st.segmented_control(
        "Viewer",
        ["Live", "VTK"],
        default="Live",
        required=True,
        key="viewer",
        bind="query-params",
        label_visibility="collapsed",
    )
    volume = SlowDownload(
        "prediction.vtu",
        lambda _: volume_vtu(model.predict(design), axisymmetric=description.geometry.axisymmetric),
    )
    volume.button(
        "Download VTU",
        icon=":material/download:",
        help="The fluid with every predicted field, revolved if it has an axis, for ParaView.",
    )
volume.show_progress()


def scene_at(values: Design) -> Scene:
    prediction = model.predict(values)
    colours = field_colours(study)[field.name]
    return build_scene(
        description,
        values,
        prediction.grid,
        prediction.fields,
        field=field,
        colours=colours,
        station=values[STATION],
    )


def draw(values: Design) -> Frame:
    return (
        {"scene": scene_figure(scene_at(values), description.geometry, height=HEIGHT)}
        if viewer == "Live"
        else {}
    )


def remember(values: dict[str, float]) -> None:
    set_station(values)
    set_design({name: values[name] for name in design})


sliders = [*design_sliders(study, design), station_slider(study, design, "Cross-section")]
live_view(
    "scene",
    draw,
    rows=[["scene"]] if viewer == "Live" else [],
    sliders=sliders,
    on_release=remember,
    inputs=(model, field, viewer),
)

if viewer == "VTK":
    values = {slider.name: slider.value for slider in sliders}
    scene = scene_at(values)
    try:
        html = needed("VTK", (model, field, values), "Exporting the scene", lambda _: export_scene(scene))
    except FlamelensError as error:
        plain_error("The VTK viewer failed. The live viewer shows the same scene.", error)
    else:
        show_vtk(html, height=HEIGHT - 60)
        show_panel("colour-bar", colour_bar_figure(scene))

surfaces = (
    "".join(f"The surface ({line.label}) and a" for line in description.isolines[:1]) or "The mid-plane and a"
)
plain_caption(
    f"{surfaces} cross-section, coloured by predicted {field.header}. The hardware's upper half is cut away. "
    f"Drag to turn, scroll to zoom. {description.truth}"
)
