import re

from playwright.sync_api import expect

from flamelens.paths import BUNDLED_STUDY
from tests.serving import settle


def open_train(page, dashboard):
    page.goto(f"{dashboard}/train")
    expect(page.get_by_text("has seen only low-fidelity cases")).to_be_visible()
    settle(page)


def fine_tune(page, epochs):
    page.get_by_label("Epochs", exact=True).fill(str(epochs))
    page.keyboard.press("Enter")
    settle(page)
    page.get_by_role("button", name="Fine-tune").click()


def study_files():
    return {path: path.stat().st_mtime_ns for path in BUNDLED_STUDY.rglob("*")}


def test_a_run_is_drawn_as_it_goes_and_can_be_cancelled(page, dashboard):
    open_train(page, dashboard)
    fine_tune(page, 400)
    page.wait_for_function("document.querySelector('.curves .plot')?.data?.[0].x.length > 2")
    expect(page.locator(".progress")).to_contain_text("after epoch")
    page.get_by_role("button", name="Cancel").click()
    expect(page.get_by_text("Cancelled.")).to_be_visible()
    expect(page.get_by_role("button", name="Fine-tune")).to_be_enabled()


def test_a_finished_network_is_its_visitors_alone_and_opens_on_explore(page, dashboard):
    before = study_files()
    open_train(page, dashboard)
    fine_tune(page, 10)
    start, end = map(float, re.findall(r"([\d.]+) %", page.get_by_text("Done.").inner_text()))
    assert end < start / 2
    page.get_by_role("link", name="Explore with it").click()
    expect(page.locator(".maps .main-svg").first).to_be_visible()
    expect(page.get_by_role("combobox", name="Model")).to_have_value("Your U-Net")
    page.reload()  # which makes a new visitor
    expect(page.locator(".maps .main-svg").first).to_be_visible()
    expect(page.get_by_role("combobox", name="Model")).not_to_have_value("Your U-Net")
    assert study_files() == before


def test_the_feature_analysis_covers_the_papers_hidden_states(page, dashboard):
    open_train(page, dashboard)
    page.get_by_role("tab", name="Are the features preserved?").click()
    expect(page.get_by_text("over 226,304 features at 88 training designs")).to_be_visible()
    expect(page.locator(".joint .heatmaplayer image")).to_be_visible()
    expect(page.locator(".layers .bars .point")).to_have_count(6)
