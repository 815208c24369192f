"""From flames as they were saved to comparable rows of numbers."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from flamelens.arrays import Floats
from flamelens.errors import FlamelensError
from flamelens.study.flame import Basis, Flame, stack_states

# A range below this is a flame solver's round-off: Cantera's absolute tolerance is 1e-9.
LEAST_RANGE = 1e-10


@dataclass(frozen=True, eq=False)
class Scaling:
    """The scalars that vary in the source, with their ranges (D,) there, and the `constants` that do not."""

    names: tuple[str, ...]
    scale: Floats
    constants: tuple[str, ...]

    @classmethod
    def of(cls, source: Sequence[Flame]) -> "Scaling":
        names, ranges = np.array(source[0].names), np.ptp(stack_states(source), axis=0)
        varies = ranges > LEAST_RANGE
        return cls(tuple(names[varies].tolist()), ranges[varies], tuple(names[~varies].tolist()))

    def rows(self, flame: Flame) -> Floats:
        """(points, D): the flame's varying scalars over their ranges in the source."""
        return columns(flame, self.names) / self.scale


def columns(flame: Flame, names: Sequence[str]) -> Floats:
    """(points, len(names)), matched by name in any case."""
    index = {name.casefold(): column for column, name in enumerate(flame.names)}
    return flame.states[:, [index[name.casefold()] for name in names]]


def keep_scalars(flames: Sequence[Flame], names: tuple[str, ...]) -> list[Flame]:
    return [replace(flame, names=names, states=columns(flame, names)) for flame in flames]


def shared_scalars(flames: Sequence[Flame]) -> tuple[tuple[str, ...], dict[str, list[str]]]:
    """The scalars that every flame has, as the first spells them; and for each other, who lacks it."""
    held = [{name.casefold() for name in flame.names} for flame in flames]
    spelling: dict[str, str] = {}
    for flame in flames:
        for name in flame.names:
            spelling.setdefault(name.casefold(), name)
    lacking = {
        name: [flame.label for flame, names in zip(flames, held, strict=True) if key not in names]
        for key, name in spelling.items()
    }
    return tuple(name for name in lacking if not lacking[name]), {n: who for n, who in lacking.items() if who}


def common_basis(flames: Sequence[Flame], unmarked: Basis | None) -> Basis | None:
    """The one basis of all the flames, `unmarked` standing in where a file does not say."""
    example = {flame.basis or unmarked: flame.label for flame in flames}
    if "mass" in example and "mole" in example:
        raise FlamelensError(
            f"{example['mass']} holds mass fractions and {example['mole']} holds mole fractions. "
            "Save all flames on one basis."
        )
    if len(example) > 1:
        known = next(basis for basis in example if basis)
        raise FlamelensError(
            f"{example[None]} does not say whether it holds mass or mole fractions, and {example[known]} "
            f"holds {known} fractions. If both do, add --fractions {known}."
        )
    return next(iter(example))
