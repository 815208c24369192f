"""What every figure shares: colours that read in light and dark, and safe labels."""

import html

# Okabe and Ito's palette, which colour-blind readers can tell apart.
ORANGE, SKY, GREEN, BLUE, VERMILION, PURPLE = "#e69f00", "#56b4e9", "#009e73", "#0072b2", "#d55e00", "#cc79a7"
GREY = "#8a8f98"
FIDELITY_COLOURS = {"low": GREY, "high": BLUE}
MODEL_COLOURS = (VERMILION, GREEN, PURPLE, ORANGE, SKY, BLUE)
LEGEND_ABOVE = {"orientation": "h", "x": 0, "y": 1, "yref": "container", "yanchor": "top"}
CHART_LAYOUT = {"height": 300, "margin": {"l": 55, "r": 10, "t": 36, "b": 45}, "legend": LEGEND_ABOVE}
LOG_AXIS = {"type": "log", "dtick": "D2", "minorloglabels": "complete"}


def as_text(name: str) -> str:
    """Plotly reads tags in any label, so names from a study are escaped."""
    return html.escape(name, quote=False)


def translucent(colour: str, opacity: float) -> str:
    red, green, blue = bytes.fromhex(colour[1:])
    return f"rgba({red},{green},{blue},{opacity})"
