"""Commands make no outside connection. For pages, the `page` fixture of every browser test checks that."""

import http.client
import json
import os
import socket
import subprocess
import sys
from contextlib import closing
from types import SimpleNamespace
from urllib.parse import urlsplit

import psutil
import pytest

from flamelens.workflows.dashboard import network_addresses
from tests import serving
from tests.install.offline import Offline

# One process for them all, since imports take most of the time.
RUN_EACH = """
import json, sys
from flamelens.cli.main import app
for line in json.loads(sys.argv[1]):
    assert not app(line.split(), standalone_mode=False), line
"""


@pytest.fixture
def offline(tmp_path):
    return Offline(tmp_path)


def test_the_hook_refuses_and_notes_an_attempt(offline):
    announce = "import sys; sys.audit('socket.connect', None, ('elsewhere.test', 80))"  # opens no socket
    child = subprocess.run(
        [sys.executable, "-c", announce], env=os.environ | offline.environment(), capture_output=True
    )
    assert b"PermissionError" in child.stderr
    assert offline.take_attempts() == ["socket.connect elsewhere.test"]


def test_commands_stay_on_this_machine(offline, tmp_path):
    lines = ["predict -o p.vtu", "inspect p.vtu", "solve --fidelity low -o s.csv", "report -o r.html"]
    subprocess.run(
        [sys.executable, "-c", RUN_EACH, json.dumps(lines)],
        cwd=tmp_path,
        env=os.environ | offline.environment(),
        check=True,
    )
    assert offline.take_attempts() == []


def handshake(url, *, host, origin):
    """The status that a browser gets when a page from `origin` opens the dashboard's WebSocket."""
    headers = {
        "Host": host,
        "Origin": origin,
        "Connection": "Upgrade",
        "Upgrade": "websocket",
        "Sec-WebSocket-Version": "13",
        "Sec-WebSocket-Key": "A" * 22 + "==",
    }
    with closing(http.client.HTTPConnection(urlsplit(url).netloc, timeout=60)) as connection:
        connection.request("GET", "/_stcore/stream", headers=headers)
        return connection.getresponse().status


def test_the_server_judges_origins_without_looking_up_its_address(offline):
    command = [sys.executable, "-c", "from flamelens.cli.main import main; main()", "serve"]
    with serving.server(command, port_option="--port", environment=offline.environment()) as url:
        assert handshake(url, host="teacher.test", origin="http://teacher.test") == 101
        assert handshake(url, host="teacher.test", origin="http://elsewhere.test") == 403
    assert offline.take_attempts() == []


def test_the_address_to_hand_out_is_of_a_connected_network(monkeypatch):
    interfaces = {"lo": "127.0.0.1", "idle": "169.254.3.4", "unplugged": "192.0.2.1", "wifi": "192.0.2.7"}
    entries = {
        name: [SimpleNamespace(family=socket.AF_INET, address=address)]
        for name, address in interfaces.items()
    }
    states = {name: SimpleNamespace(isup=name != "unplugged") for name in interfaces}
    monkeypatch.setattr(psutil, "net_if_addrs", lambda: entries)
    monkeypatch.setattr(psutil, "net_if_stats", lambda: states)
    assert network_addresses() == ["192.0.2.7", "169.254.3.4"]
