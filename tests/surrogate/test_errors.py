from dataclasses import replace

import numpy as np
import pytest
from scipy.interpolate import RegularGridInterpolator

from flamelens.analysis.errors import NOMINAL_LEVELS, OVERALL, Scorer
from flamelens.analysis.learning_curve import LearningCurve
from flamelens.analysis.profiles import cross_section_average, radial_profile
from flamelens.study.resampling import interpolate
from flamelens.study.solution import Grid

DESIGN = {"a": 0.5, "b": 1.5, "fixed": 3.0}


def scores(description, truth, design, shifted, std=None):
    scorer = Scorer(description, {"wave": 4.0, "flat": 7.0}, design, truth)
    return {(s.field, s.region): s for s in scorer.score(truth.grid, truth.fields | shifted, std)}


def test_error_is_the_mean_miss_over_the_typical_size(step_study, step_truth):
    truth = step_truth(DESIGN)
    wake = (truth.grid.x > 0)[:, None]
    found = scores(step_study().description, truth, DESIGN, {"wave": truth.fields["wave"] + 0.2 * wake})
    assert found["wave", "Wake"].error == pytest.approx(5, rel=0.04)  # the step blurs over half a cell
    assert found["wave", "Inlet"].error == 0
    # The wake is 4 x 2 of a fluid area of 1.5 + 1 + 8.
    assert found["wave", OVERALL].error == pytest.approx(5 * 8 / 10.5, rel=0.03)


def test_local_error_is_relative_to_the_truth(step_study, step_truth):
    description, truth = step_study().description, step_truth(DESIGN)
    description = replace(description, fields=(replace(description.fields[0], error_scale="local"),))
    found = scores(description, truth, DESIGN, {"wave": 1.03 * truth.fields["wave"]})
    assert found["wave", OVERALL].error == pytest.approx(3)


def test_an_empty_region_is_left_out(step_study, step_truth):
    flush = DESIGN | {"a": 0.0}
    assert {region for _, region in scores(step_study().description, step_truth(flush), flush, {})} == {
        OVERALL,
        "Inlet",
        "Wake",
    }


def test_a_miss_of_one_and_a_half_deviations_is_inside_ninety_percent(step_study, step_truth):
    truth = step_truth(DESIGN)
    ones = dict.fromkeys(truth.fields, np.ones(truth.grid.fluid.shape))
    found = scores(step_study().description, truth, DESIGN, {"wave": truth.fields["wave"] + 1.5}, ones)
    coverage = dict(zip(NOMINAL_LEVELS, found["wave", OVERALL].coverage, strict=True))
    assert (coverage[0.8], coverage[0.9]) == (0, 100)


def test_interpolation_agrees_with_scipy():
    rng = np.random.default_rng(0)
    grid = Grid(np.cumsum(rng.random(9)), np.cumsum(rng.random(7)), np.ones((8, 6), bool))
    values = rng.random((8, 6))
    x, y = rng.uniform(grid.x[0], grid.x[-1], 5), rng.uniform(grid.y[0], grid.y[-1], 4)
    expected = RegularGridInterpolator((grid.x, grid.y), values)(tuple(np.meshgrid(x, y, indexing="ij")))
    assert interpolate(values, grid, x, y) == pytest.approx(expected)


def test_poiseuille_flow_averages_to_half_its_peak():
    grid = Grid(np.arange(3.0), np.linspace(0, 1, 201), np.ones((2, 200), bool))
    velocity = np.tile(1 - grid.y**2, (2, 1))
    assert cross_section_average(grid, velocity, axisymmetric=True) == pytest.approx(0.5, abs=1e-4)
    assert cross_section_average(grid, velocity, axisymmetric=False) == pytest.approx(2 / 3, abs=1e-4)


def test_a_profile_is_empty_inside_a_wall(step_truth):
    truth = step_truth(DESIGN)
    profile = radial_profile(truth.grid, truth.fields["flat"], -0.51)
    np.testing.assert_allclose(profile, np.where(truth.grid.y < 1, 7, np.nan))


def test_time_saved_is_the_runs_spared_less_the_cheap_ones():
    with_low, without_low = (np.reshape(errors, (1, 3, 1)) for errors in ([4.0, 4.0, 1.0], [8.0, 4.0, 2.0]))
    curve = LearningCurve((2, 4, 8), ("T",), with_low, without_low, (), high_cost=10.0, low_cost=5.0)
    np.testing.assert_allclose(curve.seconds_saved("T"), [15, -5, np.nan], atol=1e-6)
