"""The two streams that a chemistry table mixes."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Stream:
    """`composition` is by moles, as Cantera reads it: "O2:1, N2:3.76"."""

    composition: str
    temperature: float


@dataclass(frozen=True)
class Reactants:
    oxidizer: Stream
    fuel: Stream
    pressure: float
    mechanism: str = "gri30.yaml"
