"""Campaigns that are killed, moved to a cluster, extended, or pointed at the wrong folder."""

import shutil
import subprocess
import sys
import time
from contextlib import nullcontext
from pathlib import Path

import numpy as np
import psutil
import pytest
from distributed import LocalCluster
from filelock import FileLock

from flamelens.errors import FlamelensError
from flamelens.jobs.executor import Failure
from flamelens.simulation.sampling import SHOWCASE, Sampling
from flamelens.study.injector import INJECTOR
from flamelens.study.store import Study
from flamelens.workflows.campaign import LOCK, add_designs, run_campaign
from flamelens.workflows.solve import solve


@pytest.fixture
def folder(study, tmp_path):
    return shutil.copytree(study.folder, tmp_path / "copy")


def contents(study):
    return [(case.name, case.design, case.split, case.digest) for case in study.cases]


def test_the_default_sets_are_the_papers_latin_hypercubes():
    cases = Sampling().cases()
    for group, count in {"LF training": 76, "LF test": 16, "HF training": 12}.items():
        points = np.sort([INJECTOR.unit_cube(case.design) for case in cases if case.group == group], axis=0)
        strata = (np.arange(count)[:, None] + 0.5) / count
        assert np.abs(points - strata).max() <= 0.5 / count + 0.005  # one a stratum, but for rounding
    tests = [case.design for case in cases if case.group == "HF test"]
    assert len(tests) == 7
    assert SHOWCASE in tests
    high = [case.design for case in cases if case.fidelity == "high"]
    assert [case.design for case in cases if case.split == "display"] == high


def test_a_stored_case_is_the_solve_to_four_figures(study):
    case = study.select("low", "train")[0]
    stored, solved = study.solution(case), solve(case.design, "low")
    for name, values in (solved.fields | solved.profiles).items():
        np.testing.assert_allclose((stored.fields | stored.profiles)[name], values, rtol=1e-4, atol=1e-30)
    assert stored.scalars == pytest.approx(solved.scalars)
    assert stored.iterations == solved.iterations


def test_a_killed_campaign_leaves_no_workers_and_resumes_to_the_same_study(study, sampling, tmp_path):
    counts = ["--low", "6", "--high", "1", "--test", "0", "--low-test", "1", "--workers", "1"]
    command = [Path(sys.executable).with_name("flamelens"), "campaign", "-o", tmp_path, *counts]
    with psutil.Popen(command, stderr=subprocess.DEVNULL) as process:
        while len(list(tmp_path.glob("cases/lf*"))) < 2:
            assert process.poll() is None
            time.sleep(0.02)
        workers = process.children()
        process.kill()
    _, lingering = psutil.wait_procs(workers, timeout=5)
    assert all(worker.status() == psutil.STATUS_ZOMBIE for worker in lingering)

    finished = len(Study.open(tmp_path).cases)
    (tmp_path / "cases" / ".partial-0.nc").write_text("half a case")
    steps = []
    resumed = run_campaign(tmp_path, workers=1, progress=lambda *step: steps.append(step))
    remaining = len(sampling.cases()) - finished
    assert 0 < remaining < len(sampling.cases())
    assert steps == [(done, remaining) for done in range(remaining + 1)]
    assert contents(resumed) == contents(study)
    assert not list(tmp_path.rglob(".partial-*"))


def test_a_dask_cluster_gives_the_same_cases(study, folder):
    for path in folder.glob("cases/lf-*"):
        path.unlink()
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 1}
    with LocalCluster(n_workers=2, **options) as cluster:
        redone = run_campaign(folder, scheduler=cluster.scheduler_address)
        assert sum(step.finish == "memory" for step in cluster.scheduler.transition_log) == 8
    assert contents(redone) == contents(study)
    assert len(list(folder.glob("cases/*"))) == len(study.cases)


def test_chosen_designs_are_added_once_and_a_failure_stops_no_other(study, folder, flamelens, tmp_path):
    table = tmp_path / "designs.csv"
    table.write_text("OF,d_c [mm],l_r\n2.5,3.01,4\n2.5,8,4\n")
    code, printed = flamelens("campaign", "-o", folder, "--add", table, "--fidelity", "low", "--workers", 1)
    assert code == 1
    assert "added-001: The solve did not converge" in printed.err

    good = {"OF": 2.5, "l_r": 4.0, "d_c": 8.0}
    grown = add_designs(folder, [good], fidelity="low", workers=1)
    assert len(grown.cases) == len(study.cases) + 1
    assert grown.case_at(good, "low").split == "train"
    assert [(case.design["d_c"], "chokes" in case.reason) for case in grown.failures] == [(3.01, True)]
    assert not (folder / "cases" / "added-001.nc").exists()


def test_a_failed_design_fails_only_the_runs_that_ask_for_it(folder, flamelens, monkeypatch):
    tried = []

    def run_tasks(executor, task, cases, progress):
        tried[:] = [case.name for case in cases]
        return [(case, Failure("It chokes.")) for case in cases]

    def campaign(*arguments):
        code, printed = flamelens("campaign", "-o", folder, *arguments)
        return code, sorted(tried), printed.err

    monkeypatch.setattr("flamelens.workflows.campaign.run_tasks", run_tasks)
    monkeypatch.setattr("flamelens.workflows.campaign.open_executor", lambda **_: nullcontext())
    hopeless, both = ("--set", "d_c=3.01"), ["added-001", "lf-at-added-001"]
    assert campaign(*hopeless)[:2] == (1, both)
    assert campaign(*hopeless)[:2] == (1, both)
    code, retried, printed = campaign()
    assert (code, retried) == (0, both)
    assert "added-001: It chokes." in printed

    solved, lost = Study.open(folder).select("low", "train")[:2]
    known = ["--fidelity", "low", *(f"--set={name}={value}" for name, value in solved.design.items())]
    assert campaign(*known)[:2] == (0, [])
    Study.open(folder).path(lost).unlink()
    assert campaign(*known)[:2] == (1, [lost.name])  # a new failure, whoever asked for it
    assert campaign(*known)[:2] == (0, [])
    assert campaign()[0] == 1


def test_a_test_design_cannot_be_added_for_training(study, folder):
    with pytest.raises(FlamelensError, match="lf-test-001"):
        add_designs(folder, [study.select("low", "test")[0].design], fidelity="low")


def test_a_misspelt_set_leaves_the_plan_as_it_was(folder):
    plan = (folder / "campaign.json").read_bytes()
    for wrong in ({"fidelity": "HF"}, {"split": "training"}):
        with pytest.raises(FlamelensError, match="Unknown"):
            add_designs(folder, [SHOWCASE], **wrong)
    assert (folder / "campaign.json").read_bytes() == plan


def test_another_campaign_is_left_alone(study, folder):
    with pytest.raises(FlamelensError, match="--low 6"):
        run_campaign(folder, Sampling(low=7))
    plan = folder / "campaign.json"
    plan.write_text(plan.read_text().replace("revision", "older revision"))
    with pytest.raises(FlamelensError, match="must not be mixed"):
        run_campaign(folder)
    plan.unlink()
    with pytest.raises(FlamelensError, match="no campaign made"):
        run_campaign(folder)
    assert Study.open(folder).cases == study.cases


def test_two_campaigns_cannot_share_a_folder(folder):
    with FileLock(folder / LOCK), pytest.raises(FlamelensError, match="Another campaign is running"):
        run_campaign(folder)
