"""The paper's experiments on the bundled flames."""

from dataclasses import replace

import numpy as np
import pytest

from flamelens.analysis.manifold.scaling import Scaling
from flamelens.analysis.manifold.sparsity import flame_front, probe, spread_flames
from flamelens.analysis.manifold.transport import PcTransport
from flamelens.models.manifold.autoencoder import Autoencoder
from flamelens.readers.flames import read_flame, read_flames
from flamelens.simulation.fuels import FUELS, load_mechanism
from flamelens.study.flame import Flame
from flamelens.study.flame_folder import read_record
from flamelens.trainers.manifold.auto_beta import auto_beta
from flamelens.trainers.manifold.morph import CUSHION, morph_flames
from flamelens.trainers.manifold.settings import BETA_GRID, MORPHED, PAPER
from flamelens.trainers.manifold.task import Task
from flamelens.workflows.manifold.bundled import TEMPERATURES, Experiment, flame_folder


@pytest.mark.parametrize("fuel", FUELS)
@pytest.mark.parametrize("temperature", TEMPERATURES)
def test_every_bundled_flame_burns_or_is_recorded_as_failed(fuel, temperature):
    folder = flame_folder(fuel, temperature)
    flames, failures = read_flames(folder), read_record(folder).failures
    assert sorted(f.equivalence_ratio for f in (*flames, *failures)) == pytest.approx(np.linspace(0.5, 2, 16))
    for flame in flames:
        assert flame.temperature[0] == pytest.approx(temperature, abs=0.1)
        assert flame.temperature[-1] > 1400
        assert flame.states[:, 1:].sum(axis=1) == pytest.approx(1, abs=1e-3)


def test_stoichiometric_methane_has_its_known_speed_and_temperature():
    flame = read_flame(flame_folder("methane", 300) / "phi_1.0.csv.xz")
    assert flame.velocity[0] == pytest.approx(0.37, abs=0.02)
    assert flame.temperature[-1] == pytest.approx(2226, abs=15)


def test_one_ammonia_flame_gains_from_transfer():
    trial = Experiment("ammonia", "flames", 1, 300).trial()
    baselines, paper, morphed = (
        trial.baselines,
        trial.curve(PAPER).best_error,
        trial.curve(MORPHED).best_error,
    )
    assert [flame.equivalence_ratio for flame in trial.target] == [1.2]
    assert baselines.all_data_pca < morphed < paper < baselines.source_pca
    assert baselines.no_transfer == pytest.approx(baselines.target_pca, rel=0.02)
    assert baselines.no_transfer > 8 * morphed


def test_morphing_halves_dodecanes_excess_error():
    trial = Experiment("dodecane", "flames", 1, 300).trial()
    floor, paper = trial.baselines.all_data_pca, trial.curve(PAPER, BETA_GRID[-12:]).best_error
    assert trial.error_at(1.0, MORPHED) - floor < (paper - floor) / 2


def test_full_transfer_harms_ten_flames():
    trial = Experiment("ammonia", "flames", 10, 300).trial()
    assert trial.error_at(1.0, PAPER) > 1.1 * trial.baselines.no_transfer


@pytest.mark.parametrize("method", [PAPER, MORPHED])
@pytest.mark.parametrize(("sparsity", "size"), [("flames", 1), ("flames", 4), ("probes", 3), ("probes", 30)])
def test_automatic_beta_is_near_the_best(method, sparsity, size):
    trial = Experiment("ammonia", sparsity, size, 600).trial()
    assert trial.error_at(trial.auto_beta(method), method) < 1.1 * trial.curve(method).best_error


def test_held_out_flames_expose_a_misleading_source(rng):
    task = Experiment("ammonia", "flames", 10, 300).trial().task
    shuffle, formed = np.arange(len(task.data.mean)), np.flatnonzero(task.target[0][0] < 1e-3)
    shuffle[formed] = rng.permutation(formed)  # the same mixtures, burning by another chemistry
    assert auto_beta(task, MORPHED) == 1
    assert auto_beta(Task(task.source, [rows[:, shuffle] for rows in task.target]), MORPHED) < 0.01


@pytest.mark.parametrize("method", [PAPER, MORPHED])
@pytest.mark.parametrize("chosen", [(7, 7), (6, 7, 8), (0, 1, 14, 15)])
def test_target_flames_that_huddle_do_not_talk_beta_down(method, chosen):
    trial = Experiment().trial()
    task = Task(trial.task.source, [trial.scaling.rows(trial.test[index]) for index in chosen])
    assert trial.error(task.fit(auto_beta(task, method), method).model) < 1.05 * trial.error(
        task.source_pca()
    )


@pytest.mark.parametrize("kind", ["merged source", "merged target", "burnt side only"])
def test_files_that_are_not_whole_flames_are_not_morphed(kind):
    trial = Experiment(size=3).trial()
    source, target = trial.task.source, trial.task.target
    task = {
        "merged source": Task(replace(source, flames=[np.concatenate(source.flames)]), target),
        "merged target": Task(source, [np.concatenate(target)]),
        "burnt side only": Task(source, [target[1][70:]]),
    }[kind]
    assert not task.morphable
    assert trial.error(task.fit(auto_beta(task, MORPHED), MORPHED).model) < 1.05 * trial.error(
        task.source_pca()
    )


def test_a_fit_does_not_depend_on_earlier_fits():
    shared = Experiment().trial().task
    first, second = Task(shared.source, shared.target), Task(shared.source, shared.target)
    first.fit(1.0, PAPER)
    second.fit(1e-8, PAPER)
    np.testing.assert_array_equal(first.fit(1e-4, PAPER).model.weights, second.fit(1e-4, PAPER).model.weights)


def test_morphing_recovers_a_known_stretch_from_one_flame():
    source = Experiment().trial().task.source.flames
    factors = np.where(np.arange(source[0].shape[1]) % 3 == 0, 1.0, 1.3)
    factors[np.array([rows[0] for rows in source]).max(axis=0) > 0.01] = 1.0  # the unburnt gas stays as it is
    truth = [(rows + CUSHION) * factors - CUSHION for rows in source]
    for morphed, expected in zip(morph_flames(source, [truth[7]]), truth, strict=True):
        assert morphed == pytest.approx(expected, abs=0.01)


def test_probes_span_twenty_thicknesses_of_a_tanh_flame():
    x = np.linspace(0, 0.03, 3001)
    flame = Flame("", ("T",), (1300 + 1000 * np.tanh((x - 0.012) / 2.5e-4))[:, None], position=x)
    assert flame_front(flame) == pytest.approx((0.012, 5e-4), rel=2e-3)
    assert probe(flame, 3).position == pytest.approx([0.007, 0.012, 0.017], abs=2e-5)
    assert probe(flame, 3).temperature == pytest.approx([300, 1300, 2300], abs=25)


def test_flames_are_spread_without_repeats():
    assert all(len(set(spread_flames(range(16), count))) == count for count in range(1, 17))
    assert spread_flames(range(16), 2) == [3, 11]


def test_pc_terms_balance_the_flames_own_transport_equation():
    """Through a whole steady flame diffusion drops out: the source is the mass flux times the change."""
    flame = read_flame(flame_folder("methane", 300) / "phi_1.0.csv.xz")
    mechanism, scaling = load_mechanism("gri30.yaml"), Scaling.of([flame])
    weights = np.zeros((len(scaling.names), 1))
    weights[[scaling.names.index("CH4"), scaling.names.index("H2O")], 0] = 0.6, -0.8
    terms = PcTransport(mechanism, scaling).terms(Autoencoder.exact(0 * scaling.scale, weights), [flame])
    gas = mechanism.gas()
    gas.TPY = 300, 101325, flame.states[0, 1:]
    carried = gas.density * flame.velocity[0] * (terms.components[-1, 0] - terms.components[0, 0])
    assert np.trapezoid(terms.sources[:, 0], flame.position) == pytest.approx(carried, rel=0.02)
    methane, water = (gas.mix_diff_coeffs_mass[gas.species_index(name)] for name in ("CH4", "H2O"))
    assert terms.diffusion[0, 0, 0] == pytest.approx(0.36 * methane + 0.64 * water)


def test_keeping_every_mode_leaves_source_terms_exact_and_dropping_some_does_not():
    trial = Experiment().trial()
    transport = PcTransport(load_mechanism(FUELS["ammonia"].mechanism), trial.scaling)
    whole = transport.check(
        Autoencoder.exact(trial.task.data.mean, np.eye(len(trial.scaling.names))), trial.target
    )
    reduced = transport.check(trial.all_data_pca, trial.target)
    assert max(whole.source_error, whole.heating_error, whole.notably_negative) < 1e-6
    rebuilt = trial.all_data_pca.reconstruct(trial.task.target[0])
    assert reduced.negative == (rebuilt[:, 1:] < 0).mean() > 0
    assert reduced.source_error > 0.01
