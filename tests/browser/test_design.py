import csv
import re
import sys
from pathlib import Path
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from flamelens.paths import BUNDLED_STUDY
from flamelens.study.store import Study
from flamelens.workflows.design.metrics import metrics_at
from flamelens.workflows.importing.study import import_study
from flamelens.workflows.models import train
from tests.browser.test_explore import point
from tests.importing import flows
from tests.serving import server, settle


def open_design(page, dashboard, **query):
    page.goto(f"{dashboard}/design?{urlencode(query)}")
    page.locator(".card").first.wait_for()
    settle(page)


def download(page, link):
    with page.expect_download() as started:
        link.click()
    return started.value.path()


def rows_of(page, panel):
    text = download(page, page.locator(f".{panel} > .numbers")).read_text("utf-8-sig")
    return list(csv.DictReader(text.splitlines()))


def test_metrics_share_the_first_screen_and_follow_a_held_slider(page, dashboard):
    page.goto(dashboard)
    card = page.locator(".card", has_text="Recirculation length")
    expect(card).to_contain_text("truth")
    expect(card).to_be_in_viewport(ratio=1)
    slider = page.get_by_role("slider", name="Chamber radius")
    box = slider.bounding_box()
    page.mouse.move(box["x"] + 0.8 * box["width"], box["y"] + box["height"] / 2)
    page.mouse.down()
    design = {"d_c": float(slider.input_value())}
    expected = metrics_at(Study.open(BUNDLED_STUDY), design)["recirculation_length"]
    expect(card).to_contain_text(f"{expected.value:.2f} mm")
    expect(card).not_to_contain_text("truth")
    page.mouse.up()
    cells = rows_of(page, "maps")
    assert max(float(cell["r [mm]"]) for cell in cells) == pytest.approx(design["d_c"], abs=0.2)


def test_pinned_designs_are_compared_and_reported(page, dashboard, tmp_path):
    open_design(page, dashboard, OF=2.4, l_r=0, d_c=10)
    page.get_by_role("button", name="Pin this design").click()
    expect(page).to_have_url(re.compile(r"pin=2\.4\+0\.0\+10\.0"))
    page.get_by_role("slider", name="Recess").press("End")
    expect(page).to_have_url(re.compile(r"l_r=15"))
    expect(page.locator(".difference")).to_contain_text("Sliders minus A, T [K]")
    settle(page)
    differences = [float(row["Sliders minus A, T [K]"]) for row in rows_of(page, "difference")]
    assert sum(differences) / len(differences) > 50  # a recess burns more

    report = download(page, page.get_by_role("button", name="Report")).rename(tmp_path / "review.html")
    with page.context.browser.new_context(offline=True) as offline:
        paper, requests = offline.new_page(), []
        paper.on("request", lambda request: requests.append(request.url))
        paper.goto(report.as_uri())
        expect(paper.locator(".hm image")).to_have_count(12)
        expect(paper.locator("h3").last).to_have_text("A: OF = 2.4, l_r = 0 mm, d_c = 10 mm")
        assert [url for url in requests if not url.startswith(("data:", "blob:"))] == [report.as_uri()]
        assert download(paper, paper.locator(".numbers").first).read_text("utf-8-sig").startswith("design,")


def test_a_click_right_after_a_move_takes_the_new_design(page, dashboard):
    open_design(page, dashboard, OF=2.4, l_r=0, d_c=10)
    page.get_by_role("button", name="Pin this design").hover()
    # Holds the timer that would tell the page of the move.
    page.evaluate("{ const wait = setTimeout; setTimeout = (f, ms) => wait(f, ms == 200 ? 1e6 : ms) }")
    page.get_by_role("slider", name="Recess").press("End")
    page.mouse.down()
    expect(page).to_have_url(re.compile(r"l_r=15"))
    page.mouse.up()
    expect(page).to_have_url(re.compile(r"pin=2\.4\+15\.0\+10\.0"))


def test_a_click_on_the_landscape_moves_the_sliders(page, dashboard):
    open_design(page, dashboard, review="Landscape", pin="nonsense")
    page.locator(".landscape .contour").first.wait_for()
    page.mouse.click(*point(page, "landscape", 3, 9.76), delay=150)
    expect(page).to_have_url(re.compile(r"OF=2\.81&l_r=3\.0&d_c=9\.76"))


def test_verify_brings_the_solver_to_the_pick(page, dashboard):
    open_design(page, dashboard, review="Optimise", limit1="Wall heat load [kW]")
    page.get_by_role("button", name="Verify").click()
    expect(page.get_by_text("inside the 90 % interval for")).to_be_visible(timeout=240_000)
    page.get_by_role("button", name="Go there").click()
    expect(page.locator(".card", has_text="Wall heat load")).to_contain_text("truth")


def test_refine_gives_a_solved_pick(page, dashboard):
    limit = {"limit1": "Wall heat load [kW]", "limit1_wall_heat_load": 25}
    open_design(page, dashboard, review="Optimise", **limit)
    page.get_by_role("button", name="Refine").click()
    expect(page.get_by_text("Refined pick:")).to_be_visible(timeout=240_000)
    row = page.locator("tr", has_text="Wall heat load")
    expect(row).to_contain_text("truth")
    assert float(re.search(r"to (\S+)\)", row.text_content())[1]) <= 25
    expect(page.get_by_text("inside the 90 % interval for")).to_be_visible()
    expect(page.get_by_role("button", name="Verify")).to_be_disabled()


@pytest.mark.parametrize(
    ("query", "text"),
    [
        ({"review": "Sensitivity"}, "Share of d_c in the variation of T"),
        ({"review": "Optimise", "second_goal": "Wall heat load [kW]"}, "Pareto front"),
        ({"review": "Next runs"}, "Table for a cluster"),
    ],
)
def test_tabs_open_from_a_link(page, dashboard, query, text):
    open_design(page, dashboard, **query)
    expect(page.get_by_text(text).last).to_be_visible()


def test_a_visitor_adds_a_metric(page, dashboard):
    open_design(page, dashboard, review="Metrics")
    page.get_by_role("button", name="Add this metric").click()
    expect(page.locator(".card").last).to_contain_text("Mean of T")
    open_design(page, dashboard)  # a new visit
    expect(page.locator(".card")).to_have_count(8)


def test_a_lesson_sets_the_real_controls(page, dashboard):
    page.goto(f"{dashboard}/learn?lesson=2.+What+recess+does")
    page.get_by_text("Show the answer").click()
    expect(page.locator(".answer")).to_contain_text("Fuel pressure drop [bar]")
    page.goto(page.get_by_role("link", name="A flush post").evaluate("link => link.href"))
    expect(page.get_by_role("slider", name="Recess")).to_have_value("0")
    expect(page.locator(".truth")).to_contain_text("Predicted u [m/s]")


def test_every_tab_works_on_an_imported_study(page, tmp_path, offline):
    study = import_study(flows.cylinders(tmp_path), tmp_path / "study").study
    train(study)
    serve = [Path(sys.executable).with_name("flamelens"), "serve", study.folder]
    with server(serve, port_option="--port", environment=offline.environment()) as url:
        open_design(page, url, pin="2 0.2")
        expect(page.locator(".card").first).to_contain_text("Mean of T")
        expect(page.locator(".difference")).to_contain_text("Sliders minus A")
        for tab, text in (
            ("Landscape", "Training cases"),
            ("Sensitivity", "Share of radius in the variation of T"),
            ("Optimise", "Pick: speed = 1 m/s"),  # T rises with the speed
            ("Next runs", "Table for a cluster"),
            ("Metrics", "the study has no test cases"),
        ):
            page.get_by_role("tab", name=tab).click()
            expect(page.get_by_text(text).first).to_be_visible()
            expect(page.get_by_role("button", name=re.compile("Verify|Run and learn"))).to_have_count(0)
