"""Each command from launch to exit, and each public function in a process that has its imports."""

import shutil
import subprocess
import sys
import time
from pathlib import Path
from statistics import median

import numpy as np

from flamelens.analysis.design.optimum import Goal, Problem
from flamelens.study.store import Study
from flamelens.workflows.default_model import train_default
from flamelens.workflows.design.metrics import open_metrics
from flamelens.workflows.design.optimize import optimize
from flamelens.workflows.design.report import write_report
from flamelens.workflows.design.suggest import suggest
from flamelens.workflows.evaluate import evaluate
from flamelens.workflows.manifold.bundled import flame_folder
from flamelens.workflows.manifold.transfer import transfer
from flamelens.workflows.models import open_model
from flamelens.workflows.predict import predict
from flamelens.workflows.solve import solve

FLAMELENS = Path(sys.executable).with_name("flamelens")
FLAMES = flame_folder("ammonia", 400), flame_folder("ammonia", 300)
QUICK_SECONDS, REPEATS = 2, 3


def seconds(work, *, repeats=REPEATS):
    """The median of a few runs, or one if it is slow."""
    times = []
    while len(times) < repeats and min(times, default=0) < QUICK_SECONDS:
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return median(times)


def command_seconds(*arguments, folder, repeats=REPEATS):
    def run():
        subprocess.run([FLAMELENS, *map(str, arguments)], cwd=folder, check=True, capture_output=True)

    return seconds(run, repeats=repeats)


def time_commands(study, scratch):
    """Those that write get a copy of the study."""
    copy = shutil.copytree(study, scratch / "copy")
    opened = Study.open(copy)
    metric, field = open_metrics(opened).metrics[0].name, opened.description.fields[0].name
    commands = {
        "predict": ("predict", copy, "-o", "p.csv"),
        "predict --at": ("predict", copy, "--at", "p.csv", "-o", "at.csv"),
        "inspect": ("inspect", "p.csv"),
        "evaluate": ("evaluate", copy),
        "optimize": ("optimize", copy, "--minimize", metric),
        "suggest": ("suggest", copy),
        "report": ("report", copy, "-o", "r.html"),
        "train": ("train", copy),
        "learning-curve": ("learning-curve", copy),
    }
    once = {}
    if opened.description.solver:
        commands |= {
            "--help": ("--help",),
            "predict --model unet": ("predict", "--model", "unet", "-o", "p.csv"),
            "solve --fidelity low": ("solve", "--fidelity", "low", "-o", "s.csv"),
            "solve --fidelity high": ("solve", "-o", "s.csv"),
            "validate": ("validate",),
            "transfer": ("transfer", "--source", FLAMES[0], "--target", FLAMES[1], "--flames", 1),
        }
        hydrogen = ("--mechanism", "h2o2.yaml", "--fuel", "H2", "--temperature", 300, "--phi", 1)
        once = {
            "campaign, 12 cases": ("campaign", "-o", "new", "--low", 8, "--high", 2, "--test", 0),
            "flames, one of hydrogen": ("flames", *hydrogen, "-o", "flames"),
            "search, 2 trials of 1 epoch": ("search", copy, "--field", field, "--trials", 2, "--epochs", 1),
            "train --model unet, 1 epoch": ("train", copy, "--model=unet", "--epochs=1", "--tuning-epochs=1"),
        }
    for name, arguments in (commands | once).items():
        yield name, command_seconds(*arguments, folder=scratch, repeats=1 if name in once else REPEATS)


def time_functions(folder, scratch):
    study = Study.open(shutil.copytree(folder, scratch / "copy"))
    model, metrics, rng = open_model(study), open_metrics(study), np.random.default_rng(0)
    designs = [metrics.space.design(row) for row in metrics.space.spread(10_000)]
    functions = {
        "Study.open": lambda: Study.open(folder),
        "open_model": lambda: open_model(study),
        "model.predict": lambda: model.predict(designs[rng.integers(len(designs))]),
        "model.sample, 100 draws": lambda: model.sample(designs[0], 100, rng),
        "predict": lambda: predict(study, designs[rng.integers(len(designs))]),
        "metrics of 1 design": lambda: metrics.at(designs[0]),
        "metrics of 10,000 designs": lambda: metrics.table(designs),
        "optimize": lambda: optimize(study, Problem((Goal(metrics.metrics[0].name),))),
        "suggest": lambda: suggest(study),
        "evaluate": lambda: evaluate(study),
        "write_report": lambda: write_report(study, designs[:1], scratch / "r.html"),
        "train_default": lambda: train_default(study),
    }
    if study.description.solver:
        solve({}, "low")
        functions |= {
            "solve, low": lambda: solve({}, "low"),
            "solve, high": lambda: solve({}, "high"),
            "transfer": lambda: transfer(*FLAMES, flames=1),
        }
    for name, work in functions.items():
        yield name, seconds(work)
