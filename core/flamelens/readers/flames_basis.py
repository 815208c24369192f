"""Telling mass fractions from mole fractions where a file's headers do not."""

import re
from collections.abc import Sequence

import numpy as np

from flamelens.arrays import Floats
from flamelens.study.flame import Basis

ATOMIC_WEIGHTS = {"AR": 39.95, "HE": 4.0026, "C": 12.011, "H": 1.008, "O": 15.999, "N": 14.007}
ELEMENT = re.compile(rf"({'|'.join(ATOMIC_WEIGHTS)})(\d*)")


def basis_from_density(
    species: Sequence[str], fractions: Floats, temperature: Floats, density: Floats
) -> Basis | None:
    """The basis on which the gas law gives one pressure all through the flame, if only one does.

    Weights come from names that are formulas. Such species must make up nearly all of the gas.
    """
    weights = np.array([_formula_weight(name) for name in species])
    known, weights = fractions[:, weights > 0], weights[weights > 0]
    total = known.sum(axis=1)
    if total.min() < 0.98 or density.min() <= 0:
        return None
    by_mass = density * temperature * (known @ (1 / weights)) / total
    by_mole = density * temperature / (known @ weights) * total
    mass_drift, mole_drift = (np.ptp(pressure) / pressure.mean() for pressure in (by_mass, by_mole))
    if min(mass_drift, mole_drift) > 0.01 or max(mass_drift, mole_drift) < 0.003:
        return None
    if mole_drift > 3 * mass_drift:
        return "mass"
    return "mole" if mass_drift > 3 * mole_drift else None


def _formula_weight(name: str) -> float:
    """In kg/kmol; zero if the name is no formula."""
    if ELEMENT.sub("", name.upper()):
        return 0.0
    return sum(ATOMIC_WEIGHTS[atom] * int(count or 1) for atom, count in ELEMENT.findall(name.upper()))
