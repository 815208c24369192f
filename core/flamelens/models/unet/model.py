"""The networks of every field, answering as one field model."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from flamelens.models.protocol import Prediction
from flamelens.models.unet.field import FieldNetwork
from flamelens.models.unet.threads import one_thread
from flamelens.study.description import Description
from flamelens.study.geometry import Design
from flamelens.study.resampling import raster


@dataclass(frozen=True, eq=False)
class UNetModel:
    """Predicts on the raster. Having no posterior, it gives its held-out RMS error as `std`."""

    description: Description
    networks: Mapping[str, FieldNetwork]

    @one_thread()
    def predict(self, design: Design) -> Prediction:
        grid = raster(self.description.geometry, design)
        fields, std = {}, {}
        for field in self.description.fields:
            trained = self.networks[field.name]
            output = trained.fast(trained.scaling.inputs([design], grid.fluid[None]))[0]
            fields[field.name] = trained.scaling.physical(output, field, grid.fluid)
            std[field.name] = np.where(grid.fluid, trained.error, np.nan)
        return Prediction(grid, fields, std)
