import re
from urllib.parse import parse_qs, urlencode, urlparse

import numpy as np
import pytest
from playwright.sync_api import expect

from flamelens.trainers.manifold.settings import PAPER
from flamelens.workflows.manifold.bundled import Experiment
from tests.serving import settle


def open_transfer(page, dashboard, **query):
    page.goto(f"{dashboard}/transfer?{urlencode(query)}")
    settle(page)


def traces(page, panel):
    expect(page.locator(f".{panel} .plot .main-svg").first).to_be_visible()
    return page.locator(f".{panel} .plot").evaluate("plot => plot.data")


def ask(page, question):
    page.get_by_role("tab", name=question).click()


def test_all_three_pictures_follow_beta_while_it_is_held(page, dashboard):
    open_transfer(page, dashboard)
    trial = Experiment().trial()
    names = [trace.get("name") for trace in traces(page, "maps")]
    assert {"No transfer", "Source PCA", "All-data PCA", "Automatic β", "Best in hindsight"} <= set(names)
    profile_before = traces(page, "profile")[3]["y"]
    box = page.locator("input[name=beta]").bounding_box()
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    page.mouse.down()
    page.mouse.move(box["x"] - 5, box["y"] + box["height"] / 2, steps=4)
    expect(page.locator(".score")).to_contain_text(f"NRMSE {trial.baselines.no_transfer:.4f} at β = 0.")
    settle(page)
    variances = trial.task.fit(0.0, PAPER).model.variances
    assert traces(page, "variances")[0]["z"] == pytest.approx(np.log10(variances), abs=0.1)
    assert traces(page, "profile")[3]["y"] != profile_before
    assert "beta" not in page.url
    page.mouse.up()
    expect(page).to_have_url(re.compile("beta=0"))
    page.get_by_role("button", name="Automatic β").click()
    expect(page.locator(".score")).to_contain_text(f"at β = {trial.auto_beta(PAPER):.2g}.")


def test_a_link_reopens_probes_of_another_fuel(page, dashboard):
    open_transfer(page, dashboard, fuel="Methane", few="probes", probes=7, inlet=450, beta=0.01)
    error = Experiment("methane", "probes", 7, 450).trial().error_at(0.01, PAPER)
    expect(page.locator(".score")).to_contain_text(f"NRMSE {error:.4f} at β = 0.01.")
    assert [len(trace["x"]) for trace in traces(page, "profile") if trace["name"] == "Probes"] == [7]
    page.get_by_text("morphed", exact=True).click()
    expect(page.locator(".score")).not_to_contain_text(f"NRMSE {error:.4f}")
    assert parse_qs(urlparse(page.url).query)["source"] == ["morphed"]


def test_every_question_gets_its_answer(page, dashboard):
    open_transfer(page, dashboard, beta="nonsense", species="unobtainium")
    for question, panel, name in [
        ("What data is saved?", "by-size", "Best L2 penalty"),
        ("Where does it fail?", "parity", "No transfer"),
        ("Which modes?", "last-modes", "Last 6"),
        ("How sure is it?", "noise", "10 flames"),
        ("Why does it work?", "bells", "Posterior"),
        ("Can a solver use it?", "sources", "Exact"),
    ]:
        ask(page, question)
        assert name in [trace["name"] for trace in traces(page, panel)]
    with page.expect_download() as download:
        page.get_by_role("button", name="Download the manifold").click()
    with np.load(download.value.path()) as file:
        assert (
            file["pc_sources"].shape[1] == file["weights"].shape[1] == Experiment().trial().task.source.modes
        )


def test_pyro_runs_in_the_background_and_is_laid_over_the_closed_form(page, dashboard):
    open_transfer(page, dashboard, question="Does Pyro agree?", particles=4, steps=300)
    page.get_by_role("button", name="Fit with Pyro").click()
    expect(page.get_by_role("button", name="Cancel")).to_be_visible()
    sampled, exact = map(
        float, re.findall(r"NRMSE ([\d.]+),", page.locator(".agreement:not(:empty)").inner_text())
    )
    assert sampled == pytest.approx(exact, rel=0.05)
    assert len(traces(page, "elbo")[0]["y"]) == 300
    assert traces(page, "on-curve")[-1]["name"] == "Pyro"
