"""The injector paper's errors (its Eq. 9) and the coverage of error bars, by field and region."""

from collections.abc import Mapping
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from flamelens.arrays import Floats
from flamelens.study.description import Description
from flamelens.study.geometry import Design
from flamelens.study.resampling import raster, resample
from flamelens.study.solution import Grid, Solution
from flamelens.study.store import Study

OVERALL = "Overall"
NOMINAL_LEVELS = (0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99)
STATED_LEVEL = 0.9


@dataclass(frozen=True)
class Score:
    """One field in one region of one case, in percent. `coverage` has a value for each nominal level."""

    field: str
    region: str
    error: float
    coverage: tuple[float, ...]


def interval_width(level: float = STATED_LEVEL) -> float:
    """Half a central interval, in standard deviations."""
    return NormalDist().inv_cdf(0.5 + level / 2)


def typical_sizes(study: Study) -> dict[str, float]:
    """What divides each field's errors: its size over the LF training cases, or the HF ones without them."""
    cases = study.select("low", "train") or study.select("high", "train")
    sizes = {}
    for field in study.description.fields:
        summaries = [case.summary[field.name] for case in cases]
        size = np.mean([s.mean if field.error_scale == "mean" else s.magnitude for s in summaries])
        sizes[field.name] = abs(float(size)) or 1.0
    return sizes


class Scorer:
    """Scores any estimate of one case against that case's truth, on the raster."""

    def __init__(self, description: Description, sizes: Mapping[str, float], design: Design, truth: Solution):
        self._fields = description.fields
        self._cells = raster(description.geometry, design)
        self._fluid = np.flatnonzero(self._cells.fluid)
        self._truth = self._on_raster(truth.grid, truth.fields)
        self._scales = [
            np.abs(values) if field.error_scale == "local" else sizes[field.name]
            for field, values in zip(self._fields, self._truth, strict=True)
        ]
        x, y, fluid = self._cells.x, self._cells.y, self._cells.fluid
        regions = {region.name: region.on_lattice(design, x, y)[fluid] for region in description.regions}
        self._regions = {OVERALL: fluid[fluid]} | {n: cells for n, cells in regions.items() if cells.any()}
        self._members = np.array(list(self._regions.values()), float).T

    def score(
        self, grid: Grid, fields: Mapping[str, Floats], std: Mapping[str, Floats] | None = None
    ) -> list[Score]:
        """Regions that are empty at this design are left out."""
        misses = np.abs(self._on_raster(grid, fields) - self._truth)
        spreads = None if std is None else self._on_raster(grid, std)
        widths = np.array([interval_width(level) for level in NOMINAL_LEVELS])[:, None]
        scores, counts = [], self._members.sum(axis=0)
        for index, field in enumerate(self._fields):
            covered = [] if spreads is None else misses[index] <= widths * spreads[index]
            sums = np.vstack([misses[index] / self._scales[index], *covered]) @ self._members
            percents = (100 * sums / counts).T.tolist()
            for region, (error, *coverage) in zip(self._regions, percents, strict=True):
                scores.append(Score(field.name, region, error, tuple(coverage)))
        return scores

    def _on_raster(self, grid: Grid, fields: Mapping[str, Floats]) -> Floats:
        stacked = np.stack([fields[field.name] for field in self._fields])
        return resample(stacked, grid, self._cells).reshape(len(stacked), -1).take(self._fluid, axis=1)
