"""Launching the dashboard."""

import os
import sys
from dataclasses import dataclass
from pathlib import Path

from flamelens.paths import BUNDLED_STUDY, dashboard_root
from flamelens.study.store import Study

_STUDY_VARIABLE = "FLAMELENS_STUDY"


@dataclass(frozen=True)
class Launch:
    command: list[str]
    environment: dict[str, str]


def dashboard_launch(
    study: Path = BUNDLED_STUDY, *, port: int | None = None, host: str | None = None
) -> Launch:
    """How to start the dashboard. Streamlit reads our config from beside `app.py`, wherever it is run."""
    Study.open(study)
    command = [sys.executable, "-m", "streamlit", "run", str(dashboard_root() / "app.py")]
    if port is not None:
        command += ["--server.port", str(port)]
    if host is not None:
        command += ["--server.address", host]
    return Launch(command, {**os.environ, _STUDY_VARIABLE: str(study.resolve())})


def served_study() -> Path:
    """The study that this dashboard was launched on."""
    return Path(os.environ.get(_STUDY_VARIABLE, BUNDLED_STUDY))
