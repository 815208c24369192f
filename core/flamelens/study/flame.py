"""One premixed flame as a table of thermochemical states."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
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
    def title(self) -> str:
        if self.equivalence_ratio is not None:
            return f"φ = {self.equivalence_ratio:g}"
        file, comma, group = self.label.rpartition(", ")
        return Path(file).name + comma + group if Path(file).suffix else Path(self.label).name

    @property
    def has_front(self) -> bool:
        """Whether it runs from one temperature to another, along a rising position."""
        rising = self.position is not None and bool((np.diff(self.position) > 0).all())
        return rising and self.temperature[0] != self.temperature[-1]

    @property
    def temperature(self) -> Floats:
        return self.states[:, 0]


def stack_states(flames: Sequence[Flame]) -> Floats:
    """(all points, scalars) of flames that share their names."""
    return np.concatenate([flame.states for flame in flames])
