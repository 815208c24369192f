"""Several visitors on one real server, without a browser."""

import json
import sys
import time

import numpy as np
import psutil
import pytest

from flamelens.paths import BUNDLED_STUDY
from flamelens.study.store import Study
from flamelens.workflows.predict import predict
from tests import serving
from tests.visitor import Visitor

DESIGN = {"OF": 2.4, "l_r": 3.0, "d_c": 11.0}


@pytest.fixture(scope="module")
def url():
    command = [sys.executable, "-m", "streamlit", "run", "app.py", "--server.disconnectedSessionTTL", "1"]
    with serving.server(command) as address:
        yield address


def maps_in(frame, panel):
    """By label, as docs/architecture.md says that they travel."""
    length = int.from_bytes(frame[:8], "little")
    maps = {}
    for picture in json.loads(frame[8 : 8 + length])[panel]["pictures"]:
        values, rows = picture["values"], picture["y_faces"]["length"] - 1
        changes, jumps = (
            np.frombuffer(frame, each["dtype"], each["length"], 8 + length + each["offset"]).astype(int)
            for each in (values["changes"], values["jumps"])
        )
        changes[changes == -128] = jumps
        levels = changes.reshape(-1, rows).cumsum(axis=0)
        maps[picture["label"]] = np.where(levels, values["offset"] + values["step"] * levels, np.nan)
    return maps


def workers():
    ours = psutil.Process().children(recursive=True)
    commands = {each: each.info["cmdline"] or [] for each in psutil.process_iter(["cmdline"])}
    return [each for each in ours if "flamelens.jobs.worker" in commands.get(each, [])]


@pytest.mark.parametrize(
    ("model", "label"), [("kriging", "Multi-fidelity kriging"), ("unet", "Transferred U-Net")]
)
def test_a_frame_is_small_and_right_to_a_thousandth(url, model, label):
    with Visitor(url, model=label) as visitor:
        assert b"High-fidelity truth, T [K] (held-out case)" in visitor.frames["design"]
        assert visitor.frame_bytes["design"] < 200_000
        visitor.drag("design", **DESIGN)
        maps = maps_in(visitor.frames["design"], "maps")
    expected = predict(Study.open(BUNDLED_STUDY), DESIGN, model=model).fields
    assert len(maps) == 5
    for name, values in maps.items():
        span = np.nanmax(expected[name]) - np.nanmin(expected[name])
        np.testing.assert_allclose(values, expected[name], rtol=0, atol=1e-3 * span)


def test_a_release_keeps_the_frame_and_moves_nobody_else(url):
    with Visitor(url) as mover, Visitor(url) as other:
        revision, before = mover.view("design")[1]["revision"], other.frames["design"]
        mover.drag("design", **DESIGN)
        mover.release("design")
        other.rerun()
        other.drag("design", d_c=7.4)
        other.drag("design", d_c=7.3)
        data = mover.view("design")[1]
        assert ({each["name"]: each["value"] for each in data["sliders"]}, data["revision"]) == (
            DESIGN,
            revision,
        )
        assert other.frames["design"] == before


def test_a_solve_that_ends_among_releases_is_drawn(url):
    with Visitor(url, **DESIGN) as visitor:
        visitor.press("Solve here")
        deadline = time.monotonic() + 240
        while b"truth 0." not in visitor.frames["design"]:  # on a metric's card
            assert time.monotonic() < deadline, "the solve never ended"
            time.sleep(0.2)
            visitor.release("design")
        assert b"High-fidelity truth, T [K] (solved here)" in visitor.frames["design"]


def test_training_queues_within_a_bound_and_ends_with_its_tab(url):
    earlier, visitors = workers(), []
    while not (visitors and visitors[-1].elements("toast")):
        visitors.append(visitor := Visitor(url, "train"))
        visitor.enter("Epochs", 1000)
        visitor.press("Fine-tune")
    assert "The server is busy: 4 such jobs" in visitors[-1].elements("toast")[0].body
    assert "number 4 in the queue" in visitors[-2].elements("progress")[0].text
    assert set(workers()) - set(earlier)
    for visitor in reversed(visitors):
        visitor.close()
    deadline = time.monotonic() + 120
    while set(workers()) - set(earlier):
        assert time.monotonic() < deadline, "the training never ended"
        time.sleep(0.1)
    with Visitor(url, "train") as visitor:
        visitor.press("Fine-tune")
        assert not visitor.elements("toast")


def test_a_job_stays_on_show_when_its_settings_change_and_can_start_again(url):
    with Visitor(url, "design", review="Next runs") as visitor:
        visitor.press("Run and learn")
        visitor.enter("HF runs", 2)
        assert "for earlier settings" in visitor.elements("progress")[0].text
        visitor.press("Cancel")
        assert not visitor.elements("progress")
        visitor.press("Run and learn")
        assert visitor.elements("progress")[0].text.startswith("Solving and refitting")
