"""Cantera's YAML and HDF5 files, each of which may hold several flames, as tables."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from flamelens.errors import FlamelensError
from flamelens.readers.limits import check_size
from flamelens.readers.table import Table, parse_numbers
from flamelens.readers.text import read_text

YAML, HDF5 = (".yaml", ".yml"), (".h5", ".hdf5", ".hdf")
_STATE = ("T", "D", "P")
_FLOW = ("grid", "velocity", "spread_rate", "spreadRate", "lambda", "Lambda", "eField", "Uo", *_STATE)
_DEEPEST, _MOST_GROUPS = 4, 100_000


def read_container(path: Path) -> dict[str, Table]:
    """By the name that each was saved under. Species are headed Y_ or X_. Inlets and outlets are left out."""
    groups = _yaml_groups(path) if path.suffix.lower() in YAML else _hdf5_groups(path)
    tables = {}
    for name, columns in groups:
        if len({len(values) for values in columns.values()}) > 1:
            raise FlamelensError(
                f"{path}, {name}: its columns differ in length. It is cut short: save it again."
            )
        cells = pd.DataFrame(dict(enumerate(columns.values())), index=range(1, len(columns["T"]) + 1))
        tables[name] = Table(path, list(columns), cells, counted=f"{name}, point")
    return tables


def _yaml_groups(path: Path) -> Iterator[tuple[str, dict[str, np.ndarray]]]:
    import yaml  # deferred, like h5py: most flames are CSV

    try:
        # This loader keeps every word as text. The others read the species NO as false.
        level = [("", yaml.load(read_text(path), getattr(yaml, "CBaseLoader", yaml.BaseLoader)))]
    except (yaml.YAMLError, RecursionError) as error:
        raise FlamelensError(f"{path} is damaged or cut short. Save it again.") from error
    for _ in range(_DEEPEST):
        level = [(name, group) for name, group in level if isinstance(group, dict)]
        # Anchors let a small file repeat its parts without end.
        if sum(len(group) for _, group in level) > _MOST_GROUPS:
            raise FlamelensError(f"{path} has over {_MOST_GROUPS:,} entries. Save fewer flames in it.")
        for name, group in level:
            if isinstance(group.get("T"), list) and len(group["T"]) > 1:
                yield name, _yaml_columns(path, group)
        level = [
            (f"{name}/{key}".lstrip("/"), child) for name, group in level for key, child in group.items()
        ]


def _yaml_columns(path: Path, group: Mapping[str, Any]) -> dict[str, np.ndarray]:
    lists = {key: v for key, v in group.items() if isinstance(v, list) and all(isinstance(x, str) for x in v)}
    names = lists.pop("components", None) or [key for key in lists if not (key.islower() and "-" in key)]
    if missing := [name for name in dict.fromkeys(["T", *names]) if name not in lists]:
        raise FlamelensError(f"{path} has no values for {missing[0]}. It is cut short: save it again.")
    prefix, species = "X_" if group.get("basis") == "mole" else "Y_", _species(names)
    return {prefix * (name in species) + name: parse_numbers(lists[name]) for name in ["T", *names]}


def _species(components: Sequence[str]) -> list[str]:
    """Cantera lists a user's extra columns first, then the state, then the species."""
    first = components.index("T") if "T" in components else 0
    return [name for name in components[first:] if name not in _FLOW]


def _hdf5_groups(path: Path) -> list[tuple[str, dict[str, np.ndarray]]]:
    import h5py

    found: dict[str, dict[str, h5py.Dataset]] = defaultdict(dict)

    def collect(name: str, item: object) -> None:
        # Visiting follows no links, and these two kinds of data set would read other files.
        if (
            isinstance(item, h5py.Dataset)
            and item.dtype.kind in "fiu"
            and not (item.external or item.is_virtual)
        ):
            found[name.rpartition("/")[0]][name.rpartition("/")[2]] = item

    try:
        with h5py.File(path, "r") as file:
            file.visititems(collect)
            flames = {name: sets for name, sets in found.items() if "T" in sets and sets["T"].size > 1}
            check_size(path, sum(each.nbytes for sets in flames.values() for each in sets.values()))
            return [(name, _hdf5_columns(path, sets)) for name, sets in flames.items()]
    except OSError as error:
        raise FlamelensError(f"{path} is damaged or cut short. Save it again.") from error


def _hdf5_columns(path: Path, sets: Mapping[str, Any]) -> dict[str, np.ndarray]:
    columns = {name: data[...].ravel() for name, data in sets.items() if name in _FLOW}
    listed = np.asarray(sets["T"].parent.attrs.get("components", []), dtype=str).tolist()
    species, basis = [name for name in _species(listed) if name not in columns], "Y" if "Y" in sets else "X"
    if basis not in sets or sets[basis].shape[1:] != (len(species),):
        raise FlamelensError(f"{path} does not name its species. Save it with Cantera 3 or later, or as CSV.")
    return columns | {
        f"{basis}_{name}": values for name, values in zip(species, sets[basis][...].T, strict=True)
    }
