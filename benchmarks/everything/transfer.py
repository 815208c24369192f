"""Frames a second on the Transfer page while beta is dragged, in Chromium.

A frame counts when the browser paints after the plotted beta has changed. The drag crosses 53 stops in 3 s,
so about 17 is the most there can be.
"""

import time

from flamelens.simulation.fuels import FUELS
from tests import serving

SECONDS = 3.0
COUNT_FRAMES = """() => {
    const plot = document.querySelector('.maps .plot');
    let shown = plot._fullData.at(-1).x[0];
    window.painted = 0;
    const look = () => {
        window.painted += plot._fullData.at(-1).x[0] != shown;
        shown = plot._fullData.at(-1).x[0];
        requestAnimationFrame(look);
    };
    look();
}"""


def frames_a_second(page):
    box = page.locator("input[name=beta]").bounding_box()
    y = box["y"] + box["height"] / 2
    page.mouse.move(box["x"] + 0.1 * box["width"], y)
    page.mouse.down()
    serving.settle(page)
    page.evaluate(COUNT_FRAMES)
    start = time.monotonic()
    while (elapsed := time.monotonic() - start) < SECONDS:
        page.mouse.move(box["x"] + (0.1 + 0.8 * elapsed / SECONDS) * box["width"], y)
        time.sleep(0.004)
    return page.evaluate("painted") / elapsed


def beta_drags(browser, url):
    for fuel in FUELS:
        with browser.new_page(viewport={"width": 1366, "height": 768}) as page:
            page.goto(f"{url}/transfer?fuel={fuel.capitalize()}")
            page.locator(".maps .main-svg").first.wait_for(timeout=120_000)
            page.wait_for_timeout(3000)  # a visitor's first look, while the last stops are fitted
            yield frames_a_second(page)
