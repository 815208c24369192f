import json
from dataclasses import replace

import numpy as np
import pytest
from typer.testing import CliRunner

from flamelens.cli.main import app
from flamelens.errors import FlamelensError
from flamelens.models.storage import read_model, write_model
from flamelens.models.unet.storage import pack
from flamelens.study.resampling import raster, resample
from flamelens.trainers.unet import Choices, checkpoints, fit
from flamelens.trainers.unet.run import Run
from flamelens.trainers.unet.samples import Samples
from flamelens.trainers.unet.stages import Stage
from flamelens.workflows.models import open_model
from flamelens.workflows.unet import train_unet
from tests.unet.channel import CHANNEL, channel_study

ONE_FIELD = replace(CHANNEL, fields=CHANNEL.fields[:1])
BRIEF = Choices({"epochs": 2}, splits=1)


def command(*words):
    return CliRunner().invoke(app, [*map(str, words)], catch_exceptions=False)


def files(study):
    return {path: path.read_bytes() for path in study.folder.rglob("*") if path.is_file()}


def test_transfer_closes_the_gap_to_high_fidelity_and_keeps_the_source_statistics(channel):
    source, target = open_model(channel, "unet-low"), open_model(channel, "unet")
    case = channel.select("high", "train")[0]
    solution = channel.solution(case)
    truth = resample(solution.fields["u"], solution.grid, raster(CHANNEL.geometry, case.design))
    before, after = (np.nanmean(np.abs(m.predict(case.design).fields["u"] - truth)) for m in (source, target))
    assert after < 0.6 * before
    speeds = [case.design["speed"] for case in channel.select("low", "train")]
    assert target.networks["u"].scaling.parameters["speed"] == pytest.approx(
        (np.mean(speeds), np.std(speeds))
    )


def test_predictions_keep_to_the_fluid_and_the_bounds_even_far_outside_the_range(channel):
    prediction = open_model(channel, "unet").predict({"speed": 400.0, "step": 3.0})
    fluid, dye = prediction.grid.fluid, prediction.fields["dye"]
    assert fluid.mean() == 1 - 3 * 0.5 / 4
    assert np.array_equal(np.isfinite(dye), fluid)
    assert np.array_equal(prediction.std["dye"] > 0, fluid)
    assert np.isin(dye, (0, 1)).any()
    assert 0 <= np.nanmin(dye) <= np.nanmax(dye) <= 1


def test_a_transferred_network_is_stored_as_a_small_change_and_read_back(own_channel):
    source, tuned = open_model(own_channel, "unet-low"), open_model(own_channel, "unet")
    for trained in tuned.networks.values():
        trained.network.head.weight.mul_(1.1)
    design = CHANNEL.design({})
    expected = tuned.predict(design)
    stored = pack(tuned.networks, source.networks, {"u": {}, "dye": {}})
    assert not any("encoder.5" in name for name in stored.tensors)
    write_model(own_channel, "unet", stored)
    found = open_model(own_channel, "unet").predict(design)
    np.testing.assert_allclose(found.fields["u"], expected.fields["u"], atol=2e-3)
    np.testing.assert_allclose(found.std["u"], expected.std["u"], rtol=1e-3)


def test_changes_are_never_added_to_another_source(own_channel):
    stored = read_model(own_channel, "unet-low")
    write_model(
        own_channel, "unet-low", replace(stored, tensors=stored.tensors | {"u/head.bias": np.ones(1)})
    )
    with pytest.raises(FlamelensError, match=r"another unet-low.*flamelens train"):
        open_model(own_channel, "unet")


def test_an_interrupted_training_resumes_without_repeating_an_epoch(tmp_path, monkeypatch):
    study = channel_study(tmp_path, low=2, high=2, description=ONE_FIELD)
    expected = fit(study, pretraining=BRIEF, fine_tuning=BRIEF)["unet"].tensors
    epochs, advance = [], Run.advance
    monkeypatch.setattr(Run, "advance", lambda run: epochs.append(run.epoch) or advance(run))
    monkeypatch.setattr(checkpoints, "SAVE_EVERY_SECONDS", 0)

    def interrupt(done, total):
        assert total == 6
        if done == 3:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train_unet(study, pretraining=BRIEF, fine_tuning=BRIEF, progress=interrupt)
    assert not list(tmp_path.glob("models/*.safetensors"))
    train_unet(study, pretraining=BRIEF, fine_tuning=BRIEF)
    assert epochs == [0, 1] * 3
    np.testing.assert_equal(dict(read_model(study, "unet").tensors), expected)
    assert sorted(path.name for path in tmp_path.glob("models/*")) == [
        "unet-low.safetensors",
        "unet.safetensors",
    ]


@pytest.mark.parametrize(("low", "high", "model"), [(2, 0, "unet-low"), (0, 2, "unet")])
def test_one_fidelity_trains_its_own_model(tmp_path, low, high, model):
    study = channel_study(tmp_path, low=low, high=high, description=ONE_FIELD)
    assert train_unet(study, pretraining=BRIEF) == [model]
    assert np.nanmin(open_model(study, model).predict(CHANNEL.design({})).fields["u"]) > 0


@pytest.mark.parametrize(("low", "high", "message"), [(0, 0, "no training"), (2, 1, "one high-fidelity")])
def test_too_few_cases_are_refused(tmp_path, low, high, message):
    with pytest.raises(FlamelensError, match=message):
        fit(channel_study(tmp_path, low=low, high=high))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("train --epochs 3", "Add --model unet"),
        ("train --model unet --layers top", "Unknown layers 'top'"),
        ("train --model unet --region-weight Lip=2", "Unknown region 'Lip'"),
        ("train --model unet --region-weight Wake=-1", "positive"),
        ("train --model unet --region-weight Wake", "--region-weight Wake"),
        ("train --model unet --mse-weight 0 --gradient-weight 0", "not both zero"),
        ("train --model unet --gradient-weight nan", "zero or more"),
        ("train --model unet --tuning-folds 3 --tuning-splits 4", "4 of 3 folds"),
        ("train --model unet --searched", "flamelens search"),
        ("search --field v", "Unknown field 'v'"),
        ("search --stage last", "no 'last' stage"),
        ("search --region-weight Lip=2", "Unknown region 'Lip'"),
    ],
)
def test_bad_options_are_named_and_change_nothing(channel, options, message):
    before = files(channel)
    with pytest.raises(FlamelensError, match=message):
        command(*options.split(), channel.folder)
    assert files(channel) == before


def test_refit_all_cross_validates_the_unet_without_touching_the_study(tmp_path, monkeypatch):
    monkeypatch.setattr(Stage, "recipe_for", lambda stage, cases: replace(stage.recipe, epochs=1))
    study = channel_study(tmp_path, low=0, high=3, description=ONE_FIELD)
    train_unet(study)
    before, read, seen = files(study), Samples.read, []
    monkeypatch.setattr(Samples, "read", lambda *given: seen.append(given[-1]) or read(*given))
    found = json.loads(command("evaluate", tmp_path, "--refit-all", "--json").stdout)
    names = {case.name for case in study.cases}
    assert found["cross_validated"]
    assert set(found["models"]["unet"]["u"]["cases"]) == names
    assert 0 < found["models"]["unet"]["u"]["error"] < 100
    assert sorted(list(names - {case.name for case in cases}) for cases in seen) == [
        [n] for n in sorted(names)
    ]
    assert files(study) == before


def test_the_commands_search_then_train_with_the_best_on_every_fold(tmp_path):
    study = channel_study(tmp_path, low=2, high=2, description=ONE_FIELD)
    found = json.loads(
        command("search", tmp_path, "--trials=3", "--epochs=1", "--workers=1", "--json").stdout
    )["u"]
    options = "--model unet --searched --epochs 1 --tuning-epochs 1 --folds 2"
    options += " --layers output --region-weight Wake=2"
    assert command("train", tmp_path, *options.split()).exit_code == 0
    source, target = (read_model(study, name).settings["u"]["training"] for name in ("unet-low", "unet"))
    assert source["recipe"].items() >= found["best"].items()
    assert len(source["held_out_errors"]) == 2
    assert target["recipe"].items() >= {"layers": "output", "region_weights": {"Wake": 2}}.items()
