from dataclasses import replace

import numpy as np
import pytest

from flamelens.analysis.errors import OVERALL
from flamelens.analysis.evaluation import held_out_sets, score_models
from flamelens.errors import FlamelensError
from flamelens.models.storage import model_path
from flamelens.study.cases import PlannedCase
from flamelens.study.resampling import resample
from flamelens.workflows.learning_curve import learning_curve, store_learning_curve, stored_learning_curve
from flamelens.workflows.models import open_model, train, trained_models

MIDDLE = {"a": 0.45, "b": 1.55, "fixed": 3.0}


def trained(study):
    train(study)
    return open_model(study)


@pytest.mark.parametrize("a", [0.0, 0.45])
def test_predicts_a_known_field_with_its_walls(step_study, step_truth, a):
    design = MIDDLE | {"a": a}
    prediction, truth = trained(step_study(low=20, high=10)).predict(design), step_truth(design)
    assert prediction.grid.x_faces == pytest.approx(truth.grid.x_faces, abs=1e-5)
    np.testing.assert_allclose(prediction.fields["wave"], truth.fields["wave"], atol=0.1)
    np.testing.assert_allclose(prediction.fields["flat"], truth.fields["flat"], atol=1e-4)
    assert np.nanmax(prediction.std["flat"]) < 1e-3


def test_intervals_widen_with_two_or_three_runs(step_study, step_truth):
    two, three, ten = (trained(step_study(low=12, high=count)).predict(MIDDLE) for count in (2, 3, 10))
    truth = step_truth(MIDDLE).fields["wave"]
    for few in (two, three):
        assert np.nanmean(few.std["wave"]) > 3 * np.nanmean(ten.std["wave"]) > 0
        covered = np.abs(few.fields["wave"] - truth) < 1.645 * few.std["wave"]
        assert covered[few.grid.fluid].mean() > 0.8


def test_a_repeated_design_changes_nothing(step_study):
    study = step_study(high=5)
    before = trained(study).predict(MIDDLE)
    case = study.cases[0]
    twin = PlannedCase("twin", case.design, "high", "train", case.group)
    after = trained(study.add(twin, study.solution(case), origin="formulas", cost=None)).predict(MIDDLE)
    np.testing.assert_allclose(after.fields["wave"], before.fields["wave"], atol=1e-2)
    np.testing.assert_allclose(after.std["wave"], before.std["wave"], rtol=0.1)


def test_one_run_is_refused(step_study):
    with pytest.raises(FlamelensError, match="2 different high-fidelity"):
        train(step_study(low=5, high=1))


def test_samples_have_the_stated_spread_and_move_together(step_study):
    model = trained(step_study(low=12, high=6))
    prediction, draws = model.predict(MIDDLE), model.sample(MIDDLE, 4000, np.random.default_rng(0))["wave"]
    np.testing.assert_allclose(draws.std(axis=0), prediction.std["wave"], rtol=0.06)
    assert np.corrcoef(draws[:, -3, 4], draws[:, -3, 5])[0, 1] > 0.9


def test_a_model_goes_stale_when_training_cases_change(step_study):
    train(step_study(high=4))
    assert [kind.name for kind in trained_models(step_study(high=4, test=1))] == ["kriging", "kriging-high"]
    with pytest.raises(FlamelensError, match=r"out of date.*flamelens train"):
        open_model(step_study(high=5))


def test_a_damaged_model_is_named(step_study):
    study = step_study(high=3)
    train(study)
    model_path(study, "kriging").write_bytes(b"not a model")
    with pytest.raises(FlamelensError, match=r"kriging\.safetensors is damaged"):
        open_model(study)


def test_learning_curve_falls_and_is_tied_to_its_test_cases(step_study):
    study = step_study(low=12, high=6, test=4)
    curve = learning_curve(study)
    with_low, without_low = curve.errors("wave")
    assert with_low[-1] < min(with_low[0], without_low[-1])
    store_learning_curve(study, curve)
    assert stored_learning_curve(study).counts == (2, 3, 4, 5, 6)
    assert stored_learning_curve(replace(study, cases=study.cases[1:])) is None


def test_bundled_kriging_meets_its_accuracy_on_unseen_designs(bundled):
    cases = next(iter(held_out_sets(bundled).values()))
    seen = [case.design for case in bundled.cases if case.split == "train"]
    assert len(cases) >= 40
    assert not any(case.design in seen for case in cases)
    evaluation = score_models(bundled, {"kriging": open_model(bundled)}, cases)
    assert evaluation.overall().loc["kriging"].max() < 2
    assert evaluation.geometric_mean()["kriging"] < 1.5
    assert evaluation.regional_coverage("kriging").loc[OVERALL].min() > 85


def test_bundled_kriging_passes_through_its_training_cases(bundled):
    case = bundled.select("high", "train")[0]
    prediction, truth = open_model(bundled).predict(case.design), bundled.solution(case)
    expected = resample(truth.fields["T"], truth.grid, prediction.grid)
    assert np.nanmean(np.abs(prediction.fields["T"] / expected - 1)) < 1e-3


@pytest.mark.parametrize("design", [{"OF": 2.2, "l_r": 0, "d_c": 12}, {"OF": 9, "l_r": 19, "d_c": 30}])
def test_predictions_respect_physical_bounds(bundled, design):
    prediction = open_model(bundled).predict(design)
    for field in bundled.description.fields:
        values = prediction.fields[field.name][prediction.grid.fluid]
        assert np.isfinite(values).all()
        assert np.array_equal(values, np.clip(values, field.lower, field.upper))
