"""The paper's Eq. 8 over the fluid, with the weights by region that it leaves as future work."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from flamelens.errors import FlamelensError
from flamelens.models.unet.field import Scaling
from flamelens.study.description import Description
from flamelens.trainers.unet.recipe import Recipe
from flamelens.trainers.unet.samples import Samples


@dataclass(frozen=True)
class Targets:
    """All are (cases, nx, ny), and `values` are normalised.

    A case's weights sum to 1 over its fluid, so that each case counts alike, as it does in the errors.
    """

    values: Tensor
    fluid: Tensor
    weights: Tensor

    @classmethod
    def of(cls, samples: Samples, scaling: Scaling, recipe: Recipe, device: torch.device) -> "Targets":
        check_regions(samples.description, recipe.region_weights)
        grid, weights = samples.grid(0), samples.fluid.astype(np.float32)
        for cells, design in zip(weights, samples.designs, strict=True):
            for region in samples.description.regions:
                if region.name in recipe.region_weights:
                    cells[region.on_lattice(design, grid.x, grid.y)] *= recipe.region_weights[region.name]
        weights /= weights.sum(axis=(1, 2), keepdims=True)
        values = np.nan_to_num((samples.values - scaling.mean) / scaling.deviation)
        return cls(*(torch.from_numpy(array).to(device) for array in (values, samples.fluid, weights)))

    def loss(self, output: Tensor, cases: Tensor, recipe: Recipe) -> Tensor:
        """Squared misses of the values, and of the differences between neighbouring fluid cells."""
        values, fluid, weights = (t.index_select(0, cases) for t in (self.values, self.fluid, self.weights))
        miss, fluid = output - values, fluid.float()
        along = _weighted_squares(miss.diff(dim=1), weights[:, 1:] * fluid[:, :-1])
        across = _weighted_squares(miss.diff(dim=2), weights[:, :, 1:] * fluid[:, :, :-1])
        total = recipe.mse_weight * _weighted_squares(miss, weights) + recipe.gradient_weight * (
            along + across
        )
        return total / len(cases)


def check_regions(description: Description, weights: Mapping[str, float]) -> None:
    names = [region.name for region in description.regions]
    for name in weights:
        if name not in names:
            raise FlamelensError(f"Unknown region {name!r}. The study has: {', '.join(names) or 'none'}.")


def _weighted_squares(values: Tensor, weights: Tensor) -> Tensor:
    return torch.dot((values * weights).flatten(), values.flatten())
