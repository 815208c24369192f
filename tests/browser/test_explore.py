import re

import numpy as np
import pytest
from playwright.sync_api import expect

from flamelens.paths import BUNDLED_STUDY
from flamelens.study.resampling import interpolate
from flamelens.study.store import Study
from flamelens.workflows.predict import predict
from tests.serving import settle

SOLID = [150, 154, 160, 255]


def open_explore(page, dashboard, query=""):
    page.goto(f"{dashboard}/?{query}")
    page.locator(".truth .annotation").first.wait_for()
    settle(page)


def point(page, panel, x, r, row=0):
    """Where (x, r) of one of a panel's maps is on the screen, by Plotly's own axes."""
    return page.locator(f".{panel} .plot").evaluate(
        """(plot, [x, r, suffix]) => {
            const box = plot.getBoundingClientRect();
            const [across, up] = [plot._fullLayout['xaxis' + suffix], plot._fullLayout['yaxis' + suffix]];
            const left = box.left + across._offset + across.l2p(x);
            return [left, box.top + up._offset + up.l2p(r)].map(Math.round);
        }""",
        [x, r, row + 1 if row else ""],
    )


def colour(page, panel, x, r, row=0):
    return page.locator(f".{panel} canvas").evaluate(
        """(canvas, [left, top]) => {
            const box = canvas.getBoundingClientRect();
            return [...canvas.getContext('2d').getImageData(left - box.left, top - box.top, 1, 1).data];
        }""",
        point(page, panel, x, r, row),
    )


def test_all_five_maps_and_the_wall_follow_a_held_slider(page, dashboard):
    open_explore(page, dashboard)
    assert [colour(page, "maps", 60, 10, row) for row in range(5)] == [SOLID] * 5
    box = page.get_by_role("slider", name="Chamber radius").bounding_box()
    page.mouse.move(box["x"] + 0.33 * box["width"], box["y"] + box["height"] / 2)
    page.mouse.down()
    page.mouse.move(box["x"] + 0.95 * box["width"], box["y"] + box["height"] / 2, steps=4)
    expect(page.locator(".truth")).to_contain_text("Not simulated at this design")
    settle(page)
    assert SOLID not in [colour(page, "maps", 60, 10, row) for row in range(5)]
    assert "d_c=7.3" in page.url
    page.mouse.up()
    expect(page).to_have_url(re.compile(r"d_c=11\."))


def test_hover_gives_the_values_of_the_linked_design(page, dashboard):
    open_explore(page, dashboard, "OF=2.4&l_r=3&d_c=9")
    page.mouse.move(*point(page, "maps", 70, 6))
    text = page.locator(".maps .readout").inner_text()
    x, r, temperature = map(float, re.search(r"x = (\S+) mm, r = (\S+) mm\nT: (\S+) K", text).groups())
    assert (x, r) == pytest.approx((70, 6), abs=0.3)
    expected = predict(Study.open(BUNDLED_STUDY), {"OF": 2.4, "l_r": 3, "d_c": 9})
    assert temperature == pytest.approx(
        interpolate(expected.fields["T"], expected.grid, np.r_[x], np.r_[r]).item(), abs=2
    )


def test_zoom_is_linked_and_survives_a_new_design(page, dashboard):
    open_explore(page, dashboard)
    page.mouse.move(*point(page, "maps", -10, 1, row=1))
    page.mouse.down()
    page.mouse.move(*point(page, "maps", 20, 8, row=1), steps=3)
    page.mouse.up()
    page.get_by_role("slider", name="Recess").press("ArrowRight")
    expect(page).to_have_url(re.compile(r"l_r=7\.3"))
    settle(page)
    for panel, axis in (("maps", "xaxis"), ("truth", "xaxis4"), ("split", "xaxis")):
        span = page.locator(f".{panel} .plot").evaluate(f"plot => plot._fullLayout.{axis}.range")
        assert span == pytest.approx([-10, 20], abs=1)
    page.mouse.dblclick(*point(page, "maps", 5, 4), delay=20)
    page.wait_for_function("document.querySelector('.truth .plot')._fullLayout.xaxis.range[1] > 96")


def test_split_view_mirrors_another_view_below_the_axis(page, dashboard):
    open_explore(page, dashboard, "below=Prediction&below_field=Y_O2")
    cold_in_inferno, full_in_viridis = colour(page, "split", -15, 1), colour(page, "split", -15, -1)
    assert max(cold_in_inferno[:3]) < 20
    assert full_in_viridis == [253, 231, 37, 255]


def test_the_split_view_follows_a_release_and_leaves_missing_truth_blank(page, dashboard):
    open_explore(page, dashboard)
    assert colour(page, "split", 50, 10) == colour(page, "split", 50, -10) == SOLID
    page.get_by_role("slider", name="Chamber radius").press("End")
    expect(page.locator(".split")).to_contain_text("Not simulated at this design")
    expect(page.get_by_role("button", name="Solve here")).to_be_enabled()
    settle(page)
    assert colour(page, "split", 50, 10) != SOLID
    assert colour(page, "split", 50, -10) == [0, 0, 0, 0]


def test_a_click_in_the_design_space_jumps_to_that_case(page, dashboard):
    open_explore(page, dashboard, "tab=Design+space")
    page.locator(".cases").scroll_into_view_if_needed()
    design = Study.open(BUNDLED_STUDY).select("high", "train")[0].design
    page.mouse.click(*point(page, "cases", design["OF"], design["l_r"]), delay=150)
    expect(page.locator(".truth")).to_contain_text("(training case)")
    assert f"d_c={design['d_c']}" in page.url


def test_the_profile_moves_with_its_slider(page, dashboard):
    open_explore(page, dashboard, "tab=Profiles")
    expect(page.locator(".averages .legend")).to_contain_text("High fidelity")
    page.get_by_role("slider", name="Profile at x").press("Home")
    page.wait_for_function("Math.max(...document.querySelector('.radial .plot').data[1].y) < 300")


def test_solve_here_brings_truth_to_a_new_design(page, dashboard):
    open_explore(page, dashboard, "OF=2.5&l_r=1&d_c=6")
    assert colour(page, "truth", 50, 3, row=2) == [0, 0, 0, 0]
    page.get_by_role("button", name="Solve here").click()
    page.locator(".low .scatterlayer .js-line").first.wait_for(state="attached", timeout=240_000)
    expect(page.locator(".truth")).to_contain_text(
        "High-fidelity truth, T [K] (solved here)", timeout=240_000
    )
    settle(page)
    page.mouse.move(*point(page, "truth", 70, 3.3))
    readings = dict(re.findall(r"(.+), T: (\S+) K", page.locator(".truth .readout").inner_text()))
    assert float(readings["HF truth"]) > 2000
    assert float(readings["HF truth"]) == pytest.approx(float(readings["Prediction"]), rel=0.05)


def test_back_undoes_a_move_and_forward_redoes_it(page, dashboard):
    open_explore(page, dashboard, "OF=2.4&l_r=3.0&d_c=9.0")
    recess = page.get_by_role("slider", name="Recess")
    recess.press("End")
    expect(page).to_have_url(re.compile("l_r=15"))
    page.go_back()
    expect(recess).to_have_value("3")
    page.go_forward()
    expect(recess).to_have_value("15")


def test_a_bad_link_opens_at_the_default(page, dashboard):
    open_explore(page, dashboard, "OF=hot&d_c=1&model=none&field=none")
    expect(page.get_by_role("slider", name="Chamber radius")).to_have_value("7.3")


def test_charts_follow_a_change_of_theme(page, dashboard):
    open_explore(page, dashboard)
    page.get_by_test_id("stMainMenuButton").click()
    page.get_by_role("menuitemradio", name="Dark").click()
    expect(page.locator(".maps .annotation-text").first).to_have_css("fill", re.compile(r"rgb\(2\d\d, "))
