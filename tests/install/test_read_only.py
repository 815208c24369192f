"""A read-only install. Root ignores a folder's mode, so a file stands where the folder would be."""

import os
import shutil
import subprocess
import sys

import pytest
from typer.testing import CliRunner

from flamelens.cli.main import app
from flamelens.errors import FlamelensError
from flamelens.paths import BUNDLED_STUDY

DOUBLING = """
from flamelens.compiled import kernel
assert kernel(lambda x: 2 * x)(21) == 42
"""


def test_a_kernel_runs_where_nothing_can_be_cached(tmp_path):
    (tmp_path / "doubling.py").write_text(DOUBLING)
    blocked = tmp_path / "__pycache__"
    blocked.touch()
    caches = dict.fromkeys(["HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"], str(blocked))
    subprocess.run([sys.executable, tmp_path / "doubling.py"], env=os.environ | caches, check=True)


@pytest.mark.parametrize("command", ["train", "search", "learning-curve"])
def test_a_study_that_cannot_store_the_result_is_refused(command, tmp_path):
    study = shutil.copytree(BUNDLED_STUDY, tmp_path / "study", ignore=shutil.ignore_patterns("models"))
    (study / "models").touch()
    with pytest.raises(FlamelensError, match=r"Cannot write in .*models .* Copy the study"):
        CliRunner().invoke(app, [command, str(study)], catch_exceptions=False)
