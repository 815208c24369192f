"""Sobol indices, with every parameter uniform over its range."""

import numpy as np
from scipy.stats import sobol_indices, uniform

from flamelens.analysis.design.estimates import MetricModel
from flamelens.analysis.design.space import DesignSpace
from flamelens.arrays import Floats
from flamelens.jobs.progress import Progress, silent
from flamelens.models.protocol import FieldModel
from flamelens.study.description import Description
from flamelens.study.resampling import raster_faces, resample
from flamelens.study.solution import Grid

_METRIC_SAMPLES, _FIELD_SAMPLES = 1024, 48
_COARSER = 2  # than the raster
_LEAST_PAIRS = 6
# Of the field's greatest variance. Below it, a cell's shares would only be those of round-off.
_STEADY = 1e-4


def metric_indices(model: MetricModel) -> tuple[Floats, Floats]:
    """First-order and total indices of the estimates, each (metrics, parameters)."""
    space = model.space

    def estimates(points: Floats) -> Floats:
        rows = space.from_unit(points.T)
        return np.array([model.estimate(metric.name, rows).value for metric in model.metrics])

    found = sobol_indices(func=estimates, n=_METRIC_SAMPLES, dists=[uniform()] * len(space.lows), rng=0)
    shape = len(model.metrics), len(space.lows)
    return found.first_order.reshape(shape).clip(0, 1), found.total_order.reshape(shape).clip(0, 1)


def field_shares(
    model: FieldModel, description: Description, progress: Progress = silent
) -> tuple[Grid, dict[str, Floats]]:
    """For each field, each parameter's share (parameters, nx, ny) of the total effects, at fixed places.

    Total effects follow Jansen (1999). A pair of designs counts only where both have fluid.
    """
    space, names = DesignSpace(description.parameters), [field.name for field in description.fields]
    x_faces, y_faces = (faces[::_COARSER] for faces in raster_faces(description.geometry))
    whole = Grid(x_faces, y_faces, np.ones((len(x_faces) - 1, len(y_faces) - 1), bool))

    def fields_at(row: Floats) -> Floats:
        design = space.design(row)
        prediction = model.predict(design)
        cells = Grid(x_faces, y_faces, description.geometry.fluid_at(design, whole.x, whole.y))
        return resample(np.stack([prediction.fields[name] for name in names]), prediction.grid, cells)

    doubled = DesignSpace(description.parameters * 2).spread(_FIELD_SAMPLES)
    squares = np.zeros((len(space.lows), len(names), *whole.fluid.shape))
    pairs = np.zeros_like(squares)
    for done, (base, other) in enumerate(zip(*np.hsplit(doubled, 2), strict=True), start=1):
        before = fields_at(base)
        for index, moved in enumerate(np.eye(len(base), dtype=bool)):
            change = fields_at(np.where(moved, other, base)) - before
            squares[index] += np.nan_to_num(change**2)
            pairs[index] += np.isfinite(change)
        progress(done, _FIELD_SAMPLES)

    fluid = pairs.min(axis=(0, 1)) >= _LEAST_PAIRS
    effects = squares / np.maximum(pairs, 1) * fluid
    total = effects.sum(axis=0)
    varies = total > _STEADY * total.max(axis=(1, 2), keepdims=True)
    shares = np.where(fluid, effects / np.where(varies, total, np.inf), np.nan)
    return Grid(x_faces, y_faces, fluid), dict(zip(names, shares.swapaxes(0, 1), strict=True))
