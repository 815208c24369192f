import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import gamma, kv

from flamelens.models.kriging.emulator import FusedEmulator
from flamelens.models.kriging.pod import MOST_MODES, Pod
from flamelens.models.kriging.process import Kernel, Process
from flamelens.trainers.kriging.emulators import Snapshots, fit_emulator, fit_fusion

seeded = settings(max_examples=20, deadline=None, derandomize=True, database=None)
seeds = st.integers(0, 2**32 - 1)


def random_process(rng, cases=9):
    return Process(rng.random((cases, 3)), Kernel(rng.uniform(0.3, 2, 3), rng.normal(size=3), 1e-6))


def test_kernel_is_the_matern_of_bessel_form():
    distance = np.array([0.1, 0.4, 0.9])
    scaled = np.sqrt(5) * distance / 0.7
    expected = 2**-1.5 / gamma(2.5) * scaled**2.5 * kv(2.5, scaled)
    kernel = Kernel(np.array([0.7]), np.zeros(1), 0.0)
    assert kernel.between(np.zeros((1, 1)), distance[:, None])[0] == pytest.approx(expected)


@seeded
@given(seeds)
def test_weights_solve_the_lagrange_system(seed):
    rng = np.random.default_rng(seed)
    process, points = random_process(rng), rng.random((4, 3))
    system = np.block([[process.kernel.among(process.designs), np.ones((9, 1))], [np.ones(9), 0]])
    right = np.vstack([process.kernel.between(process.designs, points), np.ones(4)])
    assert process.weights(points) == pytest.approx(np.linalg.solve(system, right)[:9].T, abs=1e-6)


@seeded
@given(seeds)
def test_leaving_out_matches_really_leaving_out(seed):
    rng = np.random.default_rng(seed)
    process, values = random_process(rng), rng.normal(size=(9, 5))
    others = Process(process.designs[1:], process.kernel)
    first = process.designs[:1]
    assert process.left_out(values)[0] == pytest.approx(
        values[0] - others.weights(first)[0] @ values[1:], abs=1e-5
    )
    assert process.left_out_remoteness()[0] == pytest.approx(others.remoteness(first)[0], rel=1e-4)


def test_remoteness_grows_outside_the_range():
    process = random_process(np.random.default_rng(0))
    assert np.all(np.diff(process.remoteness(np.outer([1, 1.5, 2, 3], np.ones(3)))) > 0)


def test_pod_accounts_for_the_variance_that_it_truncates():
    snapshots = np.random.default_rng(0).normal(size=(100, 300))
    singular = np.linalg.svd(snapshots - snapshots.mean(axis=0), compute_uv=False)
    assert Pod.of(snapshots).truncated.sum() == pytest.approx(
        (singular[MOST_MODES:] ** 2).sum() / 100, rel=1e-4
    )


def forrester(x, cells):
    """The usual multi-fidelity test function (Forrester et al., 2007), scaled differently in each cell."""
    return (6 * x - 2) ** 2 * np.sin(12 * x - 4) * np.linspace(1, 2, cells)


def fused_and_own_errors(cheap_of):
    cells, areas = 6, np.ones(6)
    many, few, points = (np.linspace(0, 1, count)[:, None] for count in (30, 6, 41))
    low = fit_emulator(Snapshots(many, cheap_of(many, cells), areas))
    data = Snapshots(few, forrester(few, cells), areas)
    high = fit_emulator(data)
    fused = FusedEmulator(low, high, fit_fusion(data, high, low, np.asarray), np.asarray)
    truth = forrester(points, cells)
    return [np.abs([model.estimate(x).mean for x in points] - truth).mean() for model in (fused, high)]


def test_related_cheap_data_helps():
    fused, own = fused_and_own_errors(lambda x, cells: 0.5 * forrester(x, cells) + 10 * (x - 0.5) - 5)
    assert fused < 0.5 * own


def test_unrelated_cheap_data_does_no_harm():
    fused, own = fused_and_own_errors(lambda x, cells: np.cos(5 * x + np.arange(cells)))
    assert fused < 1.05 * own
