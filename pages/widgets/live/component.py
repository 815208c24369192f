"""The Streamlit side of a live view."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from typing import Any

import streamlit as st

from pages.widgets.live.frames import Frame, Panel
from pages.widgets.live.routes import PREFIX, STATIC, Feed
from pages.widgets.remembering import remembered


@dataclass(frozen=True)
class Slider:
    """With `stops`, the value is an index (low 0, step 1) and `stops[index]` is what the visitor reads."""

    name: str
    label: str
    low: float
    high: float
    step: float
    value: float
    unit: str = ""
    stops: Sequence[str] = ()


_COMPONENT = st.components.v2.component(
    "flamelens_live",
    css=(STATIC / "view.css").read_text(encoding="utf-8"),
    js=f'const view = await import(location.origin + "{PREFIX}/view.js");\nexport default view.render;',
    isolate_styles=False,  # Plotly puts its styles in the document's head
)


def live_view(
    key: str,
    draw: Callable[[dict[str, float]], Frame],
    *,
    rows: Sequence[Sequence[str]],
    sliders: Sequence[Slider] = (),
    on_release: Callable[[dict[str, float]], None] | None = None,
    on_click: Callable[[Any], None] | None = None,
    inputs: object = None,
) -> None:
    """Shows `draw(values)` below the sliders, again at each of their moves and each rerun of the page.

    `rows` lays out the frame's panels by name. A name is also the panel's CSS class, and a figure's
    `layout.height` sets its height. The panels together have the class `panels`.

    `draw` runs outside the page's thread, so it must not call Streamlit. The page owns the sliders'
    values: `on_release` gets them before the rerun that follows a move, and should store them where
    `sliders` are built from. `on_click` gets the `customdata` of a clicked point.

    `inputs` may name all that `draw` depends on besides the sliders. A rerun then fetches no frame unless
    they have changed.
    """
    widget = f"view.{key}"  # apart from the names under which pages keep their own state
    limits = {slider.name: (slider.low, slider.high) for slider in sliders}
    feed = remembered(f"{widget}.feed", None, lambda: Feed(draw, limits))
    feed.draw, feed.limits = draw, limits
    feed.revision += inputs is None or inputs != feed.inputs
    feed.inputs = inputs

    def released() -> None:
        move = st.session_state[widget]["released"]
        st.session_state[f"{widget}.move"] = move["move"]
        if on_release:
            on_release(feed.checked(move["values"]))

    def clicked() -> None:
        if on_click:
            on_click(st.session_state[widget]["clicked"])

    _COMPONENT(
        key=widget,
        data={
            "url": f"{PREFIX}/frame/{feed.token}",
            "revision": feed.revision,
            "move": st.session_state.get(f"{widget}.move", 0),
            "rows": rows,
            "sliders": [asdict(slider) for slider in sliders],
            "clickable": on_click is not None,
        },
        on_released_change=released,
        on_clicked_change=clicked,
    )


def show_panel(key: str, panel: Panel, *, on_click: Callable[[Any], None] | None = None) -> None:
    """One panel without sliders. Unlike `st.plotly_chart`, it keeps its zoom when its data changes."""
    live_view(key, lambda _: {key: panel}, rows=[[key]], on_click=on_click)


def show_panels(key: str, frame: Frame, *, columns: int = 3) -> None:
    """Panels without sliders, in rows of `columns`."""
    names = list(frame)
    live_view(key, lambda _: frame, rows=[names[at : at + columns] for at in range(0, len(names), columns)])
