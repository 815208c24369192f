"""One number as a function of the design: kriging, averaged over the kernels that the cases allow."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from flamelens.arrays import Floats
from flamelens.models.kriging.process import Process, matern

_POINTS_AT_ONCE = 256  # keeps the work in the processor's cache
_MOST_OVERREACH = 4  # in a direction along which no case differs, there would be no end to it


@dataclass(frozen=True)
class Kernels:
    """k kernels on the unit cube: Matern 5/2, plus a plane, plus a multiple of a hint.

    `lengths` and `warps` are (k, d), as in `kriging.process.Kernel`. `slopes` and `gains` (k,) are the prior
    variances of the plane and of the multiple.
    """

    lengths: Floats
    warps: Floats
    slopes: Floats
    gains: Floats
    nuggets: Floats

    def take(self, chosen: np.ndarray) -> "Kernels":
        return Kernels(*(values[chosen] for values in vars(self).values()))

    def features(self, points: Floats, hints: Floats) -> tuple[Floats, Floats]:
        """Points (m, d) in units of length (k, m, d), and the terms (k, m, d + 1) of their trend."""
        inside, warps = np.clip(points, 0, 1), self.warps[:, None]
        warped = np.expm1(warps * inside) / np.expm1(warps) + (points - inside - 0.5)
        plane = warped * np.sqrt(self.slopes)[:, None, None]
        trend = np.concatenate([plane, np.outer(np.sqrt(self.gains), hints)[..., None]], axis=2)
        return warped / self.lengths[:, None], trend


@dataclass(frozen=True)
class Conditioned:
    """Each kernel's process given `values` (n,), with its constant mean and its variance integrated out."""

    kernels: Kernels
    designs: Floats
    hints: Floats
    values: Floats

    def log_evidence(self) -> Floats:
        """(k,): the restricted likelihood, up to a constant."""
        determinant = np.log(self._ones.sum(axis=1)) - np.linalg.slogdet(self._inverse)[1]
        return -0.5 * ((len(self.values) - 1) * np.log(self._variance) + determinant)

    def at(self, points: Floats, hints: Floats) -> tuple[Floats, Floats]:
        """Means and variances, each (k, m)."""
        features = self.kernels.features(points, hints)
        covariance = _covariance(features, self._features)
        simple = covariance @ self._inverse
        missing = 1 - (covariance @ self._ones[..., None])[..., 0]
        prior = 1 + self.kernels.nuggets[:, None] + np.einsum("kmi,kmi->km", features[1], features[1])
        unexplained = prior - np.einsum("kmn,kmn->km", simple, covariance)
        variance = np.maximum(unexplained, 0) + missing**2 / self._ones.sum(axis=1)[:, None]
        return simple @ self.values + missing * self._mean[:, None], variance * self._variance[:, None]

    @cached_property
    def _features(self) -> tuple[Floats, Floats]:
        return self.kernels.features(self.designs, self.hints)

    @cached_property
    def _inverse(self) -> Floats:
        noise = self.kernels.nuggets[:, None, None] * np.eye(len(self.designs))
        return np.linalg.inv(_covariance(self._features, self._features) + noise)

    @cached_property
    def _ones(self) -> Floats:
        return self._inverse.sum(axis=2)

    @cached_property
    def _mean(self) -> Floats:
        return self._ones @ self.values / self._ones.sum(axis=1)

    @cached_property
    def _variance(self) -> Floats:
        centred = self.values - self._mean[:, None]
        misfit = np.einsum("ki,kij,kj->k", centred, self._inverse, centred)
        return np.abs(misfit) / (len(self.values) - 1) + 1e-24


@dataclass(frozen=True)
class Hint:
    """The low fidelity's number, standardised, and kriged over its own designs."""

    process: Process
    values: Floats

    def at(self, points: Floats) -> Floats:
        return self.process.weights(points) @ self.values


@dataclass(frozen=True)
class ScalarEmulator:
    """It emulates `log(y)` if `logarithmic`, and `(y - offset) / scale` of that. `width` is Student's."""

    posterior: Conditioned
    weights: Floats
    hint: Hint | None
    logarithmic: bool
    offset: float
    scale: float
    width: float

    def interval(self, points: Floats) -> Floats:
        """(3, m): the estimate and the two ends of its interval, at points (m, d) of the unit cube."""
        starts = range(0, len(points), _POINTS_AT_ONCE)
        ends = np.hstack([self._standard(points[start : start + _POINTS_AT_ONCE]) for start in starts])
        return self.physical(ends)

    def physical(self, standard: Floats) -> Floats:
        values = self.offset + self.scale * standard
        return np.exp(values) if self.logarithmic else values

    def _standard(self, points: Floats) -> Floats:
        hints = self.hint.at(points) if self.hint else np.zeros(len(points))
        means, variances = self.posterior.at(points, hints)
        mean = self.weights @ means
        spread = np.sqrt(self.weights @ (variances + (means - mean) ** 2))
        margin = self.width * spread * overreach(self.posterior.designs, points)
        return np.array([mean, mean - margin, mean + margin])


def overreach(designs: Floats, points: Floats) -> Floats:
    """(m,): how many times farther from the cases' centre a point lies than any case does that way, or 1.

    Cases say nothing of a change in behaviour beyond them, so a process alone is too sure there.
    """
    centre = designs.mean(axis=0)
    offsets = points - centre
    squares, reached = np.einsum("mi,mi->m", offsets, offsets), (offsets @ (designs - centre).T).max(axis=1)
    return np.maximum(squares / np.maximum(reached, squares / _MOST_OVERREACH + 1e-30), 1)


def _covariance(first: tuple[Floats, Floats], second: tuple[Floats, Floats]) -> Floats:
    """(k, m, n), between two sets of `Kernels.features`."""
    here, there = first[0], second[0]
    squares = (
        np.einsum("kmi,kmi->km", here, here)[..., None] + np.einsum("kni,kni->kn", there, there)[:, None]
    )
    return matern(np.sqrt(5 * np.abs(squares - 2 * here @ there.mT))) + first[1] @ second[1].mT
