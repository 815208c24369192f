"""The solver against analytic results, DNS, another code and measurements."""

import numpy as np
import pytest

from flamelens.simulation.blocks import Spacing, block_grid
from flamelens.simulation.chemistry.table import ChemistryTable
from flamelens.simulation.rans.problem import Inlet, Problem
from flamelens.simulation.rans.solver import NotConvergedError, solve_flow
from flamelens.simulation.validation import pipes
from flamelens.simulation.validation.flame_d import DIAMETER, flame_d


@pytest.mark.parametrize(("second_order", "expected"), [(False, 1.0), (True, 2.0)])
def test_order_of_accuracy(second_order, expected):
    assert pipes.observed_order(second_order=second_order).order == pytest.approx(expected, abs=0.15)


@pytest.mark.parametrize(("reynolds", "dns"), [(19000, 0.02682), (37700, 0.02247)])
def test_pipe_friction_is_near_the_dns_of_el_khoury(reynolds, dns):
    assert pipes.pipe_friction(reynolds) == pytest.approx(dns, rel=0.1)


def test_turbulence_decays_by_its_power_law_in_plug_flow():
    grid = block_grid((0.0, 100.0), [Spacing(200, growth=10)], (0.0, 1.0), [Spacing(3)], [[True]])
    table = ChemistryTable.inert(density=1.0, viscosity=1e-9)
    inlet = Inlet(0.0, 1.0, mass_flow=np.pi, intensity=0.05, length_scale=0.1)
    result = solve_flow(Problem(grid, (inlet,), table, outer_wall_friction=False))
    k = 1.5 * 0.05**2
    rate = 0.09**0.75 * k**0.5 / 0.1
    np.testing.assert_allclose(result.k[:, 1], k * (1 + 0.92 * rate * grid.x) ** (-1 / 0.92), rtol=0.01)


def test_a_sudden_expansion_reattaches_where_openfoam_does():
    result = solve_flow(pipes.pipe_expansion(), tolerance=1e-3)
    length = pipes.reattachment(result.grid.x, result.axial_velocity[:, -1]) / pipes.STEP_HEIGHT
    assert length == pytest.approx(9.52, rel=0.02)


def test_a_frictionless_expansion_obeys_the_momentum_balance():
    spacings = (Spacing(32, growth=0.2), Spacing(60, growth=8, finest=0.01))
    grid = block_grid((-4, 0, 80), spacings, (0, 1, 2), [Spacing(32)] * 2, [[True, False], [True, True]])
    table = ChemistryTable.inert(density=1.0, viscosity=1e-5)
    slippery = {"inner_wall_friction": False, "outer_wall_friction": False}
    result = solve_flow(Problem(grid, (Inlet(0.0, 1.0, mass_flow=np.pi),), table, **slippery))
    rings = np.pi * np.diff(grid.y_faces**2)
    thrust = np.nansum((result.pressure + result.axial_velocity**2) * rings, axis=1)
    force_on_step = result.pressure[32, 32:] @ rings[32:]
    assert thrust[-1] - force_on_step == pytest.approx(thrust[0], rel=0.01)


def test_flame_d_follows_the_measured_centreline():
    """Barlow and Frank's Z and T, and Schneider's u, at x/d = 15, 30, 45 and 60."""
    result = solve_flow(flame_d(), tolerance=1e-3)
    measured = {
        "Z": [0.920, 0.682, 0.381, 0.207],
        "T": [466, 1262, 1922, 1543],
        "u": [53.6, 35.9, 21.7, 13.8],
    }
    for name, values in measured.items():
        computed = np.interp([15, 30, 45, 60], result.grid.x / DIAMETER, result.shown_fields()[name][:, 0])
        assert np.sqrt(np.mean((computed - values) ** 2)) < 0.08 * np.ptp(values), name


def test_an_unfinished_iteration_is_an_error():
    with pytest.raises(NotConvergedError, match="did not converge: after 5 iterations"):
        solve_flow(pipes.pipe_expansion(), max_iterations=5)
