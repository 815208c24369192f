"""Chemistry tables, built once and kept in the user's cache."""

import hashlib
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path

import numpy as np
from platformdirs import user_cache_path

from flamelens.files import atomic_path
from flamelens.simulation.chemistry.streams import Reactants
from flamelens.simulation.chemistry.table import ChemistryTable


@cache
def chemistry_table(
    reactants: Reactants, *, wall_temperature: float, strain_rate: float | None = None
) -> ChemistryTable:
    """Chemical equilibrium, or a counterflow flamelet at `strain_rate` (1/s)."""
    path = user_cache_path("flamelens") / f"table-{_key(reactants, wall_temperature, strain_rate)}.npy"
    with suppress(OSError, ValueError, EOFError):  # missing or damaged: build it again
        return ChemistryTable(reactants.pressure, np.load(path, allow_pickle=False))

    from flamelens.simulation.chemistry import laminar  # deferred: a cached table needs no Cantera

    if strain_rate is None:
        states = laminar.equilibrium_states(reactants, wall_temperature)
    else:
        states = laminar.flamelet_states(reactants, strain_rate, wall_temperature)
    table = ChemistryTable.presumed_beta(reactants.pressure, states)
    with suppress(OSError), atomic_path(path) as partial:  # a read-only home only costs time
        np.save(partial, table.values)
    return table


def _key(*settings: object) -> str:
    """Changes with the settings, with Cantera, and with the code that builds tables."""
    digest = hashlib.sha256(repr((settings, version("cantera"))).encode())
    for name in ("laminar.py", "table.py"):
        digest.update(Path(__file__).with_name(name).read_bytes())
    return digest.hexdigest()[:16]
