"""The table against Cantera and against the moments of the beta distribution."""

import cantera as ct
import numpy as np
import pytest
from scipy import stats

from flamelens.simulation.chemistry import cache
from flamelens.simulation.chemistry.table import MIXTURE_FRACTIONS, SEGREGATIONS, beta_weights
from flamelens.simulation.injector import REACTANTS, WALL_TEMPERATURE


@pytest.fixture(scope="module")
def table():
    return cache.chemistry_table(REACTANTS, wall_temperature=WALL_TEMPERATURE)


def look_up(table, z, variance=0.0, deficit=0.0):
    return table.look_up(np.array([z]), np.array([variance]), np.array([deficit]))


def burnt(z, deficit=0.0):
    gas = ct.Solution("gri30.yaml")
    gas.TPY = 278.0, 20e5, "O2:1"
    oxygen = gas.h
    gas.TPY = 269.0, 20e5, "CH4:1"
    gas.HPY = (1 - z) * oxygen + z * gas.h, 20e5, {"O2": 1 - z, "CH4": z}
    gas.equilibrate("HP")
    gas.HP = gas.h - deficit, 20e5
    gas.equilibrate("HP")
    return gas


def test_weights_reproduce_the_mean_and_variance():
    z, weights = MIXTURE_FRACTIONS, beta_weights()
    mean = np.broadcast_to(z[:, None], weights.shape[:2])
    np.testing.assert_allclose(weights.sum(axis=-1), 1.0, atol=1e-9)
    np.testing.assert_allclose(weights @ z, mean, atol=1e-9)
    np.testing.assert_allclose(weights @ z**2 - mean**2, mean * (1 - mean) * SEGREGATIONS, atol=5e-5)


@pytest.mark.filterwarnings("ignore:ChemEquil")
@pytest.mark.parametrize(("z", "deficit"), [(0.03, 0.0), (0.2, 0.0), (0.2, 3e6), (0.41, 1e6), (0.8, 2e5)])
def test_table_matches_a_direct_equilibrium(table, z, deficit):
    gas, tabulated = burnt(z, deficit), look_up(table, z, deficit=deficit)
    assert tabulated.temperature[0] == pytest.approx(gas.T, rel=5e-3)
    assert tabulated.specific_volume[0] == pytest.approx(gas.volume_mass, rel=5e-3)
    assert tabulated.oxygen[0] == pytest.approx(gas["O2"].Y[0], abs=2e-3)


def test_fluctuations_average_the_laminar_flame(table):
    shape = stats.beta(2.0, 7.0)
    samples = shape.ppf((np.arange(4000) + 0.5) / 4000)
    laminar = table.look_up(samples, np.zeros_like(samples), np.zeros_like(samples))
    mean = look_up(table, shape.mean(), shape.var())
    assert mean.temperature[0] == pytest.approx(laminar.temperature.mean(), rel=2e-3)


def test_full_heat_loss_reaches_the_wall_temperature(table):
    cooling = look_up(table, 0.35).cooling_enthalpy[0]
    assert look_up(table, 0.35, deficit=cooling).temperature[0] == pytest.approx(WALL_TEMPERATURE, abs=0.1)


def test_a_damaged_cache_is_rebuilt(table, tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "user_cache_path", lambda _: tmp_path)
    build = cache.chemistry_table.__wrapped__
    build(REACTANTS, wall_temperature=WALL_TEMPERATURE)
    (stored,) = tmp_path.iterdir()
    stored.write_bytes(stored.read_bytes()[:1000])
    np.testing.assert_allclose(build(REACTANTS, wall_temperature=WALL_TEMPERATURE).values, table.values)
    np.testing.assert_allclose(np.load(stored), table.values)
