"""The cost of a closed-form fit: by fuel, by number of rows, and against Pyro. CPU time on one thread.

python -m benchmarks.manifold_speed [fits] [rows] [pyro]
"""

import sys
import time
from contextlib import suppress

import numpy as np
from threadpoolctl import threadpool_limits

from flamelens.analysis.manifold.errors import variance_mismatch
from flamelens.models.manifold.moments import Moments
from flamelens.simulation.fuels import FUELS
from flamelens.trainers.manifold.closed_form import Problem, fit_closed_form
from flamelens.trainers.manifold.settings import BETA_GRID, PAPER, SviSettings
from flamelens.workflows.manifold.bundled import Experiment

SAME_ELBO = 2.0  # nats, in the mean of Pyro's last few estimates
WINDOW = 10


def timed(work, *arguments, **options):
    start = time.process_time()
    return work(*arguments, **options), time.process_time() - start


def fits():
    print(f"A fresh fit at each of {len(BETA_GRID)} betas, in ms")
    for fuel in FUELS:
        for size in (1, 3, 10):
            task = Experiment(fuel, size=size).trial().task
            times = np.array([1e3 * timed(fit_closed_form, task.problem(b, PAPER))[1] for b in BETA_GRID])
            aim = 30 if fuel == "ammonia" else 200
            print(
                f"  {fuel}, {size} flames: median {np.median(times):.0f}, slowest {times.max():.0f} "
                f"at beta {BETA_GRID[times.argmax()]:.1g}; {(times > aim).sum()} over {aim}"
            )


def rows():
    print("Ammonia states drawn with repeats and 1 % noise, beta = 0.01, in ms")
    trial, rng = Experiment().trial(), np.random.default_rng(0)
    states, source = np.concatenate([trial.scaling.rows(f) for f in trial.test]), trial.task.source.posterior
    for count in (100, 10_000, 1_000_000):
        drawn = rng.choice(states, count) + 0.01 * rng.normal(size=(count, states.shape[1]))
        data, summing = timed(Moments.of, drawn)
        fit, fitting = timed(fit_closed_form, Problem(data, source.tempered(0.01), source.noise))
        print(f"  {count} rows: moments {1e3 * summing:.1f}; fit {1e3 * fitting:.1f} in {fit.steps} steps")


def pyro():
    print("Pyro with its defaults, from the closed form's start")
    for size, beta in ((1, 3e-2), (3, 1e-3)):
        against_pyro(Experiment("ammonia", size=size), beta)


def against_pyro(experiment, beta):
    from flamelens.trainers.manifold.svi import fit_svi

    trial = experiment.trial()
    problem = trial.task.problem(beta, PAPER)
    exact, closed = min((timed(fit_closed_form, problem) for _ in range(5)), key=lambda run: run[1])
    history = []
    sampled, whole = timed(
        fit_svi, problem, SviSettings(), on_step=lambda e: history.append((time.process_time(), e))
    )
    clock, estimates = np.transpose(history)
    near = np.convolve(estimates, np.ones(WINDOW) / WINDOW, "valid") > exact.elbo - SAME_ELBO
    reached = f"never within {SAME_ELBO:g} nats"
    with suppress(IndexError):
        step = np.flatnonzero(near)[0] + WINDOW - 1
        reached = f"{(clock[step] - clock[0]) / closed:.0f}x to within {SAME_ELBO:g} nats (step {step})"
    print(
        f"  {experiment.fuel}, {experiment.size} flames, beta {beta:g}: closed form {1e3 * closed:.1f} ms; "
        f"Pyro {reached}, {whole / closed:.0f}x in all, ending {exact.elbo - sampled.elbo:.2f} nats below. "
        f"NRMSE {trial.error(sampled.model) / trial.error(exact.model) - 1:+.2%}; "
        f"95 % of variances within {variance_mismatch(sampled.model, exact.model, 0.95):.1%}, "
        f"all within {variance_mismatch(sampled.model, exact.model, 1):.1%}",
        flush=True,
    )


if __name__ == "__main__":
    with threadpool_limits(1):
        for part in (fits, rows, pyro):
            if part.__name__ in sys.argv or len(sys.argv) == 1:
                part()
