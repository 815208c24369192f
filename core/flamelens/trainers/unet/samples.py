"""One field of some cases, on the raster: all that a training run needs, with no path in it."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import torch

from flamelens.analysis.errors import OVERALL, Scorer, typical_sizes
from flamelens.arrays import Floats, Mask
from flamelens.models.unet.fast import FastUNet
from flamelens.models.unet.field import Scaling
from flamelens.study.cases import Case
from flamelens.study.description import Description, Field
from flamelens.study.resampling import raster, resample
from flamelens.study.solution import Grid, Solution
from flamelens.study.store import Study


@dataclass(frozen=True)
class Samples:
    """`description` holds this field alone. `values` are (cases, nx, ny), in its unit, NaN in solids."""

    description: Description
    typical_size: float
    designs: tuple[dict[str, float], ...]
    values: Floats

    @classmethod
    def read(cls, study: Study, field: Field, cases: Sequence[Case]) -> "Samples":
        values = []
        for case in cases:
            solution, cells = study.solution(case), raster(study.description.geometry, case.design)
            values.append(resample(solution.fields[field.name], solution.grid, cells).astype(np.float32))
        description = replace(study.description, fields=(field,))
        designs = tuple(case.design for case in cases)
        return cls(description, typical_sizes(study)[field.name], designs, np.stack(values))

    def __len__(self) -> int:
        return len(self.designs)

    @property
    def field(self) -> Field:
        return self.description.fields[0]

    @cached_property
    def fluid(self) -> Mask:
        return ~np.isnan(self.values)

    def grid(self, index: int) -> Grid:
        return raster(self.description.geometry, self.designs[index])

    def take(self, indices: Sequence[int]) -> "Samples":
        return replace(
            self, designs=tuple(self.designs[i] for i in indices), values=self.values[list(indices)]
        )

    def digest(self) -> str:
        return hashlib.sha256(
            repr((self.description, self.designs)).encode() + self.values.tobytes()
        ).hexdigest()

    def scaling(self) -> Scaling:
        parameters = {
            parameter.name: _moments(np.array([design[parameter.name] for design in self.designs]))
            for parameter in self.description.parameters
        }
        return Scaling(parameters, *_moments(self.values[self.fluid]))

    def outputs(self, network: FastUNet, scaling: Scaling) -> torch.Tensor:
        """The network's normalised field for each case."""
        cases = zip(self.designs, self.fluid, strict=True)
        return torch.cat([network(scaling.inputs([design], fluid[None])) for design, fluid in cases])

    def predict(self, network: FastUNet, scaling: Scaling) -> Floats:
        """Like `values`."""
        return scaling.physical(self.outputs(network, scaling), self.field, self.fluid)

    def errors(self, predicted: Floats, region: str = OVERALL) -> list[float]:
        """The study's error in percent, for each case that has the region."""
        name, errors = self.field.name, []
        for index, design in enumerate(self.designs):
            grid = self.grid(index)
            truth = Solution(grid, {name: self.values[index]})
            scorer = Scorer(self.description, {name: self.typical_size}, design, truth)
            errors += [s.error for s in scorer.score(grid, {name: predicted[index]}) if s.region == region]
        return errors


def _moments(values: Floats) -> tuple[float, float]:
    """A constant gets a deviation of 1, not of its rounding errors."""
    return float(values.mean(dtype=float)), float(values.std(dtype=float)) if np.ptp(values) else 1.0
