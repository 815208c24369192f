"""The injector against conservation laws and hand calculations."""

from concurrent.futures import CancelledError
from dataclasses import astuple
from itertools import pairwise

import cantera as ct
import numpy as np
import pytest

from flamelens.errors import FlamelensError
from flamelens.simulation.injector import SETUPS, injector_problem, injector_solution
from flamelens.simulation.rans.solver import solve_flow
from flamelens.simulation.sampling import SHOWCASE
from flamelens.simulation.validation import inside
from flamelens.simulation.validation.comparison import balances, field_gaps, wall_heat
from flamelens.study.injector import INJECTOR
from flamelens.workflows.solve import solve

FUEL_SHARE = 1 / (1 + SHOWCASE["OF"])


@pytest.fixture(scope="module", params=["low", "high"])
def run(request):
    setup = SETUPS[request.param]
    problem = injector_problem(SHOWCASE, setup)
    result = solve_flow(problem)
    return problem, result, injector_solution(SHOWCASE, setup, result)


@pytest.fixture
def solution(run):
    return run[2]


def mass_flow(solution):
    rings = np.pi * np.diff((solution.grid.y_faces * 1e-3) ** 2)
    return solution.fields["rho"] * solution.fields["u"] * rings


def test_mass_fuel_and_enthalpy_are_conserved(run):
    problem, result, _ = run
    assert np.abs(astuple(balances(problem, result))).max() < 5e-4


def test_stored_fields_carry_the_metered_flows(solution):
    flow = mass_flow(solution)
    np.testing.assert_allclose(np.nansum(flow, axis=1), 0.062, rtol=1e-9)
    # Centre values stand in for those at the faces, which is itself an error of first order.
    assert flow[-1] @ solution.fields["Z"][-1] == pytest.approx(0.062 * FUEL_SHARE, rel=0.02)


def test_density_follows_local_pressure(solution):
    pressure, density = 20e5 + solution.fields["p"][0, 0], solution.fields["rho"][0, 0]
    assert pressure > 20.5e5
    assert density == pytest.approx(pressure * 31.998 / (ct.gas_constant * 278.0), rel=1e-3)


def test_heat_released_is_bounded_by_burning_all_the_oxygen(solution):
    complete = 0.062 * (1 - FUEL_SHARE) / 4 * 50.0e6  # methane gives 50 MJ/kg, and takes 4 kg of oxygen
    lost = wall_heat(solution.grid, solution.profiles["wall_heat_flux"]) * 1e-6
    assert 0 < lost < solution.profiles["heat_release"][-1] < complete


def test_the_feed_pressure_includes_the_dynamic_pressure(solution):
    density = solution.fields["rho"][0, 0]
    speed = 0.062 * (1 - FUEL_SHARE) / (density * np.pi * 2e-3**2)
    expected = solution.fields["p"][0, 0] + density * speed**2 / 2
    assert solution.scalars["oxidizer_pressure_drop"] == pytest.approx(expected, rel=0.01)


@pytest.mark.parametrize("recess", [0.0, 0.001, 15.0])
def test_grid_lines_lie_on_the_walls(recess):
    design = SHOWCASE | {"l_r": recess}
    solution, geometry = solve(design, "low"), INJECTOR.geometry
    grid = solution.grid
    assert np.isin(geometry.x.edges_at(design), grid.x_faces).all()
    assert np.isin(geometry.y.edges_at(design), grid.y_faces).all()
    assert (np.diff(grid.x_faces) > 0).all()
    for values in solution.fields.values():
        np.testing.assert_array_equal(np.isfinite(values), geometry.fluid_at(design, grid.x, grid.y))


@pytest.mark.parametrize(("fidelity", "recesses"), [("low", (0.01, 0.02, 0.05, 0.1)), ("high", (0.05,))])
def test_fields_are_continuous_as_the_recess_vanishes(fidelity, recesses):
    for name, gaps in inside.continuity(fidelity, recesses).fields.items():
        assert gaps[0] < 0.002, name
        assert max(gaps) < 0.01, name


def test_low_fidelity_has_no_jump_along_the_mixture_ratio():
    solutions = [solve({"OF": ratio, "l_r": 3.9, "d_c": 9.9}, "low") for ratio in np.linspace(2.8, 3.2, 5)]
    steps = [field_gaps(before, after, on=before.grid)["T"] for before, after in pairwise(solutions)]
    assert max(steps) < 1.3 * min(steps)


def test_every_corner_converges_at_low_fidelity():
    for design in inside.trial_designs(10):
        assert abs(inside.run_trial((design, "low")).balances.mixture_fraction) < 2e-4


def test_the_monitor_sees_residuals_and_can_cancel():
    seen = []

    def monitor(iteration, residuals):
        seen.append(max(residuals.values()))
        if len(seen) == 5:
            raise CancelledError

    with pytest.raises(CancelledError):
        solve({}, "low", monitor=monitor)
    assert seen[-1] < seen[0]


def test_a_choked_chamber_is_not_returned_as_truth():
    with pytest.raises(FlamelensError, match=r"chokes.*d_c 5 to 12"):
        solve({"d_c": 3.01}, "low")


@pytest.mark.parametrize(
    "design", [{"OF": 0}, {"l_r": -1}, {"l_r": 20}, {"d_c": 3}, {"d_c": 2}, {"OF": np.nan}, {"recess": 1}]
)
def test_unphysical_designs_are_refused_by_name(design):
    with pytest.raises(FlamelensError, match=next(iter(design))):
        solve(design, "low")
