"""What the alignments whose cells form a rectilinear grid have in common."""

from abc import ABC, abstractmethod

import numpy as np

from flamelens.arrays import Floats
from flamelens.models.alignment.protocol import Sampler
from flamelens.study.cases import Case
from flamelens.study.geometry import Design
from flamelens.study.resampling import values_at
from flamelens.study.solution import Grid
from flamelens.study.store import Study


class GriddedAlignment(ABC):
    @abstractmethod
    def grid(self, design: Design) -> Grid:
        """The reference cells are its fluid ones."""

    @abstractmethod
    def gather(self, design: Design, grid: Grid, values: Floats) -> Floats:
        """A case's values (..., nx, ny) as (..., cells)."""

    @abstractmethod
    def scatter(self, design: Design, values: Floats) -> tuple[Grid, Floats]: ...

    def read(self, study: Study, case: Case) -> Floats:
        solution = study.solution(case)
        values = np.stack([solution.fields[field.name] for field in study.description.fields])
        return self.gather(case.design, solution.grid, values)

    def areas(self, design: Design) -> Floats:
        cells = self.grid(design)
        areas = np.outer(np.diff(cells.x_faces), np.diff(cells.y_faces))[cells.fluid]
        return areas / areas.sum()

    def points(self, design: Design) -> Floats:
        cells = self.grid(design)
        i, j = cells.fluid.nonzero()
        return np.column_stack([cells.x[i], cells.y[j]])

    def sampler(self, design: Design, points: Floats) -> Sampler:
        def sample(values: Floats) -> Floats:
            grid, spread = self.scatter(design, values)
            return values_at(spread, grid, points)

        return sample
