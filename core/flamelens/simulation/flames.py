"""Freely propagating premixed flames in air, solved by Cantera."""

from contextlib import suppress
from dataclasses import dataclass

import cantera as ct
import numpy as np

from flamelens.arrays import Floats
from flamelens.errors import FlamelensError
from flamelens.simulation.fuels import Mechanism, cantera_reason
from flamelens.study.flame import TEMPERATURE, Flame

AIR = "O2:1, N2:3.76"
WIDTH = 0.03
REFINEMENT = {"ratio": 3.0, "slope": 0.08, "curve": 0.16, "prune": 0.02}
SLOWEST_FLAME = 0.005  # m/s: below this, the inlet holds the flame rather than the mixture


@dataclass(frozen=True)
class Mixture:
    """The unburnt gas: `fuel` by moles, in air, at `temperature` (K) and one atmosphere."""

    mechanism: Mechanism
    fuel: str
    temperature: float

    def gas(self, equivalence_ratio: float) -> ct.Solution:
        gas = self.mechanism.gas()
        try:
            gas.TP = self.temperature, ct.one_atm
            gas.set_equivalence_ratio(equivalence_ratio, self.fuel, AIR)
            burns = gas.stoich_air_fuel_ratio(self.fuel, AIR) > 0
        except ct.CanteraError as error:
            raise FlamelensError(
                f"Cannot mix the fuel {self.fuel!r} with air in {self.mechanism.name}: "
                f"{cantera_reason(error)} Write species of the mechanism by moles, as in NH3:0.6,H2:0.4."
            ) from error
        if not burns:
            raise FlamelensError(f"The fuel {self.fuel!r} holds nothing that burns. Name a fuel species.")
        return gas


@dataclass(frozen=True)
class FlameRequest:
    mixture: Mixture
    equivalence_ratio: float
    neighbour: Flame | None = None


def solve_flame(request: FlameRequest) -> Flame:
    """One flame, continued from its neighbour if that works and from nothing otherwise.

    Raises FlamelensError, with the reason, if it does not converge or does not burn.
    """
    if request.neighbour is not None:
        with suppress(FlamelensError):
            return _solve(request.mixture, request.equivalence_ratio, request.neighbour)
    return _solve(request.mixture, request.equivalence_ratio, None)


def _solve(mixture: Mixture, equivalence_ratio: float, neighbour: Flame | None) -> Flame:
    gas = mixture.gas(equivalence_ratio)
    unburnt, burnt = _end_states(gas)
    flame = ct.FreeFlame(gas, width=WIDTH)
    flame.set_refine_criteria(**REFINEMENT)
    try:
        if neighbour is not None:
            flame.set_initial_guess(data=_guess(mixture, gas, unburnt, burnt, neighbour))
        flame.solve(loglevel=0, auto=neighbour is None)
    except ct.CanteraError as error:
        raise FlamelensError(f"it did not converge: {cantera_reason(error)}") from error
    rise, speed = flame.T[-1] - unburnt[0], flame.velocity[0]
    if rise < 0.7 * (burnt[0] - unburnt[0]) or speed < SLOWEST_FLAME:
        raise FlamelensError(f"it does not burn: {flame.T[-1]:.0f} K at the outlet, {speed:.2g} m/s")
    return Flame(
        label=f"phi {equivalence_ratio:g}",
        names=(TEMPERATURE, *gas.species_names),
        states=np.column_stack([flame.T, flame.Y.T]),
        position=np.array(flame.grid),
        velocity=np.array(flame.velocity),
        equivalence_ratio=equivalence_ratio,
    )


def _end_states(gas: ct.Solution) -> tuple[Floats, Floats]:
    """(T, Y) of the gas as it is, and at adiabatic equilibrium. The gas is left as it was."""
    before, unburnt = gas.state, np.r_[gas.T, gas.Y]
    gas.equilibrate("HP")
    burnt = np.r_[gas.T, gas.Y]
    gas.state = before
    return unburnt, burnt


def _guess(
    mixture: Mixture, gas: ct.Solution, unburnt: Floats, burnt: Floats, neighbour: Flame
) -> ct.SolutionArray:
    """The neighbour's profiles, shifted along the flame by the change in the two end states."""
    assert neighbour.equivalence_ratio is not None
    assert neighbour.position is not None
    assert neighbour.velocity is not None
    old_unburnt, old_burnt = _end_states(mixture.gas(neighbour.equivalence_ratio))
    heat = neighbour.temperature
    progress = np.clip((heat - heat[0]) / (heat[-1] - heat[0]), 0.0, 1.0)[:, None]
    shift = (1 - progress) * (unburnt - old_unburnt) + progress * (burnt - old_burnt)
    states = np.maximum(neighbour.states + shift, 0.0)
    states[0] = unburnt
    volume = states[:, 0] * (states[:, 1:] @ (1 / gas.molecular_weights)) / states[:, 1:].sum(axis=1)
    velocity = neighbour.velocity[0] * volume / volume[0]
    guess = ct.SolutionArray(gas, len(states), extra={"grid": neighbour.position, "velocity": velocity})
    guess.TPY = states[:, 0], ct.one_atm, states[:, 1:]
    return guess
