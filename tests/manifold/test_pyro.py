"""Two engines, one answer."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pyro
import pytest

from flamelens.analysis.manifold.errors import variance_mismatch
from flamelens.models.manifold.autoencoder import Prior
from flamelens.trainers.manifold.closed_form import Problem, fit_closed_form
from flamelens.trainers.manifold.settings import PAPER, SviSettings
from flamelens.trainers.manifold.svi import fit_svi
from flamelens.workflows.manifold.bundled import Experiment


def test_pyro_reaches_the_closed_form_on_real_flames():
    trial = Experiment("ammonia", "flames", 1, 300).trial()
    problem, exact = trial.task.problem(1e-3, PAPER), trial.task.fit(1e-3, PAPER)
    estimates = []
    # From the source's weights, so that the engines share no start.
    sampled = fit_svi(problem, SviSettings(20, 1200), start=problem.prior.mean, on_step=estimates.append)
    assert trial.error(sampled.model) == pytest.approx(trial.error(exact.model), rel=0.02)
    left, whole = (
        np.linalg.norm(exact.model.weights - w) for w in (sampled.model.weights, problem.prior.mean)
    )
    assert left < 0.15 * whole
    assert variance_mismatch(sampled.model, exact.model, 0.95) < 0.1
    assert np.mean(estimates[-100:]) == pytest.approx(exact.elbo, abs=5)


def test_pyro_infers_the_same_noise(small):
    problem = Problem(small[2], Prior.unit((6, 2)), 0.2, infer_noise=True)
    sampled = fit_svi(problem, SviSettings(20, 400))
    assert sampled.model.noise == pytest.approx(fit_closed_form(problem).model.noise, rel=0.03)


def test_fits_at_the_same_time_share_nothing(small):
    problems = [Problem(small[2], Prior.unit((6, modes)), 0.1) for modes in (1, 2)]

    def weights(problem):
        return fit_svi(problem, SviSettings(4, 40)).model.weights

    alone = [weights(problem) for problem in problems]
    with ThreadPoolExecutor(2) as pool:
        together = list(pool.map(weights, problems))
    for one, other in zip(alone, together, strict=True):
        np.testing.assert_array_equal(one, other)
    assert not list(pyro.get_param_store().keys())
