"""A fine-tuning run that someone watches: it reports its curves and its latest map as it goes."""

from collections.abc import Callable
from dataclasses import dataclass

import torch

from flamelens.arrays import Floats
from flamelens.models.unet.fast import FastUNet
from flamelens.models.unet.field import FieldNetwork
from flamelens.models.unet.network import UNet
from flamelens.trainers.unet.loss import Targets
from flamelens.trainers.unet.recipe import Recipe
from flamelens.trainers.unet.run import Run, Start
from flamelens.trainers.unet.samples import Samples
from flamelens.trainers.unet.validation import HeldOut

# Measuring costs about as much as an epoch, so a long run is measured only this often.
_MEASUREMENTS = 40


@dataclass(frozen=True)
class Measurement:
    """On the held-out cases: their mean `loss` and `error` in percent, and the first one's `picture`."""

    loss: float
    error: float
    picture: Floats


@dataclass(frozen=True)
class Epoch:
    """Epoch 0 is the network before fine-tuning, and has no training loss."""

    number: int
    training_loss: float | None
    held_out: Measurement | None


def tune_watched(
    source: FieldNetwork,
    training: Samples,
    held_out: Samples,
    recipe: Recipe,
    report: Callable[[Epoch], None],
) -> FieldNetwork:
    """`report` gets every epoch, and may raise to stop the run."""
    run = Run(Start(source.network, source.scaling), training, recipe)
    report(Epoch(0, None, _measure(source.network, source, held_out, recipe)))
    interval = max(1, recipe.epochs // _MEASUREMENTS)
    while not run.done:
        loss = run.advance()
        due = run.done or run.epoch % interval == 0
        report(Epoch(run.epoch, loss, _measure(run.snapshot(), source, held_out, recipe) if due else None))
    network = run.snapshot()
    return FieldNetwork(network, source.scaling, HeldOut.measure(network, source.scaling, held_out).rms_map())


def _measure(network: UNet, source: FieldNetwork, samples: Samples, recipe: Recipe) -> Measurement:
    output = samples.outputs(FastUNet(network), source.scaling)
    loss = Targets.of(samples, source.scaling, recipe, output.device).loss(
        output, torch.arange(len(samples)), recipe
    )
    predicted = source.scaling.physical(output, samples.field, samples.fluid)
    errors = samples.errors(predicted)
    return Measurement(float(loss), sum(errors) / len(errors), predicted[0].copy())
