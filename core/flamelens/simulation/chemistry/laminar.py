"""Laminar states against mixture fraction and heat loss, from Cantera."""

import warnings

import cantera as ct
import numpy as np

from flamelens.arrays import Floats
from flamelens.errors import FlamelensError
from flamelens.simulation.chemistry.streams import Reactants, Stream
from flamelens.simulation.chemistry.table import MIXTURE_FRACTIONS, Gas

HEAT_LOSSES = np.linspace(0.0, 1.0, 17)
STANDARD_TEMPERATURE = 298.15


def equilibrium_states(reactants: Reactants, wall_temperature: float) -> Gas:
    """Chemical equilibrium at every mixture fraction and heat loss."""
    gas = ct.Solution(reactants.mechanism)
    _, unburnt = _mixing_line(gas, reactants)
    with warnings.catch_warnings():
        # The range that Cantera warns of is set by trace species; the major ones hold from 200 to 3500 K.
        warnings.filterwarnings("ignore", ".*outside valid range")
        return _cool(gas, reactants, unburnt, wall_temperature, equilibrate=True)


def flamelet_states(reactants: Reactants, strain_rate: float, wall_temperature: float) -> Gas:
    """One counterflow flame at unity Lewis number. Heat loss cools it at frozen composition.

    `strain_rate` is the sum of the two inlet speeds over the gap between them, in 1/s.
    """
    gas = ct.Solution(reactants.mechanism)
    # The gap follows the flame's thickness: 20 mm at one atmosphere and 100/s.
    gap = 0.2 * np.sqrt(ct.one_atm / (reactants.pressure * strain_rate))
    flame = ct.CounterflowDiffusionFlame(gas, width=gap)
    flame.P = reactants.pressure
    flame.transport_model = "unity-Lewis-number"
    for inlet, stream in ((flame.fuel_inlet, reactants.fuel), (flame.oxidizer_inlet, reactants.oxidizer)):
        _fill(gas, stream, reactants.pressure)
        inlet.T, inlet.X, inlet.mdot = gas.T, gas.X, gas.density * strain_rate * gap / 2
    flame.set_refine_criteria(ratio=3, slope=0.1, curve=0.2, prune=0.02)
    flame.solve(loglevel=0, auto=True)
    if flame.extinct():
        raise FlamelensError(f"No flame burns at a strain rate of {strain_rate:g}/s. Choose a lower one.")

    z = np.maximum.accumulate(flame.mixture_fraction("Bilger")[::-1])
    compositions = np.stack([np.interp(MIXTURE_FRACTIONS, z, y[::-1]) for y in flame.Y], axis=-1)
    return _cool(gas, reactants, compositions, wall_temperature, equilibrate=False)


def _cool(
    gas: ct.Solution,
    reactants: Reactants,
    compositions: Floats,
    wall_temperature: float,
    *,
    equilibrate: bool,
) -> Gas:
    """Each mixture of `compositions` (Z, species), from its adiabatic enthalpy to the wall's temperature."""
    enthalpies, _ = _mixing_line(gas, reactants)
    formation = [species.thermo.h(STANDARD_TEMPERATURE) for species in gas.species()] / gas.molecular_weights
    oxygen = gas.species_index("O2")
    states = np.empty((6, len(MIXTURE_FRACTIONS), len(HEAT_LOSSES)))
    for i, (adiabatic, composition) in enumerate(zip(enthalpies, compositions, strict=True)):
        gas.TPY = wall_temperature, reactants.pressure, composition
        if equilibrate:
            gas.equilibrate("TP")
        cooling = max(adiabatic - gas.enthalpy_mass, 0.0)
        # From cold to hot, so that each state starts from its neighbour.
        for j in reversed(range(len(HEAT_LOSSES))):
            gas.HP = adiabatic - HEAT_LOSSES[j] * cooling, reactants.pressure
            if equilibrate:
                gas.equilibrate("HP")
            states[:, i, j] = gas.volume_mass, gas.viscosity, gas.T, gas.Y[oxygen], gas.Y @ formation, cooling
    return Gas(*states)


def _fill(gas: ct.Solution, stream: Stream, pressure: float) -> None:
    gas.TPX = stream.temperature, pressure, stream.composition


def _mixing_line(gas: ct.Solution, reactants: Reactants) -> tuple[Floats, Floats]:
    """Enthalpy (Z,) and unburnt mass fractions (Z, species) of the adiabatic mixture."""
    ends = []
    for stream in (reactants.oxidizer, reactants.fuel):
        _fill(gas, stream, reactants.pressure)
        ends.append(np.append(gas.enthalpy_mass, gas.Y))
    line = np.outer(1 - MIXTURE_FRACTIONS, ends[0]) + np.outer(MIXTURE_FRACTIONS, ends[1])
    return line[:, 0], line[:, 1:]
