"""One metric over two parameters, the others held."""

from dataclasses import dataclass

import numpy as np

from flamelens.analysis.design.estimates import Estimates, MetricModel
from flamelens.arrays import Floats
from flamelens.study.geometry import Design

# Untrusted: the 90 % interval is wider than this share of the metric's span over all designs.
UNTRUSTED_WIDTH = 0.1
_STEPS = 51
_SPAN_DESIGNS = 256


@dataclass(frozen=True)
class Landscape:
    """`across` and `up` index parameters. `rows` are designs (up, across, d); the rest are (up, across).

    A design is untrusted where `doubt` is above 1.
    """

    metric: str
    across: int
    up: int
    rows: Floats
    estimates: Estimates
    doubt: Floats


def landscape(model: MetricModel, metric: str, design: Design, across: int, up: int) -> Landscape:
    """If `across` and `up` are the same parameter, there is one row."""
    space = model.space
    steps = space.from_unit(np.linspace(0, 1, _STEPS)[:, None])
    rows = np.tile(space.rows([design]), (1 if across == up else _STEPS, _STEPS, 1))
    rows[..., up] = steps[: len(rows), up, None]
    rows[..., across] = steps[:, across]
    flat = model.estimate(metric, rows.reshape(-1, len(space.lows)))
    estimates = Estimates(*(each.reshape(rows.shape[:2]) for each in vars(flat).values()))
    span = np.ptp(model.estimate(metric, space.spread(_SPAN_DESIGNS)).value)
    doubt = (estimates.upper - estimates.lower) / (UNTRUSTED_WIDTH * span or np.inf)
    return Landscape(metric, across, up, rows, estimates, doubt)
