"""One field's network, with what turns designs into its input and its output into physical units."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch
from torch import Tensor

from flamelens.arrays import Floats, Mask
from flamelens.models.unet.fast import FastUNet
from flamelens.models.unet.network import UNet, input_channels
from flamelens.study.description import Field
from flamelens.study.geometry import Design


@dataclass(frozen=True)
class Scaling:
    """The paper's Eq. 7. It comes from the source cases, and a transferred network keeps it."""

    parameters: dict[str, tuple[float, float]]
    """Each parameter's mean and standard deviation, in the order of the input channels."""
    mean: float
    deviation: float

    def normalise(self, designs: Sequence[Design]) -> Tensor:
        """(len(designs), parameters)."""
        moments = self.parameters.items()
        return torch.tensor(
            [
                [(design[name] - mean) / deviation for name, (mean, deviation) in moments]
                for design in designs
            ],
            dtype=torch.float32,
        )

    def inputs(self, designs: Sequence[Design], fluid: Mask) -> Tensor:
        """`fluid` is (len(designs), nx, ny)."""
        return input_channels(self.normalise(designs), torch.from_numpy(fluid))

    def physical(self, output: Tensor, field: Field, fluid: Mask) -> Floats:
        """Within the field's bounds, and NaN in solids."""
        values = output.numpy() * self.deviation + self.mean
        return np.where(fluid, np.clip(values, field.lower, field.upper), np.nan)


@dataclass(frozen=True)
class FieldNetwork:
    """`network` is on the CPU and no longer learns. `error` is its held-out RMS error, (nx, ny)."""

    network: UNet
    scaling: Scaling
    error: Floats

    @cached_property
    def fast(self) -> FastUNet:
        return FastUNet(self.network)


def finished(network: UNet) -> UNet:
    """Readies `network`, in place, for predicting."""
    return network.cpu().eval().requires_grad_(False)
