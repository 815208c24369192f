import os
import subprocess
import sys
import sysconfig
import zipfile

import pytest
from playwright.sync_api import expect

from flamelens.paths import dashboard_root
from tests import serving


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """The built wheel, unpacked outside the checkout."""
    folder = tmp_path_factory.mktemp("wheel")
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder],
        cwd=dashboard_root(),
        check=True,
    )
    with zipfile.ZipFile(next(folder.glob("*.whl"))) as wheel:
        wheel.extractall(folder / "site")
    return folder / "site"


def run_from(site, offline):
    """`-S` skips the editable install's path file, so only the wheel and its dependencies are seen."""
    command = [
        sys.executable,
        "-S",
        "-c",
        "import sitecustomize; from flamelens.cli.main import main; main()",
    ]
    return command, offline.environment(site, sysconfig.get_path("purelib"))


def test_the_wheel_claims_one_name_and_predicts(installed, offline, tmp_path):
    assert {path.name.partition("-")[0] for path in installed.iterdir()} == {"flamelens"}
    command, environment = run_from(installed, offline)
    subprocess.run(
        [*command, "predict", "-o", "p.csv"], cwd=tmp_path, env=os.environ | environment, check=True
    )
    assert (tmp_path / "p.csv").read_text().startswith("x,r,T,")
    assert offline.take_attempts() == []


def test_the_wheel_serves_the_dashboard_with_our_config(installed, offline, tmp_path, page):
    command, environment = run_from(installed, offline)
    with serving.server(
        [*command, "serve"], port_option="--port", cwd=tmp_path, environment=environment
    ) as url:
        page.goto(url)
        expect(page.locator(".maps")).to_contain_text("Temperature")
        # Only our config.toml sets this colour, beside the loopback address and no usage statistics.
        expect(page.get_by_role("slider").first).to_have_css("accent-color", "rgb(200, 80, 10)")
        page.goto("about:blank")
