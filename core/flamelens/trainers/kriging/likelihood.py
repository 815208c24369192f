"""The hyperparameters of one field's process, at their most probable values.

Cells share a kernel, but each has its own variance and, given low-fidelity values, its own gain. Both are
integrated out, so a few cases suffice: the many cells all speak about the same few hyperparameters.
"""

from collections.abc import Callable

import numpy as np
from scipy.optimize import minimize

from flamelens.arrays import Floats, Ints
from flamelens.models.kriging.process import Kernel, Process

_SAMPLED_CELLS = 400
_SAMPLED_CASES = 160
# Neighbouring cells repeat each other. This many independent ones is what a field is taken to be worth.
_INDEPENDENT_CELLS = 3
# Normal priors as (mean, deviation), for log length, warp, log nugget and the log of the gains' freedom.
_LENGTH, _WARP, _NUGGET, _FREEDOM = (0.7, 1.0), (0.0, 1.0), (-14.0, 3.0), (-3.0, 2.0)
_REACH = 4.0  # prior deviations
_TINY = 1e-30


def fit_process(designs: Floats, values: Floats, areas: Floats) -> Process:
    """For values (cases, cells) at designs (cases, d) in the unit cube."""
    cases, cells = _subsample(values, areas)
    high = _centred(values[np.ix_(cases, cells)])

    def surprise(process: Process, _: Floats) -> Floats:
        return _surprise(_products(process.precision(), high, high), len(cases))

    return _most_probable(designs, cases, surprise, [])[0]


def fit_discrepancy(
    designs: Floats, values: Floats, areas: Floats, low: Floats, low_variance: Floats
) -> tuple[Process, Floats]:
    """For `values = gain * low + discrepancy`. `low_variance` (cells,) is over all low-fidelity designs.

    Also gives each cell's freedom: the prior variance of its gain, over that of its discrepancy. Gains are
    zero a priori, so the low fidelity counts only where the cases bear it out.
    """
    cases, cells = _subsample(values, areas)
    high, cheap = (_centred(each[np.ix_(cases, cells)]) for each in (values, low))
    unit = 1 / (low_variance + 1e-3 * low_variance.mean() + _TINY)

    def surprise(process: Process, extra: Floats) -> Floats:
        # The gain is integrated out by the Sherman-Morrison formula.
        precision, freedom = process.precision(), np.exp(extra[0]) * unit[cells]
        stiffness = 1 + freedom * _products(precision, cheap, cheap)
        explained = freedom * _products(precision, cheap, high) ** 2 / stiffness
        return _surprise(_products(precision, high, high) - explained, len(cases)) + np.log(stiffness)

    process, (log_freedom,) = _most_probable(designs, cases, surprise, [_FREEDOM])
    return process, np.exp(log_freedom) * unit


def _most_probable(
    designs: Floats,
    cases: Ints,
    surprise: Callable[[Process, Floats], Floats],
    extra_priors: list[tuple[float, float]],
) -> tuple[Process, Floats]:
    """`surprise` is twice each sampled cell's negative log likelihood, less the kernel's determinant."""
    dimensions = designs.shape[1]
    centres, widths = np.array([_LENGTH] * dimensions + [_WARP] * dimensions + [_NUGGET] + extra_priors).T

    def unpack(standard: Floats) -> tuple[Kernel, Floats]:
        lengths, warps, rest = np.split(centres + widths * standard, [dimensions, 2 * dimensions])
        return Kernel(np.exp(lengths), warps, float(np.exp(rest[0])) + 1e-9), rest[1:]

    def objective(standard: Floats) -> float:
        kernel, extra = unpack(standard)
        process = Process(designs[cases], kernel)
        cells = surprise(process, extra)
        # A constant field has no varying cell, and leaves the priors as they are.
        evidence = cells.mean() + process.log_determinant() if cells.size else 0.0
        return 0.5 * float(_INDEPENDENT_CELLS * evidence + standard @ standard)

    bounds = [(-_REACH, _REACH)] * len(centres)
    options = {"maxiter": 30, "ftol": 1e-4, "eps": 1e-4}
    best = minimize(objective, np.zeros(len(centres)), method="L-BFGS-B", bounds=bounds, options=options)
    kernel, extra = unpack(best.x)
    return Process(designs, kernel), extra


def _surprise(misfit: Floats, cases: int) -> Floats:
    return (cases - 1) * np.log(np.abs(misfit) + _TINY)


def _products(precision: Floats, first: Floats, second: Floats) -> Floats:
    return np.einsum("ij,ij->j", precision @ first, second)


def _centred(values: Floats) -> Floats:
    return values - values.mean(axis=0, dtype=float)


def _subsample(values: Floats, areas: Floats) -> tuple[Ints, Ints]:
    """Cases at random, and cells evenly by their share of the field's variation."""
    cases = np.random.default_rng(0).permutation(len(values))[:_SAMPLED_CASES]
    shares = np.cumsum(np.ptp(values[cases], axis=0) * areas)
    if not shares[-1]:
        return cases, np.array([], int)
    return cases, np.searchsorted(shares / shares[-1], (np.arange(_SAMPLED_CELLS) + 0.5) / _SAMPLED_CELLS)
