import os
import sys

import pytest
from playwright.sync_api import expect

from tests import serving
from tests.install.offline import Offline

TIMEOUT_MS = 60_000
expect.set_options(timeout=TIMEOUT_MS)


@pytest.fixture(scope="session")
def browser():
    if serving.CHROMIUM is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not on PATH")
    with serving.chromium() as browser:
        yield browser


@pytest.fixture(scope="session")
def offline(tmp_path_factory):
    return Offline(tmp_path_factory.mktemp("offline"))


@pytest.fixture(scope="session")
def dashboard(browser, offline):
    """The URL of `streamlit run app.py`."""
    command = [sys.executable, "-m", "streamlit", "run", "app.py"]
    with serving.server(command, environment=offline.environment()) as url:
        yield url


@pytest.fixture
def page(browser, offline):
    """A projector-sized tab. The test fails on any exception, script error or outside connection."""
    with browser.new_context(viewport={"width": 1366, "height": 768}) as context:
        context.set_default_timeout(TIMEOUT_MS)
        page = context.new_page()
        problems = []
        local = ("http://127.0.0.1:", "blob:", "data:")
        page.on("pageerror", lambda error: problems.append(str(error)))
        context.on("request", lambda request: request.url.startswith(local) or problems.append(request.url))
        yield page
        assert page.get_by_test_id("stException").all_inner_texts() == []
        assert problems + offline.take_attempts() == []
