"""The hyperparameters of one training run."""

import math
from dataclasses import dataclass, field

from flamelens.errors import FlamelensError
from flamelens.models.unet.network import UNet


@dataclass(frozen=True)
class LayerSet:
    """`prefixes` start the names of the parameters that learn."""

    label: str
    prefixes: tuple[str, ...]

    def unfreeze(self, network: UNet) -> None:
        for name, parameter in network.named_parameters():
            parameter.requires_grad_(name.startswith(self.prefixes))

    def size(self, network: UNet) -> int:
        return sum(p.numel() for name, p in network.named_parameters() if name.startswith(self.prefixes))


LAYER_SETS = {
    "output": LayerSet("Last two layers", ("decoder.5.conv.", "head.")),
    "paper": LayerSet(
        "The paper's four layers", ("encoder.6.", "decoder.0.conv.", "decoder.5.conv.", "head.")
    ),
    "decoder": LayerSet("Bottleneck and decoder", ("encoder.6.", "decoder.", "head.")),
    "all": LayerSet("Every layer", ("",)),
}


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """The learning rate decays exponentially, to `final_rate_share` of its first value.

    Batch norms follow their batches for the first `norm_share` of the epochs, then keep their statistics.
    `region_weights` multiply the loss in the named regions; the rest of the fluid has weight 1.
    """

    epochs: int
    batch_size: int
    learning_rate: float
    final_rate_share: float
    beta1: float = 0.9
    weight_decay: float = 1e-7
    dropout: float = 0.0
    norm_share: float = 0.0
    layers: str = "all"
    mse_weight: float = 1.0
    gradient_weight: float = 1.0
    region_weights: dict[str, float] = field(default_factory=dict)
    seed: int = 0

    def __post_init__(self) -> None:
        if self.layers not in LAYER_SETS:
            raise FlamelensError(f"Unknown layers {self.layers!r}. Choose from {', '.join(LAYER_SETS)}.")
        if min(self.epochs, self.batch_size) < 1:
            raise FlamelensError("Training needs at least one epoch, and at least one case in a batch.")
        if not 0 <= self.dropout < 1:
            raise FlamelensError(f"Dropout is {self.dropout:g}. Give a share from 0 up to, not including, 1.")
        weights = (self.mse_weight, self.gradient_weight)
        if not (all(0 <= weight < math.inf for weight in weights) and any(weights)):
            raise FlamelensError("The MSE and gradient weights must be zero or more, and not both zero.")
        for name, weight in self.region_weights.items():
            if not 0 < weight < math.inf:
                raise FlamelensError(f"The weight of {name} is {weight:g}. Give a positive number.")

    def rate(self, epoch: int) -> float:
        return self.learning_rate * self.final_rate_share ** (epoch / max(self.epochs - 1, 1))
