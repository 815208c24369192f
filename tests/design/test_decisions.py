from dataclasses import replace

import numpy as np
import pytest

from flamelens.analysis.design.acquisition import most_informative
from flamelens.analysis.design.landscape import landscape
from flamelens.analysis.design.optimum import Goal, Limit, Problem, non_dominated
from flamelens.analysis.design.sensitivity import field_shares, metric_indices
from flamelens.errors import FlamelensError
from flamelens.models.kriging.process import Kernel
from flamelens.workflows.design.metrics import open_metrics
from flamelens.workflows.design.optimize import optimize, optimum_of
from flamelens.workflows.design.suggest import run_and_learn, suggest
from flamelens.workflows.models import open_model

LEFT, RIGHT = "f:mean:Left", "f:mean:Right"


def test_the_optimum_of_a_bowl(plate_metrics):
    found = optimum_of(plate_metrics, Problem((Goal(RIGHT),)))
    assert found.design == pytest.approx({"a": 0.3, "b": 1, "=fixed": 3}, abs=0.06)
    farthest = optimum_of(plate_metrics, Problem((Goal(RIGHT, maximize=True),)))
    assert farthest.design == {"a": 1, "b": 0, "=fixed": 3}


def test_a_limit_moves_the_optimum_to_its_projection(plate_metrics):
    # a + 2 b <= 1.8 is nearest to (0.3, 1) at (0.2, 0.8).
    goals, limits = (Goal(RIGHT),), (Limit(LEFT, 2.8),)
    tight, safe = (optimum_of(plate_metrics, Problem(goals, limits, margin)) for margin in (False, True))
    assert tight.design == pytest.approx({"a": 0.2, "b": 0.8, "=fixed": 3}, abs=0.02)
    assert safe.metrics[LEFT].upper <= 2.8
    assert safe.metrics[LEFT].value < tight.metrics[LEFT].value <= 2.8


def test_impossible_limits_are_refused(plate_metrics):
    with pytest.raises(FlamelensError, match=r"nearest reaches (3\.9|4).* for f:mean:Left >= 9"):
        optimum_of(plate_metrics, Problem((Goal(RIGHT),), (Limit(LEFT, 9, at_most=False),)))


def test_the_front_follows_the_exact_one(plate_metrics):
    front = optimum_of(plate_metrics, Problem((Goal(LEFT), Goal(RIGHT)))).front
    a, b = np.array([(pick.design["a"], pick.design["b"]) for pick in front]).T
    assert len(front) > 20
    assert b.min() < 0.02 < 0.9 < b.max()
    assert a == pytest.approx(np.maximum(0.3 - (1 - b) / 2, 0), abs=0.07)


def test_non_dominated_agrees_with_comparing_every_pair():
    costs = np.random.default_rng(0).random((200, 2))
    beaten = (costs[:, None] > costs).all(axis=2).any(axis=1)
    assert sorted(non_dominated(costs)) == list(np.flatnonzero(~beaten))


def test_sobol_indices_of_a_plane(plate_metrics):
    row = [metric.name for metric in plate_metrics.metrics].index(LEFT)
    for indices in metric_indices(plate_metrics):
        assert indices[row] == pytest.approx([0.2, 0.8, 0], abs=0.02)
        assert np.isfinite(indices).all()


def test_driver_maps_give_each_place_its_own_shares(plate):
    grid, shares = field_shares(open_model(plate), plate.description)
    left, right = (shares["f"][:, np.searchsorted(grid.x, x), 5] for x in (0.4, 1.6))
    of_a, of_b = 0.4**2 / 12 + 1 / 180, 4 / 45  # the variances of (a - 0.3)² and (1 - b)²
    assert left == pytest.approx([0.2, 0.8, 0], abs=0.06)
    assert right == pytest.approx(np.array([of_a, of_b, 0]) / (of_a + of_b), abs=0.06)
    assert not shares["flat"].any()


def test_the_landscape_has_its_axes_the_right_way_round(plate_metrics):
    view = landscape(plate_metrics, LEFT, {"a": 0.5, "b": 0.5, "=fixed": 3}, across=0, up=1)
    assert view.estimates.value[10, 40] == pytest.approx(0.8 + 2 * 0.2 + 1, rel=0.01)


def test_far_corners_are_untrusted_and_training_cases_are_not(bundled):
    case = bundled.select("high", "train")[0]
    view = landscape(open_metrics(bundled), "outlet_temperature", case.design, across=1, up=2)
    gaps = np.linalg.norm(view.rows - list(case.design.values()), axis=-1)
    assert view.doubt.flat[gaps.argmin()] < 0.3 < 1 < view.doubt.flat[gaps.argmax()]


def test_each_pick_is_the_one_that_leaves_least_variance():
    rng = np.random.default_rng(1)
    kernel, solved, candidates = (
        Kernel(np.r_[0.3, 2], np.r_[1, 0], 1e-6),
        rng.random((3, 2)),
        rng.random((25, 2)),
    )

    def variance(designs):
        """Ordinary kriging's, from its Lagrange system."""
        system = np.pad(kernel.among(designs), (0, 1), constant_values=1)
        system[-1, -1] = 0
        sides = np.vstack([kernel.between(designs, candidates), np.ones(len(candidates))])
        return np.mean(1 - (np.linalg.solve(system, sides) * sides).sum(axis=0))

    designs = solved
    for pick, left in zip(*most_informative([kernel], solved, candidates, 4), strict=True):
        assert pick == np.argmin([variance(np.vstack([designs, each])) for each in candidates])
        designs = np.vstack([designs, candidates[pick]])
        assert left == pytest.approx(variance(designs) / variance(solved), rel=0.01)


def test_only_our_own_studies_can_be_solved(plate):
    with pytest.raises(FlamelensError, match="needs our solver"):
        optimize(plate, Problem((Goal("f:max"),)), verify=True)
    with pytest.raises(FlamelensError, match="needs our solver"):
        run_and_learn(plate, suggest(plate, 1).designs)


def test_refining_learns_of_a_change_that_no_case_showed(plate, monkeypatch):
    def solver(design, *_, **__):
        """The plate, but for a steep rise near the optimum that its cases suggest."""
        solution = plate.solution(plate.cases[0])
        rise = 3 * np.exp(-8 * (design["a"] + design["b"]))
        f = np.full_like(solution.fields["f"], design["a"] + 2 * design["b"] + 1 + rise)
        return replace(solution, fields={**solution.fields, "f": f})

    monkeypatch.setattr("flamelens.workflows.solve.solve", solver)
    solvable, problem = (
        replace(plate, description=replace(plate.description, solver="any")),
        Problem((Goal(LEFT),)),
    )
    verified, refined = optimize(solvable, problem, verify=True), optimize(solvable, problem, refine=3)
    assert verified.metrics[LEFT].truth == pytest.approx(4)
    assert refined.metrics[LEFT].truth < 0.6 * 4
    with pytest.raises(FlamelensError, match="one goal"):
        optimize(solvable, Problem((Goal(LEFT), Goal(RIGHT))), refine=2)


def test_run_and_learn_lowers_the_error_and_leaves_the_study_alone(bundled):
    def files():
        return {path: path.stat().st_mtime_ns for path in bundled.folder.glob("cases/*")}

    before = files()
    learned = run_and_learn(bundled, suggest(bundled, 1).designs)
    assert learned.runs == (12, 13)
    assert learned.overall[1] < learned.overall[0]
    assert files() == before
