"""The Import page's preview, and its choices about columns, geometry and regions."""

from collections.abc import Callable
from pathlib import Path

import pandas as pd
import streamlit as st

from flamelens.errors import FlamelensError
from flamelens.figures.preview import sample_figure
from flamelens.workflows.importing.injector import WALLS
from flamelens.workflows.importing.options import GEOMETRIES, ImportOptions, listed_names
from flamelens.workflows.importing.preview import Preview, likely_manifests, mapped, preview, sample_solution
from flamelens.workflows.importing.upload import Upload
from pages.widgets.live import show_panel
from pages.widgets.remembering import remembered
from pages.widgets.text import plain_caption, plain_error

_BOUNDS = ["x from", "x to", "y from", "y to"]


def show_form(upload: Upload, start: Callable[[Path, ImportOptions], None]) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        manifest = st.selectbox("Table of cases", likely_manifests(upload), format_func=upload.shown)
        geometry = st.selectbox(
            "Geometry", GEOMETRIES, help="Auto takes a wedge, or a column r, as axisymmetric."
        )
        cut = st.text_input("Slice of 3D files", placeholder="z=0")
        coordinates = listed_names(
            st.text_input("Coordinates", placeholder="x,y", help="If they have other names.")
        )
        button = st.container(width="content")
    walls = _injector_walls() if geometry == "injector" else {}
    chosen = ImportOptions(geometry=geometry, slice=cut, coordinates=coordinates, walls=walls)
    found = remembered(
        "import.preview", (manifest, coordinates), lambda: preview(upload, manifest, coordinates)
    )

    mapping, sample = st.columns([5, 4])
    with mapping:
        st.caption("Columns. Untick what you do not need, rename the rest, and add missing units.")
        edited = st.data_editor(found.columns, hide_index=True, disabled=["Column", "Kind", "Range"])
        st.caption("Regions in which to report errors, as boxes. Without any, the domain is cut into thirds.")
        empty = pd.DataFrame(
            {"Region": pd.Series(dtype=str)} | {name: pd.Series(dtype=float) for name in _BOUNDS}
        )
        regions = st.data_editor(empty, num_rows="dynamic", hide_index=True)
    options = mapped(chosen, found.columns, edited, regions)
    with sample:
        _show_sample(upload, found, options)
        st.dataframe(found.cases, hide_index=True, height=180)
    button.button("Import and train", type="primary", on_click=start, args=(manifest, options))


def _injector_walls() -> dict[str, str]:
    st.caption("Each wall is a size in mm, or the name of a parameter. The faceplate lies at x = 0.")
    with st.container(horizontal=True):
        return {
            name: st.text_input(name.replace("_", " ").capitalize(), edge.parameter or f"{edge.offset:g}")
            for name, edge in WALLS.items()
        }


def _show_sample(upload: Upload, found: Preview, options: ImportOptions) -> None:
    try:
        figure = remembered(
            "import.sample",
            (found.sample, options),
            lambda: sample_figure(*sample_solution(upload, found.sample, options)),
        )
    except FlamelensError as error:
        plain_error("The first case cannot be read like this.", error)
    else:
        plain_caption(f"{found.sample.file}, as it will be read. Solids are grey.")
        show_panel("sample", figure)
