"""Error bars from leaving out whole designs."""

import numpy as np
from scipy.special import stdtrit

from flamelens.analysis.errors import STATED_LEVEL, interval_width
from flamelens.arrays import Floats
from flamelens.models.kriging.emulator import Spread
from flamelens.models.kriging.pod import Pod
from flamelens.models.kriging.process import Process

_MOST_VALUES = 200_000
# Of the field's range. Below it, errors are the solver's round-off and no cell's size is trusted.
_RESOLUTION = 1e-5


def calibrated_spread(residuals: Floats, areas: Floats, process: Process, pod: Pod) -> Spread:
    """From left-out residuals (cases, cells)."""
    residuals = residuals / process.left_out_remoteness()[:, None]
    squares = residuals**2
    floor = (_RESOLUTION * max(float(np.ptp(pod.mean)), 1e-2 * float(np.abs(pod.mean).max()))) ** 2
    # The mean and a trend along each parameter use up cases; only the rest say how large errors are.
    spare_cases = max(1, len(squares) - 1 - int(np.count_nonzero(np.ptp(process.designs, axis=0))))
    size = _inflation(squares, areas, floor, spare_cases) * np.sqrt(squares.mean(axis=0) + floor)
    energies = np.einsum("ij,ij->i", pod.modes, pod.modes)
    return Spread(size.astype(np.float32), residuals @ pod.modes.T / energies)


def _inflation(squares: Floats, areas: Floats, floor: float, spare_cases: int) -> float:
    """The factor that would have covered each case with sizes from the others alone.

    It is never below Student's, since a size from a few cases is itself uncertain.
    """
    cases = len(squares)
    student = float(stdtrit(spare_cases, 0.5 + STATED_LEVEL / 2))
    every = slice(None, None, 1 + squares.size // _MOST_VALUES)
    sampled = squares[:, every]
    others = np.maximum(sampled.sum(axis=0) - sampled, 0) / (cases - 1)
    ratios = np.sqrt(sampled / (others + floor + np.finfo(float).tiny))
    weights = np.broadcast_to(areas[every], ratios.shape)
    observed = float(np.quantile(ratios, STATED_LEVEL, weights=weights, method="inverted_cdf"))
    return max(student, observed) / interval_width()
