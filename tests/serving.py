"""A real server and a real Chromium, for browser tests and benchmarks."""

import os
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

from flamelens.paths import dashboard_root

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


def free_port():
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        return listener.getsockname()[1]


def listening(port):
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def server(command, *, port_option="--server.port", cwd=None, environment=None):
    """Runs `command` on a free port, and gives its URL."""
    port = free_port()
    environment = {**os.environ, "STREAMLIT_SERVER_HEADLESS": "true", **(environment or {})}
    with subprocess.Popen(
        [*map(str, command), port_option, str(port)],
        cwd=cwd or dashboard_root(),
        env=environment,
        stdout=subprocess.DEVNULL,
    ) as process:
        try:
            deadline = time.monotonic() + 90
            while not listening(port):
                assert process.poll() is None, "the server stopped"
                assert time.monotonic() < deadline, "the server never listened"
                time.sleep(0.02)
            yield f"http://127.0.0.1:{port}"
        finally:
            process.terminate()


@contextmanager
def chromium():
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=CHROMIUM, args=OFFLINE) as browser,
    ):
        yield browser


def settle(page):
    """Waits until the script has ended and every live view shows its newest frame."""
    page.wait_for_function(
        """() => document.querySelector('[data-testid=stApp]')?.dataset.testScriptState == 'notRunning'
            && document.querySelector('[data-testid=stElementContainer]')
            && !document.querySelector('.live[aria-busy=true], .live .plot:empty')"""
    )
