import zipfile

import numpy as np
from playwright.sync_api import expect

from flamelens.readers.flames import read_flame
from flamelens.study.store import Study
from flamelens.workflows.importing.upload import zipped
from flamelens.workflows.manifold.bundled import flame_folder
from tests.importing import flows
from tests.serving import settle

MARKUP = "<b>*hot*</b> ![a](a.png)"


def upload(page, url, *paths):
    page.goto(url + "/import")
    page.locator("input[type=file]").set_input_files(paths)


def visit(page, title, landmark):
    page.get_by_role("link", name=title).click()
    expect(page.get_by_text(landmark).first).to_be_visible()
    settle(page)
    expect(page.get_by_text("This page cannot be shown")).to_have_count(0)
    expect(page.locator(".live .problem:not(:empty)")).to_have_count(0)


def test_an_upload_drives_every_page_for_its_visitor_alone(page, browser, dashboard, tmp_path):
    (tmp_path / "runs").mkdir()
    flows.cylinders(tmp_path / "runs", names=(MARKUP, "U"))
    (tmp_path / "runs.zip").write_bytes(zipped(tmp_path / "runs", "runs"))
    upload(page, dashboard, tmp_path / "runs.zip")
    expect(page.get_by_text("fine0.vtu, as it will be read")).to_be_visible()
    page.get_by_role("button", name="Import and train").click()
    expect(page.get_by_text("6 HF training, 7 LF training")).to_be_visible()
    with page.expect_download() as download:
        page.get_by_role("button", name="Download the study").click()
    zipfile.ZipFile(download.value.path()).extractall(tmp_path)
    assert len(Study.open(tmp_path / "study").cases) == 13

    visit(page, "Explore", "Truth is from your own files")
    expect(page.get_by_role("slider", name="radius")).to_be_visible()
    expect(page.locator("button", has_text=MARKUP).first).to_be_visible()
    expect(page.get_by_role("button", name="Solve here")).to_have_count(0)
    with browser.new_context() as other:
        visitor = other.new_page()
        visitor.goto(page.url)
        expect(visitor.get_by_role("slider", name="Recess")).to_be_visible()
        expect(visitor.get_by_text("your own files")).to_have_count(0)
    visit(page, "Errors", "6-fold cross-validation")
    visit(page, "3D", "The mid-plane and a cross-section")
    visit(page, "Data", "Mesh and convergence")
    expect(page.get_by_role("tab", name="Validation")).to_have_count(0)

    page.get_by_role("link", name="Import").click()
    page.get_by_role("button", name="Discard it").click()
    expect(page.get_by_role("button", name="Discard it")).to_have_count(0)
    page.get_by_role("link", name="Explore").click()
    expect(page.get_by_role("slider", name="Recess")).to_be_visible()


def test_an_uploads_problems_are_listed_by_file_and_row(page, dashboard, tmp_path):
    flows.tables(tmp_path)
    (tmp_path / "run4.csv").unlink()
    upload(page, dashboard, *tmp_path.iterdir())
    expect(page.get_by_text("run1.csv, as it will be read")).to_be_visible()
    page.get_by_role("button", name="Import and train").click()
    expect(page.get_by_text("- cases.csv, line 5: that file is not in the upload")).to_be_visible()


def test_the_transfer_page_takes_a_visitors_flames(page, dashboard, tmp_path):
    sides = [sorted(flame_folder("ammonia", kelvin).glob("*.csv*"))[4:9:2] for kelvin in (400, 300)]
    for index, path in enumerate(sides[1][:2]):
        flame = read_flame(path)
        header = ",".join(["T", *(f"Y_{name.lower()}" for name in flame.names[2:])])
        np.savetxt(
            tmp_path / f"run{index}.csv", np.delete(flame.states, 1, axis=1), delimiter=",", header=header
        )
    page.goto(dashboard + "/transfer?fuel=Your+own")
    page.locator("input[type=file]").nth(0).set_input_files(sides[0])
    page.locator("input[type=file]").nth(1).set_input_files(sorted(tmp_path.iterdir()))
    expect(page.get_by_text(f"Left out, as missing from the target: {flame.names[1]}.")).to_be_visible()
    expect(page.get_by_text("on the very flames that were fitted")).to_be_visible()
    expect(page.get_by_text("Fitted: run0.csv, run1.csv.")).to_be_visible()
    expect(page.locator(".profile")).to_contain_text("at run0.csv")
    page.get_by_role("tab", name="Where does it fail?").click()
    expect(page.locator(".by-flame")).to_contain_text("Flame, in the order of the files")
