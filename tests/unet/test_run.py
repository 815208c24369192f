from dataclasses import replace

import numpy as np
import pytest
import torch
from safetensors.torch import load, save

from flamelens.errors import FlamelensError
from flamelens.models.unet.storage import fingerprint
from flamelens.trainers.unet.loss import Targets
from flamelens.trainers.unet.recipe import Recipe
from flamelens.trainers.unet.run import Hardware, Run, Start
from flamelens.trainers.unet.validation import Folds, HeldOut
from tests.unet.plain import PlainRun

CPU = torch.device("cpu")
FLOAT32 = Hardware(CPU, torch.float32)
RECIPE = Recipe(
    epochs=3, batch_size=2, learning_rate=1e-3, final_rate_share=0.25, norm_share=0.3, dropout=0.1
)


@pytest.fixture(scope="module")
def start(samples):
    return Start.untrained(samples, seed=0)


def losses(run, epochs=RECIPE.epochs):
    return [run.advance() for _ in range(epochs)]


def test_the_rate_decays_exponentially():
    assert [RECIPE.rate(epoch) for epoch in range(3)] == pytest.approx([1e-3, 5e-4, 2.5e-4])


def test_the_loss_is_the_weighted_sum_over_the_fluid(samples, start):
    recipe = replace(RECIPE, mse_weight=2.0, gradient_weight=3.0, region_weights={"Wake": 4.0})
    output = torch.randn(1, 256, 128, generator=torch.Generator().manual_seed(0))
    miss = output[0].numpy() - (samples.values[1] - start.scaling.mean) / start.scaling.deviation
    weights = np.where(samples.grid(1).x[:, None] >= samples.designs[1]["step"], 4.0, 1.0) * samples.fluid[1]
    squared = np.nansum(weights * miss**2)
    gradient = np.nansum(weights[1:] * np.diff(miss, axis=0) ** 2) + np.nansum(
        weights[:, 1:] * np.diff(miss) ** 2
    )
    found = Targets.of(samples, start.scaling, recipe, CPU).loss(output, torch.tensor([1]), recipe)
    assert float(found) == pytest.approx((2 * squared + 3 * gradient) / weights.sum(), rel=1e-4)


@pytest.mark.parametrize("layers", ["all", "decoder", "paper", "output"])
def test_the_fast_loop_follows_the_plain_one(samples, start, layers):
    recipe = replace(RECIPE, layers=layers)
    expected = losses(PlainRun(start, samples, recipe))
    assert losses(Run(start, samples, recipe, FLOAT32)) == pytest.approx(expected, rel=2e-3)
    assert expected[-1] < expected[0]


def test_bfloat16_follows_float32(samples, start):
    one_case, recipe = samples.take([0]), replace(RECIPE, epochs=2)
    found = losses(Run(start, one_case, recipe, Hardware(CPU, torch.bfloat16)), 2)
    assert found == pytest.approx(losses(Run(start, one_case, recipe, FLOAT32), 2), rel=0.03)


def test_frozen_layers_keep_their_weights_and_statistics(samples, start):
    run = Run(start, samples, replace(RECIPE, layers="paper"))
    run.advance()
    before, after = start.network.state_dict(), run.snapshot().state_dict()
    moved = {name.rpartition(".")[0] for name in before if not torch.equal(before[name], after[name])}
    assert moved == {"encoder.6.conv", "decoder.0.conv", "decoder.5.conv", "head"}


def test_a_resumed_run_ends_exactly_where_an_unbroken_one_does(samples, start):
    unbroken, resumed = Run(start, samples, RECIPE, FLOAT32), Run(start, samples, RECIPE, FLOAT32)
    unbroken.advance()
    resumed.restore(load(save(unbroken.state())))
    assert losses(resumed, 2) == losses(unbroken, 2)
    assert fingerprint(resumed.snapshot()) == fingerprint(unbroken.snapshot())


def test_divergence_is_reported(samples, start):
    with pytest.raises(FlamelensError, match="diverged"):
        losses(Run(start, samples, replace(RECIPE, learning_rate=1e12, norm_share=0)))


def test_constants_are_scaled_by_one(samples):
    designs = tuple(design | {"speed": 0.1} for design in samples.designs)
    scaling = replace(samples, designs=designs, values=0 * samples.values + 7).scaling()
    assert (*scaling.parameters["speed"], scaling.mean, scaling.deviation) == pytest.approx((0.1, 1, 7, 1))


@pytest.mark.parametrize(("folds", "cases"), [(10, 76), (6, 12), (6, 2)])
def test_folds_hold_each_case_out_once(folds, cases):
    splits = Folds(folds, folds).of(cases)
    assert sorted(case for _, held_out in splits for case in held_out) == list(range(cases))
    assert all(kept and sorted(kept + held_out) == list(range(cases)) for kept, held_out in splits)


def test_the_error_map_is_the_local_rms_and_the_overall_one_where_no_case_had_fluid():
    misses = np.full((2, 90, 4), np.nan)
    misses[0, :30], misses[1, :30], misses[:, 30:60] = 3.0, -4.0, 1.0
    found = HeldOut([], misses).rms_map()[[5, 45, 85], 0]
    assert found == pytest.approx(np.sqrt([12.5, 1, 6.75]))
