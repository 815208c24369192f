"""Explore in Chromium: launch to first map, slider to settled pixels, and frames a second in a drag.

Times come from the frames that Chromium paints. Moves alternate between the apps, so all meet the same
machine. A rival is any Streamlit app with a slider, and its picture in `st.container(key="maps")`.
"""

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
LOCAL = ["--server.address", "127.0.0.1", "--browser.gatherUsageStats", "false"]
VIEWPORT = {"width": 1400, "height": 950}
SHRINK = 4
MOVES = 10
DRAGS, DRAG_SECONDS = 3, 3
# The maps' CSV link changes with each frame that is shown.
COUNT_FRAMES = """() => {
    const link = document.querySelector('.maps .numbers');
    let shown = link.href;
    window.painted = 0;
    cancelAnimationFrame(window.looking);
    const look = () => {
        window.painted += link.href != shown;
        shown = link.href;
        window.looking = requestAnimationFrame(look);
    };
    look();
}"""


class Film:
    """Every frame that the browser paints of one page's maps."""

    def __init__(self, page, slider, maps):
        self.page, self.frames = page, []
        self.track = slider.bounding_box()
        self.area = page.locator(maps).bounding_box()
        page.evaluate(
            """['pointerdown', 'pointerup'].forEach(name => addEventListener(
                name, event => window[name] = performance.timeOrigin + event.timeStamp, true))"""
        )
        self.session = page.context.new_cdp_session(page)
        self.session.on("Page.screencastFrame", self._keep)
        self.session.send("Page.startScreencast", {"format": "png", "maxWidth": VIEWPORT["width"] // SHRINK})

    def stop(self):
        self.session.send("Page.stopScreencast")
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

    def changes(self, least=6):
        """When the maps changed by over `least` of 255. The last frame is kept, for the next call."""
        x, y, width, height = (self.area[key] / SHRINK for key in ("x", "y", "width", "height"))
        times, shown = [], None
        for at, data in sorted(self.frames):
            image = Image.open(io.BytesIO(base64.b64decode(data))).convert("RGB")
            pixels = np.asarray(image.crop((x, y, x + width, y + height)), int)
            if shown is None:
                shown = pixels
            elif np.mean(np.abs(pixels - shown).max(axis=-1) > least) > 0.002:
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

    def filmed_rate(self):
        start, elapsed = self._drag(self.changes)
        return sum(at < 1000 * (start + elapsed) for at in self.changes(least=0)) / elapsed

    def painted_rate(self):
        """Counted in the page once filming has stopped, since that takes the same cores and skips frames."""
        _, elapsed = self._drag(lambda: self.page.evaluate(COUNT_FRAMES))
        return self.page.evaluate("painted") / elapsed

    def _drag(self, begin):
        self.point_at(0.05)
        self.page.mouse.down()
        self.rest()
        begin()
        start = time.time()
        while (elapsed := time.time() - start) < DRAG_SECONDS:
            self.point_at(0.05 + 0.9 * elapsed / DRAG_SECONDS)
            time.sleep(0.004)
        self.page.mouse.up()
        return start, elapsed


def time_explore(browser, command, rivals, *, query=""):
    """`command` serves the study, and `rivals` are apps by name."""
    with ExitStack() as stack:
        page = browser.new_page(viewport=VIEWPORT)
        launched, sizes = time.monotonic(), []
        url = stack.enter_context(serving.server(command, port_option="--port"))
        page.on(
            "response", lambda got: "/frame/" in got.url and sizes.append(int(got.headers["content-length"]))
        )
        page.goto(f"{url}/?{query}", wait_until="commit")
        page.wait_for_function("document.querySelector('.maps canvas')")
        yield "Launch to the first map", f"{time.monotonic() - launched:.1f} s"
        serving.settle(page)
        # st.slider sends on release, and ours on the press.
        ours = Film(page, page.locator("input[type=range]").nth(2), ".maps")
        films = {"ours": (ours, "pointerdown")}
        for name, app in rivals.items():
            other = browser.new_page(viewport=VIEWPORT)
            other.goto(stack.enter_context(serving.server([*STREAMLIT, app, *LOCAL])))
            other.locator(".st-key-maps").wait_for()
            serving.settle(other)
            slider = other.locator("[data-testid=stSlider] [role=group]").first
            films[name] = Film(other, slider, ".st-key-maps"), "pointerup"

        times = {name: [] for name in films}
        shares = np.random.default_rng(0).uniform(0.1, 0.3, MOVES + 1) + 0.55 * (np.arange(MOVES + 1) % 2)
        for share in shares:
            for name, (film, sent_on) in films.items():
                times[name].append(film.latency(share, sent_on=sent_on))
        medians = {name: median(each[1:]) for name, each in times.items()}
        yield "Slider to settled pixels", f"{medians['ours']:.0f} ms"
        for name in rivals:
            yield name, f"{medians[name]:.0f} ms, {medians[name] / medians['ours']:.3g} times ours"
        filmed = median(ours.filmed_rate() for _ in range(DRAGS))
        ours.stop()
        painted = median(ours.painted_rate() for _ in range(DRAGS))
        yield "Frames a second in a drag; while filmed", f"{painted:.0f}; {filmed:.0f}"
        dragged = median(sizes) / 1000
        page.get_by_role("button", name="Nearest case").click()
        page.wait_for_timeout(2000)
        yield "A frame in a drag; the largest, with truth", f"{dragged:.0f}; {max(sizes) / 1000:.0f} kB"
        for film, _ in films.values():
            film.page.close()
