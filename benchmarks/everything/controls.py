"""Finds every control of every page and tab in Chromium, moves it once, and times the page's answer.

An answer runs from the last press to the last change of the page. For a live slider it ends with the frame,
and for slow work when its progress bar and Cancel button appear.
"""

import random
import sys
import time
from dataclasses import dataclass

from tests import serving

PAGES = ("Explore", "Design", "Errors", "3D", "Data", "Train", "Transfer", "Import", "Learn")
QUIET_MS, PATIENCE_MS = 450, 900_000
MAIN = ".stMainBlockContainer"
KINDS = {
    "slider": ".live input[type=range]",
    "select": "[data-testid=stSelectbox]",
    "choice": "[data-testid=stButtonGroup]",
    "toggle": "[data-testid=stCheckbox]",
    "number": "[data-testid=stNumberInput]",
    "expander": "[data-testid=stExpander] summary",
    "download": "[data-testid=stDownloadButton] button",
    "button": "[data-testid=stButton] button",
}
WATCH = """
window.clock = {};
const attributeFilter = ["aria-busy", "data-test-script-state"];
for (const name of ["pointerdown", "keydown"]) {
  addEventListener(name, (event) => (window.clock = { pressed: event.timeStamp }), true);
}
const shown = (selector) => document.querySelector(selector);
window.busy = () => shown("[data-testid=stApp]")?.dataset.testScriptState != "notRunning"
  || shown(".live[aria-busy=true], .live .plot:empty");
new MutationObserver((changes) => {
  const main = shown(".stMainBlockContainer");
  if (!changes.some(({ target, attributeName }) => attributeName || main?.contains(target))) return;
  const now = (clock.changed = performance.now());
  if (shown("[data-testid=stProgress]")) clock.progress ??= now;
  if (changes.some(({ target }) => target.ariaBusy == "false")) clock.framed ??= now;
}).observe(document, { subtree: true, childList: true, characterData: true, attributeFilter });
"""


@dataclass(frozen=True)
class Answer:
    """With `progress`, `seconds` is the wait for the progress bar, and `total` that for the result."""

    name: str
    seconds: float
    total: float
    progress: bool = False


class Walk:
    def __init__(self, page):
        self.page, self.seen, self.rng = page, set(), random.Random(0)

    def answer(self, name, *, live=False, cancel=False):
        """Times what the last press started. With `cancel`, slow work is not waited for."""
        idle = f"!busy() && performance.now() - (clock.changed ?? clock.pressed) > {QUIET_MS}"
        working = "document.querySelector('[data-testid=stProgress]')"
        self.page.wait_for_function(
            f"({idle} && !{working}) || ({str(cancel).lower()} && {working})", polling=50, timeout=PATIENCE_MS
        )
        clock = self.page.evaluate("clock")
        since = {name: (at - clock["pressed"]) / 1000 for name, at in clock.items()}
        total = since.get("framed" if live else "changed", 0)
        if cancel and "progress" in clock:
            self.page.get_by_role("button", name="Cancel").first.click()
            self.answer("")
        found = Answer(name, since.get("progress", total), total, "progress" in clock)
        if name:
            note = f" until its progress bar, {total:.2f} s in all" * found.progress
            print(f"  {name}: {found.seconds:.2f} s{note}", file=sys.stderr, flush=True)
        assert not self.page.get_by_test_id("stException").count(), name
        return found

    def go_to(self, title):
        self.page.get_by_test_id("stTopNavLink").filter(has_text=title).click()
        return self.answer(f"{title}, opening")

    def controls_of(self, title):
        """Those of each tab, then of the page: a page's own control may change what its tabs hold."""
        self.seen, tabs = set(), self.page.get_by_role("tab")
        names = tabs.all_inner_texts()
        for index, name in enumerate([*names[1:], *names[:1]], start=1):
            tabs.nth(index % len(names)).click()
            yield self.answer(f"{title}: tab {name}")
            yield from self._controls(title, "[role=tabpanel]:visible")
        yield from self._controls(title, MAIN)

    def _controls(self, title, scope):
        """Looks afresh after each, since a control may bring others."""
        while found := next(self._unseen(scope), None):
            kind, label, control = found
            self.seen.add((kind, label))
            control.scroll_into_view_if_needed()
            yield from getattr(self, f"_{kind}")(control, f"{title}: {kind} {label}")

    def _unseen(self, scope):
        for kind, selector in KINDS.items():
            for control in self.page.locator(scope).locator(selector).locator("visible=true").all():
                label = control.evaluate(
                    """(node) => node.disabled || node.querySelector('input:disabled') ? null
                        : node.ariaLabel ?? (node.querySelector('label, p') ?? node).textContent"""
                )
                if label is not None and (kind, label) not in self.seen:
                    yield kind, label, control

    def _slider(self, control, name):
        box = control.bounding_box()
        control.click(position={"x": self.rng.uniform(0.1, 0.9) * box["width"], "y": box["height"] / 2})
        yield self.answer(name, live=True)

    def _select(self, control, name):
        before = control.locator("input").input_value()
        control.locator("input").click()
        options = self.page.get_by_role("option")
        options.first.wait_for()
        others = [index for index, text in enumerate(options.all_inner_texts()) if text != before]
        if not others:
            self.page.keyboard.press("Escape")
            return
        options.nth(others[0]).click()
        yield self.answer(name)

    def _choice(self, control, name):
        control.locator("button:not([aria-checked=true]):not([aria-pressed=true])[data-variant]").or_(
            control.locator("button[data-variant]").last
        ).first.click()
        yield self.answer(name)

    def _toggle(self, control, name):
        control.locator("label").first.click()
        yield self.answer(name)

    def _number(self, control, name):
        control.locator("input").press("ArrowUp")
        control.locator("input").press("Enter")
        yield self.answer(name)

    def _expander(self, control, name):
        control.click()
        yield self.answer(name)

    def _download(self, control, name):
        with self.page.expect_download(timeout=PATIENCE_MS):
            control.click()
            start = time.monotonic()
        seconds = time.monotonic() - start
        print(f"  {name}: {seconds:.2f} s", file=sys.stderr, flush=True)
        yield Answer(name, seconds, seconds)

    def _button(self, control, name):
        if not control.text_content().startswith(("Resume", "Cancel")):
            control.click()
            yield self.answer(name, cancel=True)


def time_pages(browser, url, titles=PAGES):
    """For each page: its first opening on this server, a later one, and the answers of its controls."""
    with browser.new_page(viewport={"width": 1366, "height": 768}) as page:
        page.add_init_script(WATCH)
        page.goto(f"{url}/import")
        page.get_by_test_id("stFileUploader").wait_for()
        serving.settle(page)
        walk = Walk(page)
        for title in titles:
            first = walk.go_to(title)
            walk.go_to("Import" if title != "Import" else "Learn")
            yield title, first, walk.go_to(title), list(walk.controls_of(title))
