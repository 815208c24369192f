"""Fitting one field's emulators from aligned snapshots."""

from dataclasses import dataclass

import numpy as np

from flamelens.arrays import Floats
from flamelens.models.kriging.emulator import Emulator, Fusion, Lift
from flamelens.models.kriging.pod import Pod
from flamelens.models.kriging.process import Process
from flamelens.trainers.kriging.calibration import calibrated_spread
from flamelens.trainers.kriging.likelihood import fit_discrepancy, fit_process

_SHARES = np.linspace(0, 1, 21)


@dataclass(frozen=True)
class Snapshots:
    """Values (cases, cells) at distinct designs (cases, d) in the unit cube. `areas` weigh the cells."""

    designs: Floats
    values: Floats
    areas: Floats


def fit_emulator(data: Snapshots) -> Emulator:
    pod = Pod.of(data.values)
    process = fit_process(data.designs, data.values, data.areas)
    return Emulator(process, pod, calibrated_spread(process.left_out(data.values), data.areas, process, pod))


def fit_fusion(data: Snapshots, high: Emulator, low: Emulator, lift: Lift) -> Fusion:
    """`high` is the emulator of `data`. The two fidelities need not share any design."""
    low_amplitudes = low.amplitudes(data.designs)
    cheap = lift(low.pod.deviation(low_amplitudes))
    low_variance = lift(np.einsum("ij,ij->j", low.pod.modes, low.pod.modes) / len(low.pod.amplitudes))
    process, freedom = fit_discrepancy(data.designs, data.values, data.areas, cheap, low_variance)

    gain, fused = _left_out_with_gain(process, freedom, data.values, cheap)
    own = high.process.left_out(data.values)
    share = _share(fused, own, data.areas)
    spread = calibrated_spread(share * fused + (1 - share) * own, data.areas, high.process, high.pod)
    return Fusion(process, gain.astype(np.float32), share, low_amplitudes, spread)


def _left_out_with_gain(
    process: Process, freedom: Floats, high: Floats, low: Floats
) -> tuple[Floats, Floats]:
    """The gain from all cases; then left-out residuals, with the gain refitted without each case."""
    high_residuals = process.left_out(high)
    low_residuals = process.left_out(low)
    weighted = low_residuals * np.diagonal(process.precision())[:, None]
    low_by_low = np.einsum("ij,ij->j", weighted, low - low.mean(axis=0))
    low_by_high = np.einsum("ij,ij->j", weighted, high - high.mean(axis=0))

    def gain(low_by_low: Floats, low_by_high: Floats) -> Floats:
        return freedom * low_by_high / (1 + freedom * low_by_low)

    without = gain(low_by_low - weighted * low_residuals, low_by_high - weighted * high_residuals)
    return gain(low_by_low, low_by_high), high_residuals - without * low_residuals


def _share(fused: Floats, own: Floats, areas: Floats) -> float:
    """The posterior mean of the fused estimate's weight. It stays near a half unless the cases agree.

    Taking the best-scoring weight would follow the luck of a few cases, and at times lose to ignoring the
    low fidelity. An average of two estimates whose errors differ rarely does.
    """
    errors = np.array([np.abs(share * fused + (1 - share) * own) @ areas for share in _SHARES])
    evidence = -np.log(errors + np.finfo(float).tiny).sum(axis=1)
    return float(np.average(_SHARES, weights=np.exp(evidence - evidence.max())))
