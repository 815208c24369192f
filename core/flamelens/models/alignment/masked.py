"""For meshes with nothing in common: one fixed grid, masked by each design's geometry."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from flamelens.arrays import Floats
from flamelens.models.alignment.gridded import GriddedAlignment
from flamelens.models.alignment.protocol import Sampler, finest
from flamelens.study.cases import Case
from flamelens.study.geometry import Design
from flamelens.study.resampling import point_sampler, resample
from flamelens.study.shapes import SampledGeometry
from flamelens.study.solution import Grid
from flamelens.study.store import Study


@dataclass(frozen=True)
class MaskedAlignment(GriddedAlignment):
    """Fluid values run on into the solids. That keeps moving walls out of the modes."""

    METHOD: ClassVar[str] = "on a masked common grid"

    mask: SampledGeometry
    x_faces: Floats
    y_faces: Floats

    @classmethod
    def of(cls, study: Study, cases: Sequence[Case]) -> "MaskedAlignment":
        """The finest case's lines, carried on to where the other cases reach."""
        geometry, grid = study.description.geometry, study.solution(finest(cases)).grid
        assert isinstance(geometry, SampledGeometry)
        return cls(
            geometry, extended(grid.x_faces, geometry.x.extent), extended(grid.y_faces, geometry.y.extent)
        )

    def grid(self, design: Design) -> Grid:
        return Grid(self.x_faces, self.y_faces, np.ones((len(self.x_faces) - 1, len(self.y_faces) - 1), bool))

    def gather(self, design: Design, grid: Grid, values: Floats) -> Floats:
        return resample(values, grid, self.grid(design)).reshape(*values.shape[:-2], -1)

    def scatter(self, design: Design, values: Floats) -> tuple[Grid, Floats]:
        cells = self.grid(design)
        x, y = (0.5 * (faces[1:] + faces[:-1]) for faces in (self.x_faces, self.y_faces))
        fluid = self.mask.fluid_at(design, x, y)
        spread = np.where(fluid, values.reshape(values.shape[:-1] + fluid.shape), np.nan)
        return Grid(cells.x_faces, cells.y_faces, fluid), spread

    def areas(self, design: Design) -> Floats:
        areas = super().areas(design)
        areas = np.nan_to_num(self.scatter(design, areas)[1]).ravel()
        return areas / areas.sum()

    def sampler(self, design: Design, points: Floats) -> Sampler:
        cells = self.grid(design)
        sample = point_sampler(cells, points)
        return lambda values: sample(values.reshape(values.shape[:-1] + cells.fluid.shape))


def extended(faces: Floats, extent: tuple[float, float]) -> Floats:
    step = max(np.ptp(faces), np.ptp(extent) / 2) / (len(faces) - 1)
    before, after = (int(np.ceil(gap / step - 1e-3)) for gap in (faces[0] - extent[0], extent[1] - faces[-1]))
    return np.r_[
        np.linspace(extent[0], faces[0], before + 1)[:-1],
        faces,
        np.linspace(faces[-1], extent[1], after + 1)[1:],
    ]
