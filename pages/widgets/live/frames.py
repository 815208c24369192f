"""What a live view shows, and its bytes on the wire."""

from collections.abc import Mapping
from typing import Any, TypeAlias

import msgspec
import numpy as np
import plotly.graph_objects as go
import plotly.io as pio
from isal import isal_zlib

from flamelens.arrays import Floats
from flamelens.figures.maps import MapSheet
from flamelens.figures.tables import Cards, csv_text, figure_rows, map_rows

Panel: TypeAlias = str | Cards | MapSheet | go.Figure | dict[str, Any]
"""Text, cards, field maps, or a Plotly figure. A figure as a dict skips Plotly's slow validation."""

Frame = Mapping[str, Panel]

# The browser supplies the theme. Applying one here costs each figure more than its data does.
pio.templates.default = "none"

_LEVELS = 1022  # so that a value is right to 0.05 % of its map's range
_JUMP = -128


def encode(frame: Frame) -> bytes:
    """A JSON header's length, the header, then the arrays that it points to; all deflated."""
    arrays = bytearray()
    offsets: dict[int, int] = {}

    def point_to(array: np.ndarray) -> dict[str, Any]:
        if id(array) not in offsets:
            offsets[id(array)] = len(arrays)
            arrays.extend(array.tobytes())
            arrays.extend(bytes(-len(arrays) % 8))  # typed arrays must be aligned
        return {"dtype": array.dtype.name, "offset": offsets[id(array)], "length": array.size}

    # Two panels may show the same values, which then travel once.
    sheets = [panel for panel in frame.values() if isinstance(panel, MapSheet)]
    shown = {id(picture.values): picture.values for sheet in sheets for picture in sheet.pictures}
    levels = {key: _levels(values) for key, values in shown.items()}
    panels = {name: _plain(panel, levels) for name, panel in frame.items()}
    header = msgspec.json.encode(panels, enc_hook=point_to)
    header += b" " * (-len(header) % 8)
    return isal_zlib.compress(len(header).to_bytes(8, "little") + header + arrays, level=1)


def panel_csv(panel: Panel) -> str:
    if isinstance(panel, str):
        return csv_text([[panel]])
    if isinstance(panel, Cards):
        return csv_text(panel.rows)
    return csv_text(map_rows(panel) if isinstance(panel, MapSheet) else figure_rows(panel))


def _levels(values: Floats) -> dict[str, Any]:
    """A cell's value is `offset + step * level`, and level 0 is solid.

    Levels travel as their changes along x, a byte each. `_JUMP` stands for the next of the larger `jumps`.
    """
    low, high = float(np.fmin.reduce(values, None)), float(np.fmax.reduce(values, None))
    step = (high - low) / _LEVELS or 1.0
    levels = np.fmax((values - low) / step + 1.5, 0).astype(np.int16)
    changes = np.diff(levels, axis=0, prepend=np.int16(0))
    small, large = changes.astype(np.int8), np.abs(changes) >= -_JUMP
    small[large] = _JUMP
    return {"changes": small, "jumps": changes[large], "offset": low - step, "step": step}


def _plain(panel: Panel, levels: Mapping[int, dict[str, Any]]) -> dict[str, Any]:
    if isinstance(panel, str):
        return {"text": panel}
    if isinstance(panel, Cards):
        return {"cards": panel.cards}
    # Figures travel as text, so that the browser can cheaply see which did not change.
    if isinstance(panel, MapSheet):
        pictures = [vars(each) | {"values": levels[id(each.values)]} for each in panel.pictures]
        return {"figure": msgspec.json.encode(panel.figure).decode(), "pictures": pictures}
    return {"figure": pio.to_json(panel, validate=False)}
