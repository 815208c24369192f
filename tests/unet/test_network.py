import pytest
import torch
from torch import nn

from flamelens.models.unet.fast import FastUNet
from flamelens.models.unet.network import SKIPS, UNet, input_channels
from flamelens.trainers.unet.recipe import LAYER_SETS


def test_the_three_counts_are_the_papers():
    network = UNet(3)
    features = FastUNet(network).encode(torch.zeros(2, 4, 256, 128), stop=SKIPS)
    assert sum(parameter.numel() for parameter in network.parameters()) == 486_337
    assert sum(layer[0].numel() for layer in features) == 226_304
    assert LAYER_SETS["paper"].size(network) == 91_921
    assert LAYER_SETS["decoder"].size(network) == 328_497


def test_the_input_is_a_flat_channel_a_parameter_then_the_mask():
    fluid = torch.tensor([[[True, False], [True, True]]])
    inputs = input_channels(torch.tensor([[2.0, -3.0]]), fluid)
    assert inputs.tolist() == [[[[2, 2], [2, 2]], [[-3, -3], [-3, -3]], [[1, 0], [1, 1]]]]


@pytest.mark.parametrize("parameters", [1, 10])
@pytest.mark.parametrize("batch_statistics", [True, False])
def test_the_fast_form_has_the_plain_output_and_gradients(parameters, batch_statistics):
    torch.manual_seed(0)
    network = UNet(parameters).double().train(batch_statistics)
    for module in network.modules():
        if isinstance(module, nn.BatchNorm2d):
            for tensor in (module.weight, module.bias, module.running_mean, module.running_var):
                nn.init.uniform_(tensor, 0.5, 1.5)
    inputs, direction = torch.randn(2, parameters + 1, 256, 128).double(), torch.randn(2, 256, 128)
    plain, fast = network(inputs).float(), FastUNet(network, torch.float64)(inputs)
    torch.testing.assert_close(fast, plain)
    expected, found = (torch.autograd.grad(y, [*network.parameters()], direction) for y in (plain, fast))
    torch.testing.assert_close(found, expected)
