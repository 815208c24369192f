"""What a live view shows, and its bytes on the wire."""

from collections.abc import Mapping
from typing import Any, TypeAlias

import msgspec
import numpy as np
import plotly.graph_objects as go
import plotly.io as pio

from flamelens.figures.maps import MapSheet
from flamelens.figures.tables import Cards, csv_text, figure_rows, map_rows

Panel: TypeAlias = str | Cards | MapSheet | go.Figure | dict[str, Any]
"""Text, cards, field maps, or a Plotly figure. A figure as a dict skips Plotly's slow validation."""

Frame = Mapping[str, Panel]


def encode(frame: Frame) -> bytes:
    """A JSON header's length, the header, then the arrays that it points to."""
    arrays = bytearray()
    offsets: dict[int, int] = {}

    def point_to(array: np.ndarray) -> dict[str, Any]:
        if id(array) not in offsets:
            offsets[id(array)] = len(arrays)
            arrays.extend(array.tobytes())
            arrays.extend(bytes(-len(arrays) % 8))  # typed arrays must be aligned
        return {"dtype": array.dtype.name, "offset": offsets[id(array)], "length": array.size}

    header = msgspec.json.encode({name: _plain(panel) for name, panel in frame.items()}, enc_hook=point_to)
    header += b" " * (-len(header) % 8)
    return len(header).to_bytes(8, "little") + header + arrays


def panel_csv(panel: Panel) -> str:
    if isinstance(panel, str):
        return csv_text([[panel]])
    if isinstance(panel, Cards):
        return csv_text(panel.rows)
    return csv_text(map_rows(panel) if isinstance(panel, MapSheet) else figure_rows(panel))


def _plain(panel: Panel) -> dict[str, Any]:
    if isinstance(panel, str):
        return {"text": panel}
    if isinstance(panel, Cards):
        return {"cards": panel.cards}
    # Figures travel as text, so that the browser can cheaply see which did not change.
    if isinstance(panel, MapSheet):
        return {"figure": msgspec.json.encode(panel.figure).decode(), "pictures": panel.pictures}
    return {"figure": pio.to_json(panel, validate=False)}
