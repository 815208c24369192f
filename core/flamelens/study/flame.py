"""One premixed flame as a table of thermochemical states."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from flamelens.arrays import Floats

Basis = Literal["mass", "mole"]
TEMPERATURE = "T"


@dataclass(frozen=True, eq=False)
class Flame:
    """`states` is (points, len(names)): temperature in K first, then species fractions on one `basis`.

    `position` (m) and `velocity` (m/s) are (points,), and never part of the state. `basis` is None
    where a file does not say.
    """

    label: str
    names: tuple[str, ...]
    states: Floats
    basis: Basis | None = "mass"
    position: Floats | None = None
    velocity: Floats | None = None
    equivalence_ratio: float | None = None

    @property
    def temperature(self) -> Floats:
        return self.states[:, 0]


def stack_states(flames: Sequence[Flame]) -> Floats:
    """(all points, scalars) of flames that share their names."""
    return np.concatenate([flame.states for flame in flames])
