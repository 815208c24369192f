"""Mean gas properties under a presumed beta distribution of mixture fraction."""

import math
from dataclasses import dataclass, fields

import numpy as np

from flamelens.arrays import Floats
from flamelens.compiled import kernel

# Nodes crowd quadratically towards pure oxidizer and zero variance, where properties change fastest.
MIXTURE_FRACTIONS = np.linspace(0.0, 1.0, 161) ** 2
SEGREGATIONS = np.linspace(0.0, 1.0, 21) ** 2


@dataclass(frozen=True)
class Gas:
    """Properties per unit mass at the table's pressure, as arrays of one shape.

    `chemical_enthalpy` is that of formation at 298.15 K. `cooling_enthalpy` is what the adiabatic
    mixture gives up on reaching the temperature of a cooled wall.
    """

    specific_volume: Floats
    viscosity: Floats
    temperature: Floats
    oxygen: Floats
    chemical_enthalpy: Floats
    cooling_enthalpy: Floats

    def stacked(self) -> Floats:
        return np.stack([getattr(self, field.name) for field in fields(self)], axis=-1)


PROPERTIES = len(fields(Gas))


@dataclass(frozen=True)
class ChemistryTable:
    """`values` has shape (mixture fraction, segregation, heat loss, property of `Gas`).

    Segregation is the variance of Z over its largest possible value, Z (1 - Z). Heat loss runs
    evenly from 0, adiabatic, to 1, cooled to the wall's temperature.
    """

    pressure: float
    values: Floats

    @classmethod
    def presumed_beta(cls, pressure: float, laminar: Gas) -> "ChemistryTable":
        """Favre means of `laminar`, whose arrays have shape (len(MIXTURE_FRACTIONS), heat losses)."""
        return cls(pressure, np.tensordot(beta_weights(), laminar.stacked(), axes=1))

    @classmethod
    def inert(cls, *, density: float, viscosity: float) -> "ChemistryTable":
        """A fluid of constant properties. Its infinite pressure makes it incompressible."""
        properties = np.array([1 / density, viscosity, 300.0, 0.0, 0.0, 0.0])
        return cls(math.inf, np.tile(properties, (2, 2, 2, 1)))

    def look_up(self, mixture_fraction: Floats, variance: Floats, enthalpy_deficit: Floats) -> Gas:
        """At points of shape (n,). The deficit is the enthalpy lost since adiabatic mixing, in J/kg."""
        return Gas(*_interpolate(self.values, mixture_fraction, variance, enthalpy_deficit))


def beta_weights() -> Floats:
    """(mean, segregation, node): weights that average a piecewise linear function of Z exactly.

    They need only the distribution's integrals, so its infinite peaks at 0 and 1 do no harm.
    """
    from scipy.special import betainc

    z = MIXTURE_FRACTIONS
    mean = z[1:-1, None, None]
    sharpness = 1 / SEGREGATIONS[None, 1:-1, None] - 1
    a, b = mean * sharpness, (1 - mean) * sharpness
    probability = np.diff(betainc(a, b, z))
    moment = mean * np.diff(betainc(a + 1, b, z))
    upper_share = (moment - z[:-1] * probability) / np.diff(z)

    weights = np.zeros((len(z), len(SEGREGATIONS), len(z)))
    weights[1:-1, 1:-1, 1:] += upper_share
    weights[1:-1, 1:-1, :-1] += probability - upper_share
    weights[:, 0] = np.eye(len(z))
    weights[0, :, 0] = weights[-1, :, -1] = 1.0
    weights[:, -1, 0], weights[:, -1, -1] = 1 - z, z
    return weights


@kernel
def _locate(fraction: float, nodes: int) -> tuple[int, float]:
    """The interval of an even grid on [0, 1] that holds `fraction`, and how far along it lies."""
    position = (min(fraction, 1.0) if fraction > 0.0 else 0.0) * (nodes - 1)
    interval = min(int(position), nodes - 2)
    return interval, position - interval


@kernel
def _locate_squared(fraction: float, nodes: int) -> tuple[int, float]:
    """As `_locate`, on the squares of that grid."""
    bounded = min(fraction, 1.0) if fraction > 0.0 else 0.0
    interval, _ = _locate(math.sqrt(bounded), nodes)
    return interval, (bounded * (nodes - 1) ** 2 - interval**2) / (2 * interval + 1)


@kernel
def _interpolate(values: Floats, mixture_fraction: Floats, variance: Floats, deficit: Floats) -> Floats:
    means, segregations, losses, _ = values.shape
    result, blend = np.empty((PROPERTIES, len(mixture_fraction))), np.empty(PROPERTIES)
    for point in range(len(mixture_fraction)):
        z = mixture_fraction[point]
        i, s = _locate_squared(z, means)
        j, t = _locate_squared(variance[point] / max(z * (1 - z), 1e-12), segregations)
        corners = ((i, j, (1 - s) * (1 - t)), (i, j + 1, (1 - s) * t))
        corners_above = ((i + 1, j, s * (1 - t)), (i + 1, j + 1, s * t))
        cooling = 0.0
        for a, b, weight in corners + corners_above:
            cooling += weight * values[a, b, 0, -1]
        k, loss = _locate(deficit[point] / max(cooling, 1.0), losses)
        blend[:] = 0.0
        for a, b, weight in corners + corners_above:
            for n in range(PROPERTIES):
                blend[n] += weight * ((1 - loss) * values[a, b, k, n] + loss * values[a, b, k + 1, n])
        for n in range(PROPERTIES):
            result[n, point] = blend[n]
    return result
