"""The paper's engine: Pyro's stochastic variational inference, mean field, with Adam."""

import math
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import pyro
import pyro.distributions as dist
import torch
from pyro.infer import SVI, TraceMeanField_ELBO
from pyro.optim.clipped_adam import ClippedAdam

from flamelens.arrays import Floats
from flamelens.models.manifold.autoencoder import Autoencoder
from flamelens.models.manifold.elbo import elbo
from flamelens.models.manifold.moments import Moments
from flamelens.trainers.manifold.closed_form import LEAST_NOISE, Fit, Problem, first_weights
from flamelens.trainers.manifold.settings import SviSettings

# Pyro's parameter store and handler stack, and torch's generator, belong to the whole process.
_GLOBAL_STATE = threading.Lock()
# The paper's rate would take thousands of steps to change a logarithm by one.
LOG_RATE = 0.05
# The rate falls by this much over the fit, or Adam's jitter would be as wide as the posterior.
FINAL_DECAY = 0.02


class _PrivateState:
    """One fit's parameters and random numbers, lent to Pyro one step at a time."""

    def __init__(self, seed: int) -> None:
        self._parameters: Any = None
        self._random = torch.Generator().manual_seed(seed).get_state()

    @contextmanager
    def lent(self) -> Iterator[None]:
        with (
            _GLOBAL_STATE,
            torch.random.fork_rng(devices=[]),
            pyro.get_param_store().scope(self._parameters) as self._parameters,
        ):
            torch.set_rng_state(self._random)
            yield
            self._random = torch.get_rng_state()


def fit_svi(
    problem: Problem,
    settings: SviSettings,
    *,
    start: Floats | None = None,
    on_step: Callable[[float], None] = lambda estimate: None,
) -> Fit:
    """Fits from the means `start`, or from where the closed form starts.

    `on_step` gets each step's estimate of the ELBO, and may raise to stop the fit.
    """
    data, prior, noise = problem.data, problem.prior, problem.noise
    first = first_weights(problem) if start is None else start
    rows = torch.tensor(_equivalent_rows(data))
    unseen_values = (data.count - len(rows)) * len(data.mean)
    weight_prior = dist.Normal(torch.tensor(prior.mean), torch.tensor(prior.precision**-0.5)).to_event(2)

    def sigma() -> torch.Tensor:
        held = torch.tensor(math.log(noise), dtype=torch.float64)
        log_noise = pyro.param("log_noise", held) if problem.infer_noise else held
        return log_noise.exp().clamp(min=LEAST_NOISE * noise)

    def model() -> None:
        weights = pyro.sample("weights", weight_prior)
        pyro.sample("rows", dist.Normal(rows @ weights @ weights.mT, sigma()).to_event(2), obs=rows)
        pyro.factor("normaliser", -unseen_values * (sigma() * math.sqrt(2 * math.pi)).log())

    def guide() -> None:
        mean = pyro.param("mean", lambda: torch.tensor(first))
        log_spread = pyro.param("log_spread", lambda: torch.full_like(mean, math.log(0.1 * noise)))
        pyro.sample("weights", dist.Normal(mean, log_spread.exp()).to_event(2))

    def adam(name: str) -> dict[str, float]:
        rate = settings.learning_rate if name == "mean" else LOG_RATE
        return {"lr": rate, "lrd": FINAL_DECAY ** (1 / settings.steps), "clip_norm": math.inf}

    loss = TraceMeanField_ELBO(settings.particles, max_plate_nesting=0, vectorize_particles=True)
    optimiser = pyro.optim.PyroOptim(ClippedAdam, adam)
    svi, state = SVI(model, guide, optimiser, loss), _PrivateState(settings.seed)
    estimates = []
    for _ in range(settings.steps):
        with state.lent():
            estimates.append(-svi.step())
        on_step(estimates[-1])
    with state.lent(), torch.no_grad():
        mean, spread = pyro.param("mean").detach().numpy(), pyro.param("log_spread").exp().numpy()
        fitted = Autoencoder(data.mean, mean, spread**2, float(sigma()))
    return Fit(fitted, elbo(fitted, data, prior), settings.steps, _levelled_off(estimates))


def _equivalent_rows(data: Moments) -> Floats:
    """At most D rows with the data's scatter. Their squared residuals are the data's, for any weights."""
    values, vectors = np.linalg.eigh(data.scatter)
    return (vectors * np.sqrt(values.clip(0))).T[-data.count :]


def _levelled_off(estimates: list[float]) -> bool:
    """Whether the last tenth of the steps gained under two nats on the tenth before."""
    tenth = len(estimates) // 10
    return tenth > 0 and bool(np.mean(estimates[-tenth:]) - np.mean(estimates[-2 * tenth : -tenth]) < 2)
