"""Running Python with outside connections refused."""

import os
from pathlib import Path


class Offline:
    def __init__(self, folder):
        self._log = folder / "outside.log"
        self._log.touch()

    def environment(self, *paths):
        """Variables that put a process and its children under `hook/sitecustomize.py`."""
        return {
            "PYTHONPATH": os.pathsep.join(map(str, [Path(__file__).with_name("hook"), *paths])),
            "OUTSIDE_LOG": str(self._log),
            "no_proxy": "*",  # a proxy on this machine would hide where a request goes
        }

    def take_attempts(self):
        """What was refused since the last call."""
        attempts = self._log.read_text().splitlines()
        self._log.write_text("")
        return attempts
