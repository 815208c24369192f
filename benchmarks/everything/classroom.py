"""A class on one server: each student moves a slider once a second, while one visitor solves and one trains.

A move is the frame for the new value, then the rerun that follows a release, with any frames that it calls
for. Its answer counts from when the move was due, so a server that falls behind cannot hide it.
"""

import hashlib
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import psutil

from flamelens.paths import ASSETS
from flamelens.study.injector import INJECTOR
from tests import serving
from tests.visitor import Visitor

REST_SECONDS = 0.2  # between the frame and the release, as in live/static/view.js


def random_move(rng):
    parameter = INJECTOR.parameters[rng.integers(len(INJECTOR.parameters))]
    return {parameter.name: round(rng.uniform(parameter.low, parameter.high), 2)}


def student(visitor, start, seconds, rng):
    """For each move, the seconds until the maps and until the whole page had answered."""
    answers = []
    for due in start + rng.random() + np.arange(seconds):
        time.sleep(max(0, due - time.monotonic()))
        visitor.drag("design", **random_move(rng))
        maps = time.monotonic() - due
        time.sleep(REST_SECONDS)
        visitor.release("design")
        answers.append((maps, time.monotonic() - due))
    return answers


def solve_once(visitor, rng, going=lambda: True):
    visitor.drag("design", **random_move(rng))
    visitor.release("design")
    visitor.press("Solve here")
    visitor.wait_for_job(going)


def train_once(visitor, _, going):
    visitor.press("Fine-tune")
    visitor.wait_for_job(going)


def repeat(job, visitor, end):
    """How many jobs ended in time."""
    rng, done = np.random.default_rng(1), -1
    while time.monotonic() < end:
        job(visitor, rng, lambda: time.monotonic() < end)
        done += 1
    return done


def assets_digest():
    files = sorted(path for path in ASSETS.rglob("*") if path.is_file())
    return hashlib.sha256(b"".join(path.name.encode() + path.read_bytes() for path in files)).digest()


def time_class(students=30, seconds=120):
    assets = assets_digest()
    with serving.server([sys.executable, "-m", "streamlit", "run", "app.py"]) as url:
        (server,) = (each for each in psutil.Process().children() if "app.py" in each.cmdline())
        solver, trainer = Visitor(url), Visitor(url, "train")
        solve_once(solver, np.random.default_rng(0))
        with ThreadPoolExecutor(students + 2) as pool:
            arrived = time.monotonic()
            visitors = list(pool.map(Visitor, [url] * students))
            start, used = time.monotonic(), sum(server.cpu_times()[:2])
            solves = pool.submit(repeat, solve_once, solver, start + seconds)
            trainings = pool.submit(repeat, train_once, trainer, start + seconds)
            moving = [
                pool.submit(student, visitor, start, seconds, np.random.default_rng(seed))
                for seed, visitor in enumerate(visitors)
            ]
            memory = []
            while not all(each.done() for each in moving):
                own, *jobs = (each.memory_info().rss / 1e6 for each in (server, *server.children()))
                memory.append((own, own + sum(jobs)))
                time.sleep(1)
        cores = (sum(server.cpu_times()[:2]) - used) / (time.monotonic() - start)
        maps, pages = np.concatenate([each.result() for each in moving]).T
        for visitor in (solver, trainer, *visitors):
            visitor.close()
    assert assets_digest() == assets
    quarters = ", ".join(f"{np.median(part):.0f}" for part in np.array_split(np.array(memory)[:, 0], 4))
    return {
        "All students open Explore at once": f"{start - arrived:.1f} s",
        "Moves, all without an error": f"{len(maps):,}",
        "Maps: median, 95th percentile, worst": spread(maps),
        f"Whole page, with its {REST_SECONDS} s rest: the same": spread(pages),
        "Whole pages within 1 s": f"{np.mean(pages < 1):.2%}",
        "Solves and fine-tunings finished meanwhile": f"{solves.result()} and {trainings.result()}",
        "Server's memory in each quarter of the moves": f"{quarters} MB",
        "Peak memory, with the jobs' processes": f"{np.max(memory):.0f} MB",
        "CPU of the server's own process": f"{cores:.2f} cores",
    }


def spread(seconds):
    return ", ".join(f"{1000 * each:.0f}" for each in np.quantile(seconds, [0.5, 0.95, 1])) + " ms"
