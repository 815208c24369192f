"""Explore in Chromium: launch to first map, slider to settled pixels, and frames a second in a drag.

    python -m benchmarks.explore_latency [--baseline APP.py] [--model NAME]

The baseline is any Streamlit app with a slider and its maps in `st.container(key="maps")`. Times come from
the frames that Chromium paints. Moves alternate between the apps, so both meet the same machine.
"""

import argparse
import base64
import io
import sys
import time
from contextlib import ExitStack
from statistics import median

import numpy as np
from PIL import Image

from tests import serving

STREAMLIT = [sys.executable, "-m", "streamlit", "run"]
VIEWPORT = {"width": 1400, "height": 950}
SHRINK = 4
MOVES = 10
DRAG_SECONDS = 3


class Film:
    """Every frame that the browser paints of one page's maps."""

    def __init__(self, page, slider, maps):
        self.page, self.frames = page, []
        self.track = page.locator(slider).first.bounding_box()
        self.area = page.locator(maps).bounding_box()
        page.evaluate(
            """['pointerdown', 'pointerup'].forEach(name => addEventListener(
                name, event => window[name] = performance.timeOrigin + event.timeStamp, true))"""
        )
        self.session = page.context.new_cdp_session(page)
        self.session.on("Page.screencastFrame", self._keep)
        self.session.send("Page.startScreencast", {"format": "png", "maxWidth": VIEWPORT["width"] // SHRINK})

    def stop(self):
        self.session.remove_listener("Page.screencastFrame", self._keep)
        self.page.wait_for_timeout(300)

    def _keep(self, frame):
        self.frames.append((1000 * frame["metadata"]["timestamp"], frame["data"]))
        self.session.send("Page.screencastFrameAck", {"sessionId": frame["sessionId"]})

    def point_at(self, share):
        self.page.mouse.move(
            self.track["x"] + share * self.track["width"], self.track["y"] + self.track["height"] / 2
        )

    def rest(self):
        seen = None
        while seen != len(self.frames):
            seen = len(self.frames)
            self.page.wait_for_timeout(1200)
            serving.settle(self.page)

    def changes(self):
        """When the maps changed. The last frame is kept, for the next call to compare with."""
        x, y, width, height = (self.area[key] / SHRINK for key in ("x", "y", "width", "height"))
        times, shown = [], None
        for at, data in sorted(self.frames):
            image = Image.open(io.BytesIO(base64.b64decode(data))).convert("RGB")
            pixels = np.asarray(image.crop((x, y, x + width, y + height)), int)
            if shown is None:
                shown = pixels
            elif np.mean(np.abs(pixels - shown).max(axis=-1) > 6) > 0.002:
                times.append(at)
                shown = pixels
        self.frames = [max(self.frames)]
        return times

    def latency(self, share, *, sent_on):
        self.point_at(share)
        self.page.mouse.down()
        self.page.mouse.up()
        self.rest()
        return self.changes()[-1] - self.page.evaluate(sent_on)

    def frame_rate(self):
        self.point_at(0.05)
        self.page.mouse.down()
        self.rest()
        self.changes()
        start = time.time()
        while (elapsed := time.time() - start) < DRAG_SECONDS:
            self.point_at(0.05 + 0.9 * elapsed / DRAG_SECONDS)
            time.sleep(0.004)
        self.page.mouse.up()
        return sum(at < 1000 * (start + elapsed) for at in self.changes()) / elapsed


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--baseline")
    parser.add_argument("--model", help="As the page lists it")
    options = parser.parse_args()
    with ExitStack() as stack:
        browser = stack.enter_context(serving.chromium())
        page = browser.new_page(viewport=VIEWPORT)
        launched = time.monotonic()
        url = stack.enter_context(serving.server([*STREAMLIT, "app.py"]))
        page.goto(url + (f"/?model={options.model}" if options.model else ""), wait_until="commit")
        page.wait_for_function("document.querySelector('.maps canvas')")
        print(f"Launch to first map: {time.monotonic() - launched:.1f} s")
        serving.settle(page)
        # st.slider sends on release, and ours on the press.
        films = {"flamelens": (Film(page, "input[name=d_c]", ".maps"), "pointerdown")}
        if options.baseline:
            other = browser.new_page(viewport=VIEWPORT)
            other.goto(stack.enter_context(serving.server([*STREAMLIT, options.baseline])))
            other.locator(".js-plotly-plot").nth(4).wait_for()
            films["baseline"] = (
                Film(other, "[data-testid=stSlider] [role=group]", ".st-key-maps"),
                "pointerup",
            )

        times = {name: [] for name in films}
        shares = np.random.default_rng(0).uniform(0.1, 0.3, MOVES + 1) + 0.55 * (np.arange(MOVES + 1) % 2)
        for share in shares:
            for name, (film, sent_on) in films.items():
                times[name].append(film.latency(share, sent_on=sent_on))
        medians = {name: median(each[1:]) for name, each in times.items()}
        for name, value in medians.items():
            print(f"{name}: {value:.0f} ms to settled pixels, {value / medians['flamelens']:.1f} times ours")
        print(f"Drag: {films['flamelens'][0].frame_rate():.1f} frames a second")
        for film, _ in films.values():
            film.stop()


if __name__ == "__main__":
    main()
