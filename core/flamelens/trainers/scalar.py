"""Fitting a scalar emulator. A dozen numbers cannot settle a kernel, so many kernels are weighed instead."""

import numpy as np
from scipy.special import ndtri, stdtrit
from scipy.stats import qmc

from flamelens.analysis.errors import STATED_LEVEL
from flamelens.arrays import Floats
from flamelens.models.kriging.process import Kernel
from flamelens.models.scalar import Conditioned, Hint, Kernels, ScalarEmulator
from flamelens.trainers.kriging.likelihood import fit_process

_DRAWS, _KEPT = 512, 24
_WEIGHED_CASES = 40
# No kernel is the true one, so the cases' evidence counts half. In full, 90 % intervals covered 83 %.
_TEMPER = 0.5
_USUAL_LOG_LENGTH, _LOG_LENGTH_SPREAD = 0.7, 0.8
_WIDEST_RATIO = 1e3  # values that come nearer to zero are not fitted as logarithms

Observations = tuple[Floats, Floats]
"""Distinct designs (n, d) in the unit cube, and their values (n,)."""


def fit_scalar(best: Observations, cheap: Observations | None = None) -> ScalarEmulator:
    """`cheap` is the same number at a lower fidelity. It counts only as far as `best` bears it out."""
    designs, raw = best
    values, logarithmic, offset, scale = _standardised(raw)
    pilot_designs, pilot_values = (cheap[0], _standardised(cheap[1])[0]) if cheap else (designs, values)
    pilot = fit_process(pilot_designs, pilot_values[:, None], np.ones(1))
    hint = Hint(pilot, pilot_values) if cheap else None
    hints = hint.at(designs) if hint else np.zeros(len(designs))

    kernels = _prior_draws(pilot.kernel)
    some = np.random.default_rng(0).permutation(len(designs))[:_WEIGHED_CASES]
    evidence = _TEMPER * Conditioned(kernels, designs[some], hints[some], values[some]).log_evidence()
    shares = np.cumsum(np.exp(evidence - evidence.max()))
    resampled = np.searchsorted(shares / shares[-1], (np.arange(_KEPT) + 0.5) / _KEPT)
    kept, counts = np.unique(resampled, return_counts=True)
    return ScalarEmulator(
        Conditioned(kernels.take(kept), designs, hints, values),
        counts / _KEPT,
        hint,
        logarithmic,
        offset,
        scale,
        width=float(stdtrit(len(designs) - 1, 0.5 + STATED_LEVEL / 2)),
    )


def refit_with(emulator: ScalarEmulator, point: Floats, value: float) -> ScalarEmulator:
    """With one more case, at `point` (d,)."""
    known, hint = emulator.posterior, emulator.hint
    best = np.vstack([known.designs, point]), np.append(emulator.physical(known.values), value)
    return fit_scalar(best, (hint.process.designs, hint.values) if hint else None)


def _standardised(raw: Floats) -> tuple[Floats, bool, float, float]:
    logarithmic = bool(raw.min() > raw.max() / _WIDEST_RATIO > 0)
    values = np.log(raw) if logarithmic else raw
    offset, scale = float(values.mean()), float(values.std())
    return (values - offset) / (scale or 1.0), logarithmic, offset, scale


def _prior_draws(pilot: Kernel) -> Kernels:
    """Centred halfway between a usual kernel and the pilot's."""
    dimensions = len(pilot.lengths)
    normals = ndtri(qmc.Sobol(2 * dimensions + 3, rng=0).random(_DRAWS))
    lengths, warps, rest = np.split(normals, [dimensions, 2 * dimensions], axis=1)
    return Kernels(
        lengths=np.exp((np.log(pilot.lengths) + _USUAL_LOG_LENGTH) / 2 + _LOG_LENGTH_SPREAD * lengths),
        warps=pilot.warps / 2 + warps,
        slopes=np.exp(2 * rest[:, 0] - 1),
        gains=np.exp(2 * rest[:, 1] - 1),
        nuggets=np.exp(3 * rest[:, 2] - 12) + 1e-8,
    )
