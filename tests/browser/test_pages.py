import io
import re

import numpy as np
import pytest
import pyvista as pv
from PIL import Image
from playwright.sync_api import expect

from tests.serving import settle


def colourful_share(locator):
    pixels = np.asarray(Image.open(io.BytesIO(locator.screenshot())).convert("HSV"))
    return np.mean((pixels[..., 1] > 120) & (pixels[..., 2] > 80))


def test_errors_shows_regions_and_opens_a_case(page, dashboard):
    page.goto(f"{dashboard}/errors?field=u")
    expect(page.locator(".regions .xtick")).to_have_text(["Injector", "Recess", "Near field", "Chamber"])
    expect(page.get_by_text("Whiskers: the 10th to the 90th percentile")).to_be_visible()
    bars = page.locator(".regions .plot").evaluate("plot => plot._fullData.map(bar => [bar.name, bar.y[3]])")
    chamber = dict(bars)
    assert chamber["Multi-fidelity kriging"] < 2 < 10 < chamber["LF simulation"]
    page.locator(".by-case .point").first.click(force=True, delay=150)
    expect(page.locator(".truth")).to_contain_text("(held-out case)")
    assert "OF=2.81&l_r=7.2" not in page.url


@pytest.mark.parametrize(
    ("path", "panel", "text"),
    [
        ("errors?errors_tab=Do+the+error+bars+hold%3F", "calibration", "Observed coverage"),
        ("errors?errors_tab=What+do+HF+runs+buy%3F", "curve", "HF data only"),
        ("data", "designs", "LF training (76)"),
        ("data?data_tab=Mesh+and+convergence", "residuals", "Scaled residual"),
        ("data?data_tab=Low+against+high+fidelity", "panels", "Heat flux into the chamber wall"),
        ("data?data_tab=Validation&evidence=Sandia+flame+D", "u_RMS", "u_RMS [m/s]"),
        ("data?data_tab=Validation&evidence=Friction+and+accuracy", "order", "High fidelity, order"),
    ],
)
def test_a_link_opens_its_chart(page, dashboard, path, panel, text):
    page.goto(f"{dashboard}/{path}")
    expect(page.locator(f".{panel}").last).to_contain_text(text)


def test_the_design_carries_to_the_3d_page(page, dashboard, tmp_path):
    page.goto(f"{dashboard}/?d_c=10")
    page.locator(".maps canvas").wait_for()
    page.get_by_role("link", name="3D").click()
    page.locator(".scene canvas").first.wait_for()
    settle(page)
    assert colourful_share(page.locator(".scene")) > 0.02
    page.get_by_role("slider", name="Cross-section at x").press("Home")
    page.wait_for_function("document.querySelector('.scene .plot')._fullData[1].x[0] == -20")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download VTU").click()
    download.value.save_as(tmp_path / "flame.vtu")
    assert pv.read(tmp_path / "flame.vtu").bounds.y_max == pytest.approx(10)
    expect(page).to_have_url(re.compile("d_c=10"))


def test_the_vtk_viewer_draws_the_flame(page, dashboard):
    page.goto(f"{dashboard}/3d?viewer=VTK")
    canvas = page.frame_locator("#stpyvistaframe").locator("canvas")
    canvas.wait_for()
    assert any(colourful_share(canvas) > 0.02 for _ in range(20))
