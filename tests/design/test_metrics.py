import subprocess
import sys

import numpy as np
import pytest
from scipy.stats import qmc

from flamelens.analysis.design.estimates import wall_heat_flux_at
from flamelens.analysis.design.metrics import find_metric
from flamelens.errors import FlamelensError
from flamelens.models.kriging.process import Kernel, Process
from flamelens.models.scalar import Conditioned, Kernels, overreach
from flamelens.models.storage import is_current
from flamelens.study.injector import INJECTOR
from flamelens.study.solution import Grid, Solution
from flamelens.trainers.scalar import fit_scalar
from flamelens.workflows.design.metrics import held_out_cases, held_out_checks, metrics_at, open_metrics
from flamelens.workflows.predict import predict

DESIGN = {"OF": 2.5, "l_r": 0.0, "d_c": 10.0}
# A chamber 100 mm long and of radius 10 mm, behind a solid block.
FACES = np.linspace(-10, 100, 111), np.linspace(0, 10, 21)
X, R = np.meshgrid(*(0.5 * (faces[1:] + faces[:-1]) for faces in FACES), indexing="ij")
FLUID = (X > 0) | (R < 3)


def measure(name, *, profiles=None, scalars=None, **fields):
    fields = {key: np.where(FLUID, values, np.nan) for key, values in ({"rho": 1, "u": 1} | fields).items()}
    solution = Solution(Grid(*FACES, FLUID), fields, profiles or {}, scalars or {})
    return find_metric(INJECTOR, name).measure(DESIGN, solution)


def test_unmixedness_runs_from_mixed_to_separate_streams():
    assert measure("outlet_unmixedness", Z=0.3) == pytest.approx(0, abs=1e-12)
    assert measure("outlet_unmixedness", Z=R > 4, rho=1 + R) == pytest.approx(1)
    # Equal flows at 0.2 and 0.6: the core has a quarter of the area and three times the velocity.
    halves = measure("outlet_unmixedness", Z=np.where(R < 5, 0.2, 0.6), u=np.where(R < 5, 3, 1))
    assert halves == pytest.approx(0.2**2 / (0.4 * 0.6))


def test_outlet_temperature_is_weighted_by_mass_flux():
    core = R < 5
    assert measure("outlet_temperature", T=np.where(core, 300, 2300), rho=np.where(core, 9, 1)) == (
        pytest.approx(0.75 * 300 + 0.25 * 2300)
    )


def test_wall_temperature_ignores_the_flame():
    assert measure("peak_wall_temperature", T=np.where(R < 9.5, 3000, 500 + X)) == pytest.approx(599.5)


@pytest.mark.parametrize("radius", [4.1, 4.3, 6.62])
def test_flame_volume_is_that_of_a_cylinder_that_cuts_cells(radius):
    hot = np.where(X > 0, 2000 + 100 * (radius - R), 300)
    assert measure("flame_volume", T=hot) == pytest.approx(np.pi * radius**2 * 100 / 1000)


def test_recirculation_ends_at_the_reattachment_past_a_corner_eddy():
    assert measure("recirculation_length", u=np.where(X < 2, 0.1, X - 31.2)) == pytest.approx(31.2)
    assert measure("recirculation_length", u=1) == 0


def test_heat_load_and_pressure_drop_in_their_units():
    flux = np.where(X[:, 0] > 0, 2e6, np.nan)
    load = measure("wall_heat_load", profiles={"wall_heat_flux": flux})
    assert load == pytest.approx(2e6 * 2 * np.pi * 0.01 * 0.1 / 1000)
    assert measure("fuel_pressure_drop", scalars={"fuel_pressure_drop": 2.5e5}) == pytest.approx(2.5)


def test_a_field_statistic_is_weighted_by_volume_within_its_region():
    assert measure("T:mean:Chamber", T=R) == pytest.approx(2 / 3 * 10, rel=1e-3)
    assert measure("T:std:Chamber", T=R) == pytest.approx(10 / 18**0.5, rel=1e-2)
    assert measure("T:max:Near field", T=X) == 19.5
    assert np.isnan(measure("T:min:Recess", T=X))


def test_the_batched_process_agrees_with_plain_kriging():
    rng = np.random.default_rng(0)
    designs, points, values = rng.random((9, 2)), rng.random((5, 2)) * 1.2, rng.random(9)
    lengths, warps = np.array([[0.4, 2.0], [1.0, 0.7]]), np.array([[1.0, -2.0], [0.3, 0.1]])
    kernels = Kernels(lengths, warps, np.zeros(2), np.zeros(2), np.full(2, 1e-6))
    means, _ = Conditioned(kernels, designs, np.zeros(9), values).at(points, np.zeros(5))
    for mean, length, warp in zip(means, lengths, warps, strict=True):
        assert mean == pytest.approx(Process(designs, Kernel(length, warp, 1e-6)).weights(points) @ values)


def test_intervals_stretch_only_beyond_the_cases():
    square = np.array([[0.25, 0.25], [0.25, 0.75], [0.75, 0.25], [0.75, 0.75]])
    points = np.array([[0.5, 0.5], [0.6, 0.3], [0.75, 0.75], [1, 1], [0.5, 0.875]])
    assert overreach(square, points) == pytest.approx([1, 1, 1, 2, 1.5])
    assert np.isfinite(overreach(square[:2], points)).all()


def test_a_cheap_hint_helps_and_a_useless_one_does_little_harm():
    def wave(points):
        return np.sin(7 * points[:, 0]) + np.cos(5 * points[:, 1])

    few, many, fresh = (qmc.Halton(2, rng=seed).random(n) for seed, n in enumerate((10, 60, 200)))

    def error(cheap):
        return np.abs(fit_scalar((few, wave(few)), cheap).interval(fresh)[0] - wave(fresh)).mean()

    assert error((many, 3 + 2 * wave(many))) < 0.2 * error(None)
    assert error((many, np.cos(9 * many.prod(axis=1)))) < 1.5 * error(None)


def test_bundled_intervals_cover_held_out_cases(bundled):
    assert is_current(bundled, "metrics")
    model = open_metrics(bundled)
    checks = held_out_checks(bundled, model).values()
    assert len(checks) == 8
    assert max(check.error for check in checks) < 3
    assert 0.85 < np.mean([check.covered / check.cases for check in checks]) < 0.98
    inside = []
    for case in held_out_cases(bundled):
        flux = model.flux.at(bundled.description.unit_cube(case.design))
        truth = wall_heat_flux_at(model.flux.x, bundled.solution(case))
        inside.append((flux.lower <= truth) & (truth <= flux.upper))
    assert 0.8 < np.mean(inside) < 0.98


def test_estimates_agree_with_the_same_metrics_of_the_predicted_maps(bundled):
    design = {"OF": 2.5, "l_r": 9.0, "d_c": 8.5}
    estimates, maps = metrics_at(bundled, design), predict(bundled, design)
    for name in ("flame_volume", "recirculation_length", "peak_wall_temperature"):
        assert estimates[name].truth is None
        assert estimates[name].value == pytest.approx(find_metric(INJECTOR, name).measure(design, maps), 0.04)


def test_any_study_gets_field_metrics(plate):
    found = metrics_at(plate, {"a": 0.4, "b": 0.7}, ["f:mean:Left"])
    assert found["f:mean:Left"].value == pytest.approx(2.8, rel=2e-3)
    assert (found["flat:max"].lower, found["flat:max"].upper) == pytest.approx((7, 7))
    with pytest.raises(FlamelensError, match="fewer than 2 training cases"):
        open_metrics(plate, ["f:max:Nowhere"])


def test_the_cards_need_no_heavy_library():
    script = """
import sys
from flamelens.figures.design.metrics import metric_cards
from flamelens.paths import BUNDLED_STUDY
from flamelens.study.store import Study
from flamelens.workflows.design.metrics import open_metrics
model = open_metrics(Study.open(BUNDLED_STUDY))
metric_cards(model, model.at(model.description.design({})))
print(*{"scipy", "pandas", "torch", "numba", "jinja2"} & set(sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == ""
