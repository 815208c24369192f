"""Every Python example in the README and the manual, run as a script in a folder with its inputs."""

import re
import runpy
import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from flamelens.analysis.manifold.scaling import columns
from flamelens.paths import ASSETS, dashboard_root
from flamelens.readers.flames import read_flames
from flamelens.simulation.injector import SETUPS
from flamelens.simulation.sampling import Sampling
from flamelens.workflows import campaign
from flamelens.workflows.importing.study import import_study
from flamelens.workflows.manifold.transfer import transfer
from tests.importing import flows

PAGES = [dashboard_root() / "README.md", *sorted(dashboard_root().glob("docs/*.md"))]
EXAMPLES = {
    page.name: blocks
    for page in PAGES
    if (blocks := re.findall(r"```python\n(.*?)```", page.read_text("utf-8"), re.DOTALL))
}


def coarse_solver(monkeypatch):
    monkeypatch.setitem(SETUPS, "high", replace(SETUPS["high"], refinement=1))


def short_campaign(monkeypatch):
    """The first two cases, in this process."""
    coarse_solver(monkeypatch)
    cases = Sampling.cases
    monkeypatch.setattr(Sampling, "cases", lambda sampling: cases(sampling)[:2])
    monkeypatch.setattr(campaign, "open_executor", lambda **_: ThreadPoolExecutor(1))


def imported_study(_):
    import_study(flows.tables(Path(), speeds=(1.0, 2.0)), Path("my-study"))


def flames_and_manifold(_):
    for side, temperature, ratios in (("source", 600, (0.8, 1.0, 1.2)), ("target", 300, (1.0,))):
        Path(side).mkdir()
        for ratio in ratios:
            shutil.copy(ASSETS / f"flames/ammonia/{temperature}K/phi_{ratio}.csv.xz", side)
    transfer(Path("source"), Path("target"), beta=0.01).save(Path("manifold.npz"))


def check_campaign(names):
    assert names["study"].case_at({"OF": 2.5, "l_r": 3, "d_c": 9}, "high")


def check_prediction(names):
    assert 2500 < names["low"] < names["peak"] < names["high"] < 3500


def check_review(names):
    assert names["table"]["wall_heat_load"].upper[0] == pytest.approx(names["load"].value, rel=0.01)


def check_manifold(names):
    states = columns(read_flames(Path("target"))[0], names["result"].trial.scaling.names)
    assert np.abs((names["rebuilt"](states) - states) / names["scale"]).mean() < 0.01


PREPARATIONS = {
    "campaigns.md": short_campaign,
    "formats.md": imported_study,
    "manifold.md": flames_and_manifold,
    "solver.md": coarse_solver,
}
CHECKS = {
    "campaigns.md": check_campaign,
    "commands.md": check_prediction,
    "design-review.md": check_review,
    "manifold.md": check_manifold,
}


# A page that is listed above and has lost its examples fails.
@pytest.mark.parametrize("page", sorted({*EXAMPLES, *PREPARATIONS, *CHECKS}))
def test_the_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    if page in PREPARATIONS:
        PREPARATIONS[page](monkeypatch)
    names = {}
    for number, example in enumerate(EXAMPLES[page], 1):
        script = tmp_path / f"example_{number}.py"
        script.write_text(example, "utf-8")
        names |= runpy.run_path(str(script), run_name="__main__")
    if page in CHECKS:
        CHECKS[page](names)
