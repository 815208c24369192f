"""The bundled fuels, and Cantera mechanisms made ready for a flame."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from flamelens.errors import FlamelensError

if TYPE_CHECKING:
    import cantera as ct

ANGSTROM = 1e-10


@dataclass(frozen=True)
class Fuel:
    """`mixture` is by moles, in Cantera's notation. `marker` is an intermediate worth looking at first."""

    key: str
    label: str
    mechanism: str
    mixture: str
    marker: str


FUELS = {
    fuel.key: fuel
    for fuel in (
        Fuel(
            "ammonia",
            "60 % NH₃, 40 % H₂",
            "example_data/ammonia-CO-H2-Alzueta-2023.yaml",
            "NH3:0.6,H2:0.4",
            "H2O2",
        ),
        Fuel("methane", "Methane", "gri30.yaml", "CH4:1", "CH2O"),
        Fuel("dodecane", "n-Dodecane", "nDodecane_Reitz.yaml", "c12h26:1", "ch2o"),
    )
}


@dataclass(frozen=True)
class Mechanism:
    """A whole ideal-gas mechanism as YAML text, so that a worker needs no file.

    `estimated` names the species whose transport data the original lacked.
    """

    name: str
    yaml: str
    estimated: tuple[str, ...]

    def gas(self) -> "ct.Solution":
        import cantera as ct

        return ct.Solution(yaml=self.yaml)


def cantera_reason(error: Exception) -> str:
    """Cantera's message on one line, without its banner."""
    lines = [line.strip() for line in str(error).splitlines()]
    return " ".join(line for line in lines if line.strip("*") and "thrown by" not in line)[:300]


def load_mechanism(name: str, phase: str | None = None) -> Mechanism:
    """A mechanism file, or one that ships with Cantera, as an ideal gas with mixture-averaged transport."""
    import cantera as ct

    try:
        original = ct.Solution(name, phase or "", transport_model=None)
        species = original.species()
        lacking = [one for one in species if one.transport is None]
        _estimate_transport(lacking)
        gas = ct.Solution(
            thermo="ideal-gas",
            kinetics="gas",
            transport_model="mixture-averaged",
            species=species,
            reactions=original.reactions(),
            name="gas",
        )
    except ct.CanteraError as error:
        raise FlamelensError(
            f"Cannot load the mechanism {name}: {cantera_reason(error)} Give a Cantera YAML file, "
            "such as gri30.yaml; ck2yaml converts Chemkin files."
        ) from error
    return Mechanism(name, gas.write_yaml(header=False), tuple(one.name for one in lacking))


def _estimate_transport(species: list["ct.Species"]) -> None:
    """GRI-3.0's data where a species matches, and Wang and Frenklach's correlation with weight elsewhere."""
    import cantera as ct

    known = {one.name: one for one in ct.Species.list_from_file("gri30.yaml")} if species else {}
    for one in species:
        match = known.get(one.name.upper())
        if match is not None and match.composition == one.composition:
            one.transport = match.transport
            continue
        atoms, weight = sum(one.composition.values()), one.molecular_weight
        one.transport = ct.GasTransportData(
            geometry="atom" if atoms == 1 else "linear" if atoms == 2 else "nonlinear",
            diameter=1.234 * weight**0.33 * ANGSTROM,
            well_depth=37.15 * weight**0.58 * ct.boltzmann,
        )
