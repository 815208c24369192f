"""Sliders whose pictures follow the finger. Python computes every frame; the browser only shows it."""

from pages.widgets.live.component import Slider, live_view, show_panel
from pages.widgets.live.frames import Frame
from pages.widgets.live.routes import ROUTES

__all__ = ["ROUTES", "Frame", "Slider", "live_view", "show_panel"]
