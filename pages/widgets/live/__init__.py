"""Sliders whose pictures follow the finger. Python computes every frame; the browser only shows it."""

from pages.widgets.live.component import Slider, live_view, show_panel, show_panels
from pages.widgets.live.frames import Frame, Panel
from pages.widgets.live.routes import ROUTES

__all__ = ["ROUTES", "Frame", "Panel", "Slider", "live_view", "show_panel", "show_panels"]
