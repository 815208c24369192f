"""The U-Net's function and gradients, with half the arithmetic and few copies.

Features stay channels-last. Decoder layers work at the coarse resolution (`taps.py`), and take the skip as
a second operand instead of joining it. A batch norm whose statistics are fixed is folded into the weights.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional

from flamelens.models.unet.network import LEAK, SKIPS, Block, Dropout, UNet, keep_all
from flamelens.models.unet.taps import sum_taps


@dataclass(frozen=True)
class _Layer:
    """`weight` is (out, in, k, k) in the encoder and (k, k, out, in) after it. `norm` is left to apply."""

    weight: Tensor
    bias: Tensor
    norm: nn.BatchNorm2d | None = None


class FastUNet:
    """A view of `network` as it is now. After an optimiser's step, call `refresh`."""

    def __init__(self, network: UNet, dtype: torch.dtype = torch.float32) -> None:
        self._dtype = dtype
        self._modules = [*network.encoder, *network.decoder, network.head]
        self._depth = len(network.encoder)
        self._layers = [self._prepare(index) for index in range(len(self._modules))]
        self._changing = [
            index
            for index, module in enumerate(self._modules)
            if any(parameter.requires_grad for parameter in module.parameters())
        ]

    @property
    def frozen_depth(self) -> int:
        """How many leading encoder blocks do not learn, so that their features can be computed once."""
        return min([*self._changing, SKIPS])

    def refresh(self) -> None:
        for index in self._changing:
            self._layers[index] = self._prepare(index)

    def __call__(self, inputs: Tensor, dropout: Dropout = keep_all) -> Tensor:
        return self.decode(self.encode(inputs, dropout=dropout), dropout)

    def encode(
        self, inputs: Tensor, *, start: int = 0, stop: int | None = None, dropout: Dropout = keep_all
    ) -> list[Tensor]:
        """The features of encoder blocks `start` to `stop`, given the input of block `start`."""
        features = [inputs.to(self._dtype, memory_format=torch.channels_last)]
        for layer in self._layers[: self._depth][start:stop]:
            padding = layer.weight.shape[-1] // 2 - 1
            summed = functional.conv2d(features[-1], layer.weight, layer.bias, stride=2, padding=padding)
            features.append(
                dropout(functional.leaky_relu_(layer.norm(summed) if layer.norm else summed, LEAK))
            )
        return features[1:]

    def decode(self, encoded: Sequence[Tensor], dropout: Dropout = keep_all) -> Tensor:
        """The field (batch, nx, ny), from the features of every encoder block."""
        *blocks, head = self._layers[self._depth :]
        parts = [encoded[-1]]
        for layer, skip in zip(blocks, reversed(encoded[:SKIPS]), strict=True):
            rows = _double(parts, layer, transposed=False)
            # Activating the rows themselves, not a view of them, spares autograd a copy.
            features = (
                functional.leaky_relu_(layer.norm(_as_image(rows, skip)), LEAK)
                if layer.norm
                else _as_image(functional.leaky_relu_(rows, LEAK), skip)
            )
            parts = [dropout(features), skip]
        batch, _, nx, ny = encoded[0].shape
        return _double(parts, head, transposed=True).view(batch, 2 * nx, 2 * ny).float()

    def _prepare(self, index: int) -> _Layer:
        module = self._modules[index]
        if isinstance(module, Block):
            layer = _fold_norm(module)
            weight = layer.weight if index < self._depth else layer.weight.permute(2, 3, 0, 1).contiguous()
        else:
            layer = _Layer(module.get_parameter("weight"), module.get_parameter("bias"))
            weight = layer.weight.permute(2, 3, 1, 0).contiguous()
        return _Layer(weight.to(self._dtype), layer.bias.to(self._dtype), layer.norm)


def _fold_norm(block: Block) -> _Layer:
    weight, bias, norm = block.conv.weight, block.conv.get_parameter("bias"), block.norm
    if norm is None or norm.training:
        return _Layer(weight, bias, norm)
    gain = norm.weight * torch.rsqrt(norm.get_buffer("running_var") + norm.eps)
    return _Layer(
        weight * gain.view(-1, 1, 1, 1), (bias - norm.get_buffer("running_mean")) * gain + norm.bias
    )


def _double(parts: Sequence[Tensor], layer: _Layer, *, transposed: bool) -> Tensor:
    """The layer on the joined `parts`, with a row for each pixel at twice their resolution."""
    batch, width, nx, ny = parts[0].shape
    rows = [part.permute(0, 2, 3, 1).reshape(-1, width) for part in parts]
    weights = layer.weight.flatten(0, 2).split(width, dim=1)
    products = rows[0] @ weights[0].T
    for skip, weight in zip(rows[1:], weights[1:], strict=True):
        products.addmm_(skip, weight.T)
    summed = sum_taps(products.view(batch, nx, ny, *layer.weight.shape[:3]), transposed=transposed)
    return summed.add_(layer.bias)


def _as_image(rows: Tensor, like: Tensor) -> Tensor:
    batch, _, nx, ny = like.shape
    return rows.view(batch, nx, ny, -1).permute(0, 3, 1, 2)
