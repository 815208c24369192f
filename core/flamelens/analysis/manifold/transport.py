"""What a PC transport solver would need from a manifold (Eqs. 2 to 9), and how well it would get it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from flamelens.analysis.manifold.scaling import Scaling, columns
from flamelens.arrays import Floats
from flamelens.errors import FlamelensError
from flamelens.models.manifold.autoencoder import Autoencoder
from flamelens.simulation.fuels import Mechanism
from flamelens.study.flame import TEMPERATURE, Flame

if TYPE_CHECKING:
    import cantera as ct

ONE_ATMOSPHERE = 101325.0
COLDEST = 200.0  # K: the thermodynamic fits end here, and a poor reconstruction can fall below it
NOTABLY_NEGATIVE = 0.01  # of a species' range in the source


@dataclass(frozen=True, eq=False)
class PcTerms:
    """At n states: the PCs (n, K), their sources (n, K) in kg/(m^3 s), and diffusion (n, K, K) in m^2/s."""

    components: Floats
    sources: Floats
    diffusion: Floats


@dataclass(frozen=True, eq=False)
class TransportCheck:
    """PC source terms (n, K) at true and at reconstructed states, and what else reconstruction breaks.

    `source_error` is the norm of their difference over the true terms' norm, and `heating_error` is
    the same for the temperature's own source. The `negative` shares are of
    all reconstructed mass fractions, and `states_with_negative` is a share of the states.
    """

    true_sources: Floats
    rebuilt_sources: Floats
    source_error: float
    heating_error: float
    negative: float
    notably_negative: float
    states_with_negative: float
    mean_diffusion: Floats


def _relative_error(got: Floats, wanted: Floats) -> float:
    return float(np.linalg.norm(got - wanted) / max(np.linalg.norm(wanted), np.finfo(float).eps))


class PcTransport:
    """A mechanism's chemistry and diffusion, seen from a manifold. Not to be shared between threads."""

    def __init__(self, mechanism: Mechanism, scaling: Scaling, pressure: float = ONE_ATMOSPHERE) -> None:
        self._gas, self._scaling, self._pressure = mechanism.gas(), scaling, pressure
        index = {name.casefold(): k for k, name in enumerate((TEMPERATURE, *self._gas.species_names))}
        self._names = (*scaling.names, *scaling.constants)
        if unknown := [name for name in self._names if name.casefold() not in index]:
            raise FlamelensError(
                f"{mechanism.name} lacks {', '.join(unknown)}. Give the mechanism that made the flames."
            )
        self._slots = [index[name.casefold()] for name in self._names]
        self._varying = self._slots[: len(scaling.names)]

    def terms(self, model: Autoencoder, flames: Sequence[Flame]) -> PcTerms:
        """Eqs. 3, 9 and 7 at the flames' own states."""
        values, rows = self._gather(flames)
        states, weights = self._states(values), model.weights
        diffusion = np.einsum("ik,ni,il->nkl", weights, self._diffusivities(states), weights, optimize=True)
        return PcTerms(model.encode(rows), self._sources(states) @ weights, diffusion)

    def check(self, model: Autoencoder, flames: Sequence[Flame]) -> TransportCheck:
        scaling, weights = self._scaling, model.weights
        true, rows = self._gather(flames)
        true_states, rebuilt = self._states(true), model.reconstruct(rows)
        rebuilt_states = self._states(
            np.column_stack([rebuilt * scaling.scale, true[:, len(scaling.names) :]])
        )
        wanted, got = self._sources(true_states), self._sources(rebuilt_states)
        fractions = rebuilt[:, np.array(scaling.names) != TEMPERATURE]
        return TransportCheck(
            true_sources=wanted @ weights,
            rebuilt_sources=got @ weights,
            source_error=_relative_error(got @ weights, wanted @ weights),
            heating_error=_relative_error(got[:, 0], wanted[:, 0]),
            negative=float((fractions < 0).mean()),
            notably_negative=float((fractions < -NOTABLY_NEGATIVE).mean()),
            states_with_negative=float((fractions < 0).any(axis=1).mean()),
            mean_diffusion=(weights.T * self._diffusivities(true_states).mean(axis=0)) @ weights,
        )

    def _gather(self, flames: Sequence[Flame]) -> tuple[Floats, Floats]:
        """All scalars as they are, and the varying ones scaled."""
        values = np.concatenate([columns(flame, self._names) for flame in flames])
        return values, values[:, : len(self._varying)] / self._scaling.scale

    def _states(self, values: Floats) -> "ct.SolutionArray":
        """Cantera clips negative fractions and rescales the rest to sum to one, as a solver would."""
        import cantera as ct

        full = np.zeros((len(values), 1 + self._gas.n_species))
        full[:, self._slots] = values
        states = ct.SolutionArray(self._gas, len(values))
        states.TPY = full[:, 0].clip(COLDEST), self._pressure, full[:, 1:]
        return states

    def _sources(self, states: "ct.SolutionArray") -> Floats:
        """(n, D): S of Eq. 4 for the scaled scalars."""
        heating = states.heat_release_rate / states.cp_mass
        making = states.net_production_rates * self._gas.molecular_weights
        return np.column_stack([heating, making])[:, self._varying] / self._scaling.scale

    def _diffusivities(self, states: "ct.SolutionArray") -> Floats:
        """(n, D): the diagonal of the diffusion matrix, which scaling leaves as it is."""
        heat = states.thermal_conductivity / (states.density * states.cp_mass)
        return np.column_stack([heat, states.mix_diff_coeffs_mass])[:, self._varying]
