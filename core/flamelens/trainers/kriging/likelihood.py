"""The hyperparameters of one field's process, at their most probable values.

Cells share a kernel, but each has its own variance and, given low-fidelity values, its own gain. Both are
integrated out, so a few cases suffice: the many cells all speak about the same few hyperparameters.
"""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize

from flamelens.arrays import Floats
from flamelens.models.kriging.process import Kernel, Process

_SAMPLED_CELLS = 400
_SAMPLED_CASES = 160
# Neighbouring cells repeat each other. This many independent ones is what a field is taken to be worth.
_INDEPENDENT_CELLS = 3
# Normal priors as (mean, deviation), for log length, warp, log nugget, common gain and log gain freedom.
_LENGTH, _WARP, _NUGGET, _GAIN, _FREEDOM = (0.7, 1.0), (0.0, 1.0), (-14.0, 3.0), (0.0, 0.5), (-4.0, 2.0)
_REACH = 4.0  # prior deviations
_TINY = 1e-30


@dataclass(frozen=True)
class GainPrior:
    """A cell's gain is normal about `common`, with `freedom` times its discrepancy's variance."""

    common: float
    freedom: Floats

    def posterior(self, low_by_low: Floats, low_by_high: Floats) -> Floats:
        """The gain, given each cell's products of low and high values under the process's precision."""
        return (self.common + self.freedom * low_by_high) / (1 + self.freedom * low_by_low)


def fit_process(designs: Floats, values: Floats, areas: Floats) -> Process:
    """For values (cases, cells) at designs (cases, d) in the unit cube."""
    return fit_discrepancy(designs, values, areas, np.zeros((len(designs), 1)), np.zeros(1))[0]


def fit_discrepancy(
    designs: Floats, values: Floats, areas: Floats, low: Floats, low_variance: Floats
) -> tuple[Process, GainPrior]:
    """For `values = gain * low + discrepancy`. `low_variance` (cells,) is over all low-fidelity designs."""
    dimensions = designs.shape[1]
    with_gain = bool(low_variance.any())
    priors = [_LENGTH] * dimensions + [_WARP] * dimensions + [_NUGGET] + [_GAIN, _FREEDOM] * with_gain
    centres, widths = np.array(priors).T
    unit_freedom = 1 / (low_variance + 1e-3 * low_variance.mean()) if with_gain else low_variance

    def unpack(standard: Floats) -> tuple[Kernel, float, float]:
        lengths, warps, (nugget, *gain) = np.split(centres + widths * standard, [dimensions, 2 * dimensions])
        kernel = Kernel(np.exp(lengths), warps, float(np.exp(nugget)) + 1e-9)
        return (kernel, float(gain[0]), float(np.exp(gain[1]))) if gain else (kernel, 0.0, 0.0)

    cases, cells = _subsample(values, areas)
    high = _centred(values[np.ix_(cases, cells)])
    cheap = _centred(low[np.ix_(cases, cells)]) if with_gain else None

    def surprise(standard: Floats) -> float:
        kernel, common, freedom = unpack(standard)
        process = Process(designs[cases], kernel)
        if cheap is None:
            misfit, complexity = _products(process.precision(), high, high), 0.0
        else:
            misfit, complexity = _gain_terms(
                process, high - common * cheap, cheap, freedom * unit_freedom[cells]
            )
        per_cell = (len(cases) - 1) * np.log(np.abs(misfit) + _TINY) + complexity
        return 0.5 * float(
            _INDEPENDENT_CELLS * (per_cell.mean() + process.log_determinant()) + standard @ standard
        )

    best: Floats = np.zeros(len(priors))
    if cells.size:
        options = {"maxiter": 30, "ftol": 1e-5, "eps": 1e-4}
        best = minimize(
            surprise, best, method="L-BFGS-B", bounds=[(-_REACH, _REACH)] * len(best), options=options
        ).x
    kernel, common, freedom = unpack(best)
    return Process(designs, kernel), GainPrior(common, freedom * unit_freedom)


def _gain_terms(process: Process, rest: Floats, low: Floats, freedom: Floats) -> tuple[Floats, Floats]:
    """Each cell's misfit and log determinant once its gain is integrated out, by Sherman and Morrison."""
    precision = process.precision()
    stiffness = 1 + freedom * _products(precision, low, low)
    explained = freedom * _products(precision, low, rest) ** 2 / stiffness
    return _products(precision, rest, rest) - explained, np.log(stiffness)


def _products(precision: Floats, first: Floats, second: Floats) -> Floats:
    return np.einsum("ij,ij->j", precision @ first, second)


def _centred(values: Floats) -> Floats:
    return values - values.mean(axis=0, dtype=float)


def _subsample(values: Floats, areas: Floats) -> tuple[np.ndarray, np.ndarray]:
    """Cases at random, and cells evenly by their share of the field's variation."""
    cases = np.random.default_rng(0).permutation(len(values))[:_SAMPLED_CASES]
    shares = np.cumsum(np.ptp(values[cases], axis=0) * areas)
    if not shares[-1]:
        return cases, np.array([], int)
    return cases, np.searchsorted(shares / shares[-1], (np.arange(_SAMPLED_CELLS) + 0.5) / _SAMPLED_CELLS)
