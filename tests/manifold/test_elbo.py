"""The closed forms against sampling, finite differences and other libraries."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import optimize, stats

from flamelens.analysis.manifold.errors import nrmse
from flamelens.analysis.manifold.toy import Gaussian, tempered_posterior
from flamelens.models.manifold.autoencoder import Autoencoder, Prior
from flamelens.models.manifold.elbo import Residual, WeightDerivatives, elbo
from flamelens.models.manifold.moments import Moments
from flamelens.trainers.manifold.closed_form import Problem, fit_closed_form, fit_penalised
from flamelens.trainers.manifold.settings import PAPER
from flamelens.trainers.manifold.task import Source, Task


@pytest.fixture
def loose(small, rng):
    """Variances so large that every term of the closed form matters."""
    return Autoencoder(small[2].mean, 0.5 * rng.normal(size=(6, 2)), rng.uniform(0.05, 0.3, (6, 2)), 2.0)


def draws(model, rng, count=200_000):
    return rng.normal(model.weights, np.sqrt(model.variances), (count, *model.weights.shape))


def test_elbo_equals_its_monte_carlo_estimate(small, loose, rng):
    _, rows, data = small
    prior = Prior(rng.normal(size=(6, 2)), rng.uniform(0.5, 3, (6, 2)))
    x, weights = rows - data.mean, draws(loose, rng, 100_000)
    samples = (
        stats.norm.logpdf(x, x @ weights @ weights.mT, loose.noise).sum(axis=(1, 2))
        + stats.norm.logpdf(weights, prior.mean, prior.precision**-0.5).sum(axis=(1, 2))
        - stats.norm.logpdf(weights, loose.weights, loose.variances**0.5).sum(axis=(1, 2))
    )
    assert elbo(loose, data, prior) == pytest.approx(samples.mean(), abs=4 * stats.sem(samples))
    assert stats.sem(samples) < 0.003 * abs(samples.mean())


def test_band_equals_the_spread_of_sampled_reconstructions(small, loose, rng):
    rows, model = small[1][:3], replace(loose, noise=0.1)
    weights = draws(model, rng)
    sampled = ((rows - model.centre) @ weights @ weights.mT).var(axis=0) + model.noise**2
    assert model.spread(rows) == pytest.approx(np.sqrt(sampled), rel=0.015)


def test_derivatives_equal_finite_differences(small, loose, rng):
    scatter, step, h = small[2].scatter, rng.normal(size=(6, 2)), 1e-6
    at, ahead, behind = (Residual(scatter, loose.weights + move * step) for move in (0, h, -h))
    here, next_, last = (WeightDerivatives(r, loose.variances) for r in (at, ahead, behind))
    slope = (ahead.expected(loose.variances) - behind.expected(loose.variances)) / (4 * h)
    assert np.vdot(here.gradient, step) == pytest.approx(slope, rel=1e-6)
    assert here.hessian_times(step) == pytest.approx((next_.gradient - last.gradient) / (2 * h), rel=1e-5)


@pytest.mark.parametrize(("beta", "infer_noise"), [(1.0, False), (1e-3, False), (1e-2, True)])
def test_a_general_optimiser_finds_no_better_elbo(small, beta, infer_noise):
    source, _, data = small
    learnt = Source.of([source], 2).posterior
    prior = learnt.tempered(beta)

    def loss(p):
        noise = np.exp(p[24]) if infer_noise else learnt.noise
        return -elbo(
            Autoencoder(data.mean, p[:12].reshape(6, 2), np.exp(p[12:24]).reshape(6, 2), noise), data, prior
        )

    reference = optimize.minimize(
        loss, np.r_[learnt.weights.ravel(), np.full(12, -8.0), np.log(learnt.noise)]
    )
    fit = fit_closed_form(Problem(data, prior, learnt.noise, infer_noise))
    assert fit.converged
    assert fit.elbo == pytest.approx(-reference.fun, abs=0.02)


def test_the_penalised_fit_minimises_equation_16(small):
    source, rows, data = small
    anchor, alpha, x = np.linalg.svd(source - source.mean(axis=0))[2][:2].T, 0.3, rows - data.mean

    def loss(flat):
        weights = flat.reshape(6, 2)
        return np.mean((x - x @ weights @ weights.T) ** 2) + alpha / 2 * np.sum((weights - anchor) ** 2)

    reference = optimize.minimize(loss, anchor.ravel(), tol=1e-10).x
    assert fit_penalised(data, anchor, alpha, 0.05).weights.ravel() == pytest.approx(reference, abs=1e-3)


def test_no_transfer_is_the_targets_own_pca_whatever_the_source(small, rng):
    source, rows, data = small
    components = np.linalg.svd(rows - data.mean)[2][:2]
    for flames in ([source], [source[:, rng.permutation(6)]]):
        weights = Task(Source.of(flames, 2), [rows]).fit(0.0, PAPER).model.weights
        assert weights @ weights.T == pytest.approx(components.T @ components, abs=0.01)


def test_only_the_last_modes_hear_of_the_source(loose):
    prior = loose.tempered(0.5, last_modes=1)
    assert (prior.mean[:, 0] == 0).all()
    assert (prior.precision[:, 0] == 1).all()
    assert prior.mean[:, 1] == pytest.approx(loose.weights[:, 1])
    assert prior.precision[:, 1] == pytest.approx(1 + 0.5 / loose.variances[:, 1])


def test_nrmse_from_moments_equals_equation_15_on_rows(small, loose):
    rows = small[0]
    squared = ((rows - loose.reconstruct(rows)) ** 2).sum()
    for about in (rows.mean(axis=0), loose.centre):
        expected = np.sqrt(squared / ((rows - about) ** 2).sum())
        assert nrmse(loose, Moments.of(rows), about=about) == pytest.approx(expected)


def test_toy_posterior_is_the_normalised_tempered_product():
    x = np.linspace(-10, 10, 20_001)
    product = stats.norm.pdf(x, 0, 0.5) ** 0.1 * stats.norm.pdf(x, 2, 0.8)
    posterior = tempered_posterior(Gaussian(0, 0.5), Gaussian(2, 0.8), 0.1)
    assert posterior.density(x) == pytest.approx(product / np.trapezoid(product, x), abs=1e-9)
