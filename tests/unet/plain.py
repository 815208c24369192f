"""The textbook loop, as the reference for the fast one: the plain module, float32, nothing cached."""

import copy

import torch

from flamelens.models.unet.field import finished
from flamelens.trainers.unet.loss import Targets
from flamelens.trainers.unet.recipe import LAYER_SETS
from flamelens.trainers.unet.run import adam, begin_epoch


class PlainRun:
    """It sees the same batches, rates and dropout as a `Run`."""

    def __init__(self, start, samples, recipe):
        self.recipe, self.epoch = recipe, 0
        self.network = copy.deepcopy(start.network).to(memory_format=torch.contiguous_format)
        LAYER_SETS[recipe.layers].unfreeze(self.network)
        self.optimiser = adam(self.network, recipe, fused=False)
        self.inputs = start.scaling.inputs(samples.designs, samples.fluid).contiguous()
        self.targets = Targets.of(samples, start.scaling, recipe, torch.device("cpu"))

    def advance(self):
        batches, dropout = begin_epoch(
            self.network, self.optimiser, self.recipe, self.epoch, len(self.inputs)
        )
        total = 0.0
        for cases in batches:
            loss = self.targets.loss(self.network(self.inputs[cases], dropout), cases, self.recipe)
            self.optimiser.zero_grad()
            loss.backward()
            self.optimiser.step()
            total += loss.item() * len(cases)
        self.epoch += 1
        return total / len(self.inputs)

    def snapshot(self):
        return finished(copy.deepcopy(self.network))
