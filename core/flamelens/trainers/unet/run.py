"""One training run, an epoch at a time. Its state is a few tensors, so it can stop and resume."""

import copy
import math
from dataclasses import dataclass
from functools import partial

import numpy as np
import torch
from torch import Tensor, nn

from flamelens.errors import FlamelensError
from flamelens.models.unet.fast import FastUNet
from flamelens.models.unet.field import Scaling, finished
from flamelens.models.unet.network import Dropout, UNet, input_channels, keep_all
from flamelens.trainers.unet.loss import Targets
from flamelens.trainers.unet.recipe import LAYER_SETS, Recipe
from flamelens.trainers.unet.samples import Samples


class DivergedError(FlamelensError):
    """The loss stopped being a number."""


@dataclass(frozen=True)
class Start:
    """The network that a run copies and trains, and the scaling that it keeps."""

    network: UNet
    scaling: Scaling

    @classmethod
    def untrained(cls, samples: Samples, seed: int) -> "Start":
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(seed)
            return cls(UNet(len(samples.description.parameters)), samples.scaling())


@dataclass(frozen=True)
class Hardware:
    """`dtype` is that of the features. Weights, the loss and the optimiser are always float32."""

    device: torch.device
    dtype: torch.dtype

    @classmethod
    def best(cls) -> "Hardware":
        if accelerator := torch.accelerator.current_accelerator(check_available=True):
            return cls(accelerator, torch.float32)
        # Without instructions for it, bfloat16 is emulated and far slower than float32.
        native = torch.cpu.get_capabilities().get("avx512_bf16", False)
        return cls(torch.device("cpu"), torch.bfloat16 if native else torch.float32)


class Run:
    def __init__(
        self, start: Start, samples: Samples, recipe: Recipe, hardware: Hardware | None = None
    ) -> None:
        self.recipe, self.epoch = recipe, 0
        self._hardware = hardware or Hardware.best()
        device = self._hardware.device
        self._network = copy.deepcopy(start.network)
        self._network.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
        LAYER_SETS[recipe.layers].unfreeze(self._network)
        self._optimiser = adam(self._network, recipe, fused=True)
        self._parameters = start.scaling.normalise(samples.designs).to(device)
        self._targets = Targets.of(samples, start.scaling, recipe, device)
        self._frozen = self._frozen_features()

    @property
    def done(self) -> bool:
        return self.epoch >= self.recipe.epochs

    def advance(self) -> float:
        """Trains for one epoch, and returns its mean loss."""
        batches, dropout = begin_epoch(
            self._network, self._optimiser, self.recipe, self.epoch, len(self._parameters)
        )
        fast = FastUNet(self._network, self._hardware.dtype)
        total = torch.zeros((), device=self._hardware.device)
        for batch in batches:
            cases = batch.to(self._hardware.device)
            frozen = [features.index_select(0, cases).permute(0, 3, 1, 2) for features in self._frozen]
            below = frozen[-1] if frozen else self._inputs(cases)
            encoded = frozen + fast.encode(below, start=len(frozen), dropout=dropout)
            loss = self._targets.loss(fast.decode(encoded, dropout), cases, self.recipe)
            self._optimiser.zero_grad()
            loss.backward()
            self._optimiser.step()
            fast.refresh()
            total += loss.detach() * len(cases)
        self.epoch += 1
        if not math.isfinite(mean := total.item() / len(self._parameters)):
            raise DivergedError(f"Training diverged in epoch {self.epoch}. Lower the learning rate.")
        return mean

    def snapshot(self) -> UNet:
        """A copy of the network as it is now, ready to predict."""
        self._optimiser.zero_grad()
        return finished(copy.deepcopy(self._network))

    def state(self) -> dict[str, Tensor]:
        tensors = {f"network/{name}": tensor for name, tensor in self._network.state_dict().items()}
        for index, moments in self._optimiser.state_dict()["state"].items():
            tensors |= {f"adam/{index}/{name}": tensor for name, tensor in moments.items()}
        return {"epoch": torch.tensor(self.epoch)} | {
            name: t.cpu().contiguous() for name, t in tensors.items()
        }

    def restore(self, state: dict[str, Tensor]) -> None:
        self.epoch = int(state["epoch"])
        self._network.load_state_dict({name: state[f"network/{name}"] for name in self._network.state_dict()})
        for index, parameter in enumerate(self._optimiser.param_groups[0]["params"]):
            # The fused step reads raw memory, so each moment must be laid out like its parameter.
            self._optimiser.state[parameter] = {
                name: torch.empty_like(parameter).copy_(state[f"adam/{index}/{name}"])
                for name in ("exp_avg", "exp_avg_sq")
            } | {"step": state[f"adam/{index}/step"].to(parameter.device, copy=True)}

    def _inputs(self, cases: Tensor) -> Tensor:
        return input_channels(self._parameters[cases], self._targets.fluid[cases])

    def _frozen_features(self) -> list[Tensor]:
        """(cases, nx, ny, channels) for each encoder block that does not learn."""
        fast = FastUNet(self._network.eval(), self._hardware.dtype)
        if fast.frozen_depth == 0:
            return []
        batches = torch.arange(len(self._parameters)).split(self.recipe.batch_size)
        encoded = [fast.encode(self._inputs(cases), stop=fast.frozen_depth) for cases in batches]
        return [torch.cat(features).permute(0, 2, 3, 1) for features in zip(*encoded, strict=True)]


def adam(network: UNet, recipe: Recipe, *, fused: bool) -> torch.optim.Adam:
    learning = [parameter for parameter in network.parameters() if parameter.requires_grad]
    return torch.optim.Adam(
        learning, betas=(recipe.beta1, 0.99), weight_decay=recipe.weight_decay, fused=fused
    )


def begin_epoch(
    network: UNet, optimiser: torch.optim.Optimizer, recipe: Recipe, epoch: int, cases: int
) -> tuple[tuple[Tensor, ...], Dropout]:
    """Sets the rate and the batch norms, and draws the batches from a seed that a resumed run finds again."""
    optimiser.param_groups[0]["lr"] = recipe.rate(epoch)
    for module in network.modules():
        if isinstance(module, nn.BatchNorm2d):
            module.train(module.weight.requires_grad and epoch < recipe.norm_share * recipe.epochs)
    rng = np.random.default_rng([recipe.seed, epoch])
    batches = torch.from_numpy(rng.permutation(cases)).tensor_split(math.ceil(cases / recipe.batch_size))
    return batches, partial(_drop_channels, recipe.dropout, rng) if recipe.dropout else keep_all


def _drop_channels(share: float, rng: np.random.Generator, features: Tensor) -> Tensor:
    """Frozen features, which need no gradient, pass whole."""
    if not features.requires_grad:
        return features
    kept = rng.random((*features.shape[:2], 1, 1)) >= share
    return features * torch.from_numpy(kept / np.float32(1 - share)).to(features)
