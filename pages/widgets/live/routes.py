"""The HTTP routes behind live views. A frame over HTTP spares a rerun of the page."""

import secrets
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from importlib.resources import files
from pathlib import Path
from weakref import WeakValueDictionary

import streamlit as st
from anyio import CapacityLimiter, to_thread
from starlette.requests import Request
from starlette.responses import FileResponse, PlainTextResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from flamelens.errors import FlamelensError
from pages.widgets.live.frames import Frame, encode, panel_csv

PREFIX = f"/{st.get_option('server.baseUrlPath').strip('/')}".rstrip("/") + "/flamelens"
STATIC = Path(__file__).parent / "static"
_DEFLATED = {"Content-Encoding": "deflate"}
# Compressing Plotly's script would cost more time than it saves on a local network.
_UNCOMPRESSED = {"Content-Encoding": "identity"}
_UNCACHED = {"Cache-Control": "no-store"}
# More frames at once would only fight over the interpreter's lock. With two, a slow one holds nobody up.
_DRAWING = CapacityLimiter(2)


@dataclass
class Feed:
    """One visitor's source of frames. Their session holds it, so it ends when the session does."""

    draw: Callable[[dict[str, float]], Frame]
    limits: Mapping[str, tuple[float, float]]
    token: str = field(default_factory=secrets.token_urlsafe)
    revision: int = 0
    inputs: object = None

    def __post_init__(self) -> None:
        _FEEDS[self.token] = self

    def checked(self, values: Mapping[str, str | float]) -> dict[str, float]:
        """The browser's values, each within its slider's ends."""
        return {name: max(low, min(high, float(values[name]))) for name, (low, high) in self.limits.items()}


_FEEDS: WeakValueDictionary[str, Feed] = WeakValueDictionary()


async def _frame_in_turn(request: Request) -> Response:
    return await to_thread.run_sync(_frame, request, limiter=_DRAWING)


def _frame(request: Request) -> Response:
    """The whole frame, or the numbers of the one panel that the path names."""
    feed = _FEEDS.get(request.path_params["token"])
    if feed is None:
        return PlainTextResponse("This view has expired. Reload the page.", status_code=404)
    try:
        values = feed.checked(request.query_params)
    except (KeyError, ValueError):
        return PlainTextResponse("The sliders have changed. Reload the page.", status_code=400)
    try:
        frame = feed.draw(values)
    except FlamelensError as error:
        return PlainTextResponse(str(error), status_code=422)
    if (name := request.path_params.get("panel")) is None:
        return Response(encode(frame), headers=_DEFLATED | _UNCACHED)
    if name not in frame:
        return PlainTextResponse("This chart is no longer shown. Reload the page.", status_code=404)
    # The byte-order mark tells spreadsheets that the text is UTF-8.
    return Response(panel_csv(frame[name]).encode("utf-8-sig"), media_type="text/csv", headers=_UNCACHED)


def _plotly(request: Request) -> Response:
    return FileResponse(str(files("plotly") / "package_data" / "plotly.min.js"), headers=_UNCOMPRESSED)


ROUTES = [
    Route(PREFIX + "/frame/{token}", _frame_in_turn),
    Route(PREFIX + "/frame/{token}/{panel:path}.csv", _frame),
    Route(PREFIX + "/plotly.min.js", _plotly),
    Mount(PREFIX, StaticFiles(directory=STATIC)),
]
