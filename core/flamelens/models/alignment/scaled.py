"""For unlike meshes whose whole domain changes in size: a masked grid that stretches with it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import ClassVar

import numpy as np

from flamelens.arrays import Floats, Mask
from flamelens.models.alignment.masked import MaskedAlignment, extended
from flamelens.models.alignment.protocol import finest
from flamelens.study.blending import blend
from flamelens.study.cases import Case
from flamelens.study.geometry import Design
from flamelens.study.lattice import grid_lines
from flamelens.study.mesh import Mesh
from flamelens.study.resampling import RASTER_SHAPE
from flamelens.study.shapes import SampledGeometry, Shape
from flamelens.study.solution import Grid
from flamelens.study.store import Study, mesh_path

Axes = tuple[bool, bool]
"""Whether x is meant, and whether y is."""

_LEAST_SIZE = 0.1  # of the smallest known domain


@dataclass(frozen=True)
class ScaledAlignment(MaskedAlignment):
    """The mask and the faces run from 0 to 1. At `designs[i]`, by `parameters`, they span `bounds[i]`.

    Bounds are (2, 2): the least and the greatest x and y.
    """

    METHOD: ClassVar[str] = "on a masked grid scaled to each design"

    parameters: tuple[str, ...]
    designs: Floats
    bounds: Floats

    @classmethod
    def of(cls, study: Study, cases: Sequence[Case], axes: Axes = (True, True)) -> "ScaledAlignment":
        """A mesh is an input and no result, so every case tells of the bounds. Other axes stay put."""
        geometry = study.description.geometry
        names = tuple(parameter.name for parameter in study.description.parameters)
        extents = geometry.x.extent, geometry.y.extent
        bounds, shapes = {}, []
        for case in outlining(study.cases).values():
            box, fluid = _outline(mesh_path(study.case_folder or study.folder, case), axes, extents)
            bounds[tuple(case.design[name] for name in names)] = box
            shapes.append(Shape(case.design, fluid))
        if len({shape.fluid for shape in shapes}) == 1:
            shapes = [Shape({}, shapes[0].fluid)]
        x, y = (replace(axis, unit="", extent=(0.0, 1.0)) for axis in (geometry.x, geometry.y))
        model = finest(cases)
        grid, own = study.solution(model).grid, bounds[tuple(model.design[name] for name in names)]
        return cls(
            SampledGeometry(x, y, tuple(shapes), geometry.axisymmetric),
            _unit_faces(grid.x_faces, *own[:, 0]),
            _unit_faces(grid.y_faces, *own[:, 1]),
            names,
            np.array(list(bounds)),
            np.array(list(bounds.values())),
        )

    def grid(self, design: Design) -> Grid:
        rows, weights = blend(self.designs, np.array([design[name] for name in self.parameters]))
        low, high = np.tensordot(weights, self.bounds[rows], 1)
        # Far outside the designs, the blended ends would cross.
        size = np.maximum(high - low, _LEAST_SIZE * np.ptp(self.bounds, axis=1).min(axis=0))
        unit = super().grid(design)
        return Grid(low[0] + size[0] * unit.x_faces, low[1] + size[1] * unit.y_faces, unit.fluid)


def outlining(cases: Sequence[Case]) -> dict[frozenset[tuple[str, float]], Case]:
    """By a design's items, the case whose outline it has: the finest, as in the study's geometry."""
    ranked = sorted(cases, key=lambda case: (case.fidelity == "high", case.cells))
    return {frozenset(case.design.items()): case for case in ranked}


def bounds_of(mesh: Mesh) -> Floats:
    return np.array([[along.min() for along in mesh.nodes.T], [along.max() for along in mesh.nodes.T]])


def even_grid(bounds: Floats, shape: tuple[int, int]) -> Grid:
    x_faces, y_faces = (np.linspace(bounds[0, i], bounds[1, i], shape[i] + 1) for i in range(2))
    return Grid(x_faces, y_faces, np.ones(shape, bool))


def moving_axes(bounds: Floats, cases: Sequence[Case]) -> Mask:
    """(2,): where the cases' `bounds` (cases, 2, 2) differ by more than the spacing of their points.

    A table ends at its outermost points, so its bounds jitter by less than that in a domain that stays put.
    """
    spacing = np.ptp(bounds, axis=1).max(axis=0) / np.sqrt(min(case.cells for case in cases))
    return np.asarray(np.ptp(bounds, axis=0).max(axis=0) > spacing)


# Both fidelities, and every fold of a cross-validation, ask for the same meshes.
@lru_cache(maxsize=1024)
def _outline(path: Path, axes: Axes, extents: tuple[tuple[float, float], ...]) -> tuple[Floats, bytes]:
    """A mesh's bounds, and its fluid on a raster between them."""
    from flamelens.study.mesh_files import read_mesh  # deferred: predicting needs no HDF5

    mesh = read_mesh(path)
    bounds = np.where(axes, bounds_of(mesh), np.transpose(extents))
    raster = even_grid(bounds, RASTER_SHAPE)
    return bounds, Shape.of({}, mesh.stencil_on(raster.x, raster.y).inside).fluid


def _unit_faces(faces: Floats, low: float, high: float) -> Floats:
    """The other fidelity may have set the bounds, so these faces can stop short of them or overshoot."""
    return extended(grid_lines(np.clip((faces - low) / (high - low), 0, 1))[0], (0.0, 1.0))
