import sys

import pytest

from flamelens.cli.main import main
from flamelens.workflows.campaign import Sampling, run_campaign


@pytest.fixture(scope="session")
def sampling():
    return Sampling(low=6, high=1, test=0, low_test=1)


@pytest.fixture(scope="session")
def study(tmp_path_factory, sampling):
    """An undisturbed campaign, for others to match. Copy it before changing it."""
    return run_campaign(tmp_path_factory.mktemp("study"), sampling, workers=1)


@pytest.fixture
def flamelens(monkeypatch, capsys):
    """Runs a command, and returns its exit code and what it printed."""

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["flamelens", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code, capsys.readouterr()

    return run
