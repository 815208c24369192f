"""A prediction, ready to write: on the model's own cells, or at the points of a user's file."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol, runtime_checkable

import numpy as np

from flamelens.arrays import Floats
from flamelens.errors import FlamelensError
from flamelens.readers.source import Source
from flamelens.study.geometry import Design, Geometry
from flamelens.study.resampling import near_fluid, values_at
from flamelens.study.solution import Grid, Solution
from flamelens.study.store import Study
from flamelens.workflows.models import DEFAULT_MODEL, open_model

Fields = Mapping[str, Floats]


class ExtrapolationWarning(UserWarning):
    """The design lies outside the range that the study covers."""


class OutsideFluidWarning(UserWarning):
    """Some of the points asked for lie in solids, and get no value."""


@runtime_checkable
class Pointwise(Protocol):
    """A model that knows its fields more finely than on the grid of its prediction."""

    def predict_at(self, design: Design, points: Floats) -> tuple[Fields, Fields]: ...


@dataclass(frozen=True)
class PointPrediction:
    """Each field has a value for each row of `source`, in its order, and NaN outside the fluid."""

    source: Source
    fields: Fields


def predict(study: Study, design: Design, *, model: str = DEFAULT_MODEL) -> Solution:
    """Each field and its `<field>_std`. Parameters left out of `design` keep their default."""
    prediction = open_model(study, model).predict(checked_design(study, design))
    return Solution(prediction.grid, with_spreads(prediction.fields, prediction.std))


def predict_at(study: Study, design: Design, file: Path, *, model: str = DEFAULT_MODEL) -> PointPrediction:
    """Like `predict`, at a table's rows, or at a mesh's cells if it has cell data and its points if not."""
    from flamelens.readers.files import read_source  # deferred: pandas is slow to import
    from flamelens.workflows.importing.options import ImportOptions

    design, geometry, opened = (
        checked_design(study, design),
        study.description.geometry,
        open_model(study, model),
    )
    options = ImportOptions().after(study.folder)
    source = read_source(file, options.coordinates)
    points = _in_plane(source, geometry, options.unit_of("x"))
    prediction = opened.predict(design)
    fluid = near_fluid(
        prediction.grid, _within_rim(study, prediction.grid, points), geometry.wall_tolerance()
    )
    if not fluid.any():
        raise FlamelensError(
            f"No point of {file} lies in the fluid, which has {geometry.extents_in_words()}. "
            "Check the file's unit."
        )
    if not fluid.all():
        message = f"{(~fluid).sum():,} of {len(fluid):,} points lie outside the fluid, and are left empty."
        warnings.warn(message, OutsideFluidWarning, stacklevel=2)
    if isinstance(opened, Pointwise):
        fields = with_spreads(*opened.predict_at(design, points))
    else:
        gridded = with_spreads(prediction.fields, prediction.std)
        fields = dict(
            zip(gridded, values_at(np.stack(list(gridded.values())), prediction.grid, points), strict=True)
        )
    return PointPrediction(source, {name: np.where(fluid, values, np.nan) for name, values in fields.items()})


def with_spreads(fields: Fields, std: Fields) -> dict[str, Floats]:
    """A field of the study's own that is named like a spread, such as T_std, keeps its name."""
    return dict(fields) | {
        f"{name}_std" + "_" * (f"{name}_std" in fields): each for name, each in std.items()
    }


def checked_design(study: Study, design: Design) -> Design:
    """Completed with defaults. Warns if it lies outside the study's ranges."""
    design = study.description.design(design)
    for parameter in study.description.outside_range(design):
        warnings.warn(
            f"Extrapolation: {parameter.name} = {design[parameter.name]:g} is outside the study's range, "
            f"{parameter.low:g} to {parameter.high:g}. Neither the estimates nor their error bars are "
            "checked there.",
            ExtrapolationWarning,
            stacklevel=3,
        )
    return design


def _within_rim(study: Study, grid: Grid, points: Floats) -> Floats:
    """A table of cell centres stops short of its walls and axis. Points in that rim count as inside."""
    case = study.cases[0]
    if not case.mesh or study.mesh(case).samples < len(study.mesh(case).nodes):
        return points
    moved = []
    for along, faces in zip(points.T, (grid.x_faces, grid.y_faces), strict=True):
        first, last = faces[1] - faces[0], faces[-1] - faces[-2]
        near = (along >= faces[0] - 2 * first) & (along <= faces[-1] + 2 * last)
        moved.append(np.where(near, along.clip(faces[0], faces[-1]), along))
    return np.column_stack(moved)


def _in_plane(source: Source, geometry: Geometry, usual_unit: str) -> Floats:
    """Points in space are turned about the axis, or moved along the plane's normal."""
    from flamelens.readers.plane import positions
    from flamelens.readers.units import convert

    points, unit = positions(source)
    if (unit := unit or usual_unit) and not geometry.x.unit:
        raise FlamelensError(
            f"{source.path} is in {unit}, and the study's files gave no unit. "
            "Import them again with --unit x=UNIT, or take the unit out of this file's header."
        )
    points, names = convert(points, unit or geometry.x.unit, geometry.x.unit), list(source.coordinates)
    along = names.index(geometry.x.name) if geometry.x.name in names else 0
    if geometry.axisymmetric:
        return np.column_stack([points[:, along], np.linalg.norm(np.delete(points, along, axis=1), axis=1)])
    return points[:, [along, names.index(geometry.y.name) if geometry.y.name in names else 1]]
