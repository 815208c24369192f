from dataclasses import replace

import numpy as np
import pytest
import torch

from flamelens.analysis.unet_features import feature_gradients, feature_preservation
from flamelens.errors import FlamelensError
from flamelens.study.resampling import raster
from flamelens.trainers.unet.stages import FINE_TUNING
from flamelens.workflows.unet_tuning import Transfer
from tests.unet.channel import CHANNEL

DESIGNS = [{"speed": 1.2, "step": 1.1}, {"speed": 1.9, "step": 1.7}]


@pytest.fixture(scope="module")
def transfer(channel):
    return Transfer.open(channel)


def plain_gradients(trained, design):
    """By hooks on the plain module, for each of the six layers."""
    fluid, features = raster(CHANNEL.geometry, design).fluid, []
    hooks = [
        b.register_forward_hook(lambda _, __, out: features.append(out)) for b in trained.network.encoder[:6]
    ]
    output = trained.network(trained.scaling.inputs([design], fluid[None]).requires_grad_())
    for hook in hooks:
        hook.remove()
    return [
        g.flatten().numpy() for g in torch.autograd.grad(output[0][torch.from_numpy(fluid)].mean(), features)
    ]


def test_a_visitors_run_changes_one_field_of_a_copy_and_reports_each_epoch(transfer):
    stored = transfer.target.predict(DESIGNS[0]).fields
    history, chosen = [], transfer.usual_cases()
    model = transfer.fine_tune(
        CHANNEL.field("u"), chosen, replace(FINE_TUNING.recipe, epochs=4), history.append
    )
    assert [epoch.number for epoch in history] == [0, 1, 2, 3, 4]
    assert history[-1].held_out.error < history[0].held_out.error
    shown = model.predict(transfer.held_out(chosen)[0].design).fields["u"]
    np.testing.assert_allclose(history[-1].held_out.picture, shown, rtol=1e-5)
    own = model.predict(DESIGNS[0]).fields
    np.testing.assert_array_equal(own["dye"], stored["dye"])
    assert np.nanmax(np.abs(own["u"] - stored["u"])) > 0.01
    np.testing.assert_equal(transfer.target.predict(DESIGNS[0]).fields, stored)


def test_a_run_needs_cases_to_learn_from_and_to_be_measured_on(transfer):
    with pytest.raises(FlamelensError, match="Choose at least one"):
        transfer.held_out([])
    with pytest.raises(FlamelensError, match="Leave at least one"):
        transfer.held_out(transfer.cases)


def test_feature_gradients_are_those_of_the_plain_network(transfer):
    trained, design = transfer.target.networks["u"], DESIGNS[0]
    found = feature_gradients(trained, design, raster(CHANNEL.geometry, design).fluid)
    for layer, expected in zip(found, plain_gradients(trained, design), strict=True):
        assert np.linalg.norm(layer - expected) < 0.01 * np.linalg.norm(expected)


def test_feature_statistics_are_numpys(transfer):
    networks = transfer.source.networks["u"], transfer.target.networks["u"]
    found = feature_preservation(*networks, CHANNEL.geometry, DESIGNS)
    layers = [[plain_gradients(network, design) for design in DESIGNS] for network in networks]
    pairs = np.array([np.concatenate([*first, *second]) for first, second in layers], dtype=float)
    deepest = [np.concatenate([first[-1], second[-1]]) for first, second in layers]
    assert (found.designs, found.features) == (2, 226_304)
    assert found.correlation == pytest.approx(np.corrcoef(pairs)[0, 1], abs=1e-3)
    assert found.layer_correlations[-1] == pytest.approx(np.corrcoef(deepest)[0, 1], abs=1e-3)
    assert found.deviations == pytest.approx(pairs.std(axis=1), rel=1e-3)
    standard = (pairs - pairs.mean(axis=1, keepdims=True)) / pairs.std(axis=1, keepdims=True)
    shares = np.histogram2d(*standard, bins=found.edges)[0] / pairs.shape[1]
    np.testing.assert_allclose(found.joint * np.diff(found.edges) ** 2, shares, atol=1e-3)
    shares = np.histogram(pairs[1], found.raw_edges)[0] / pairs.shape[1]
    np.testing.assert_allclose(found.marginals[1] * np.diff(found.raw_edges), shares, atol=1e-3)
