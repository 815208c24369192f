"""Launching the dashboard."""

import os
import runpy
import socket
import sys
from importlib import import_module
from ipaddress import ip_address
from pathlib import Path

from flamelens.paths import BUNDLED_STUDY, dashboard_root
from flamelens.study.store import Study

_STUDY_VARIABLE = "FLAMELENS_STUDY"


def serve(study: Path = BUNDLED_STUDY, *, port: int | None = None, host: str | None = None) -> None:
    """Becomes `streamlit run app.py`, which reads our config from beside `app.py` and ends by exiting.

    It runs in this process, so that stopping the command stops the server on every platform.
    """
    Study.open(study)
    os.environ[_STUDY_VARIABLE] = str(study.resolve())
    sys.argv = ["streamlit", "run", str(dashboard_root() / "app.py")]
    if port is not None:
        sys.argv += ["--server.port", str(port)]
    if host is not None:
        sys.argv += ["--server.address", host]
    keep_streamlit_offline()
    runpy.run_module("streamlit", run_name="__main__")


def served_study() -> Path:
    """The study that this dashboard was launched on."""
    return Path(os.environ.get(_STUDY_VARIABLE, BUNDLED_STUDY))


def keep_streamlit_offline() -> None:
    """Streamlit asks the internet for this machine's addresses, to print them and to judge a foreign origin.

    No option turns that off.
    """
    vars(import_module("streamlit.net_util")).update(
        get_internal_ip=lambda: next(iter(network_addresses()), None), get_external_ip=lambda: None
    )


def network_addresses() -> list[str]:
    """The IPv4 addresses at which others may reach this machine, read from its interfaces."""
    import psutil

    up = {name for name, state in psutil.net_if_stats().items() if state.isup}
    addresses = [
        ip_address(entry.address)
        for name, entries in psutil.net_if_addrs().items()
        for entry in entries
        if name in up and entry.family == socket.AF_INET
    ]
    # A link-local address usually marks an adapter that found no network.
    addresses.sort(key=lambda address: address.is_link_local)
    return [str(address) for address in addresses if not address.is_loopback]
