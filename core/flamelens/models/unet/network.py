"""The U-Net of Zapata Usandivaras et al. (2025), Fig. 7, written plainly. `fast.py` computes the same."""

from collections.abc import Callable

import torch
from torch import Tensor, nn
from torch.nn import functional

LEAK = 0.2
# (channels out, kernel), from the input to the bottleneck and from there to the head.
_ENCODER = ((16, 4), (32, 4), (32, 4), (64, 4), (128, 2), (128, 2), (128, 2))
_DECODER = ((128, 1), (128, 1), (64, 3), (32, 3), (32, 3), (16, 3))
SKIPS = len(_DECODER)
"""How many encoder blocks also feed the decoder directly. These are the ones that the paper freezes."""

Dropout = Callable[[Tensor], Tensor]


def keep_all(features: Tensor) -> Tensor:
    """No dropout."""
    return features


class Block(nn.Module):
    def __init__(self, conv: nn.Conv2d, *, normalised: bool) -> None:
        super().__init__()
        self.conv = conv
        self.norm = nn.BatchNorm2d(conv.out_channels) if normalised else None

    def forward(self, features: Tensor) -> Tensor:
        features = self.conv(features)
        return functional.leaky_relu(self.norm(features) if self.norm else features, LEAK)


class UNet(nn.Module):
    """Takes a constant channel for each design parameter, then the fluid mask, and gives one field."""

    def __init__(self, parameter_count: int) -> None:
        super().__init__()
        self.encoder, self.decoder = nn.ModuleList(), nn.ModuleList()
        channels = parameter_count + 1
        for depth, (width, kernel) in enumerate(_ENCODER):
            conv = nn.Conv2d(channels, width, kernel, stride=2, padding=kernel // 2 - 1)
            self.encoder.append(Block(conv, normalised=0 < depth < SKIPS))
            channels = width
        for width, kernel in _DECODER:
            conv = nn.Conv2d(channels, width, kernel, padding=kernel // 2)
            self.decoder.append(Block(conv, normalised=True))
            channels = 2 * width
        self.head = nn.ConvTranspose2d(channels, 1, 4, stride=2, padding=1)
        with torch.no_grad():
            # PyTorch's default starts the head on a loud checkerboard, and drowns the mask in the
            # constant channels. Unlearning both takes most of a short run.
            self.head.weight.mul_(0.05)
            self.head.get_parameter("bias").zero_()
            self.get_parameter("encoder.0.conv.weight")[:, :-1].mul_(0.2)

    def forward(self, inputs: Tensor, dropout: Dropout = keep_all) -> Tensor:
        """(batch, parameters + 1, nx, ny) to (batch, nx, ny). Both sides are multiples of 128."""
        features, skips = inputs, []
        for block in self.encoder:
            features = dropout(block(features))
            skips.append(features)
        for block, skip in zip(self.decoder, reversed(skips[:SKIPS]), strict=True):
            upsampled = functional.interpolate(features, scale_factor=2, mode="nearest")
            features = torch.cat([dropout(block(upsampled)), skip], dim=1)
        return self.head(features)[:, 0]


def input_channels(parameters: Tensor, fluid: Tensor) -> Tensor:
    """Normalised `parameters` (batch, count) and `fluid` (batch, nx, ny) as the network's input."""
    inputs = parameters.new_empty(*fluid.shape, parameters.shape[1] + 1)
    inputs[..., :-1] = parameters[:, None, None]
    inputs[..., -1] = fluid
    return inputs.permute(0, 3, 1, 2)
