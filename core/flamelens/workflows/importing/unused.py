"""Options that name nothing, or nothing that they can change."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

from flamelens.readers.files import read_table
from flamelens.readers.manifest import Manifest
from flamelens.readers.names import is_bookkeeping
from flamelens.readers.units import split_header
from flamelens.workflows.importing.options import ImportOptions, aliases

_MOST_OFFERED = 20
_COORDINATES = ("x", "y", "z", "r")


@dataclass(frozen=True)
class Names:
    """`columns` are as the table and the files spell them. `taken` are the study's parameters and fields."""

    columns: Collection[str]
    taken: Collection[str]
    first_axes: Collection[str]


def table_columns(listed: Manifest, options: ImportOptions) -> list[str]:
    """Every name in the header of the table of cases, those left out included."""

    def names(headers: list[str]) -> list[str]:
        return [name for header in headers if (name := split_header(header)[0])]

    def is_header(headers: list[str]) -> bool:
        return len(names(headers)) > 1 and set(listed.units) <= set(map(options.name_of, names(headers)))

    return names(list(read_table(listed.path, is_header, otherwise="has no header.", as_text=True).headers))


def idle_names(given: ImportOptions, options: ImportOptions, names: Names) -> Iterator[str]:
    """Notes only: the study remembers these options, and files that come later may have such columns."""
    renamed = [*map(options.name_of, names.columns), *names.taken]
    known = {alias for name in renamed for alias in aliases(name)}
    for name in given.ignore:
        if name.casefold() not in known and not is_bookkeeping(name):
            yield f"--ignore {name} left nothing out: {_cause(name, options, renamed)}"
    for old, new in given.rename.items():
        if old.casefold() not in _folded(names.columns):
            yield f"--rename {old}={new} renamed nothing: {_cause(old, ImportOptions(), names.columns)}"


def idle_units(
    given: ImportOptions, remembered: ImportOptions, options: ImportOptions, names: Names
) -> tuple[list[str], list[str]]:
    """Problems, then notes. Only a name that is nowhere, and that no earlier import accepted, is refused."""
    renamed = [*map(options.name_of, names.columns), *names.taken]
    coordinates = _folded([*_COORDINATES, *options.coordinates])
    somewhere = {alias for name in (*renamed, *names.columns) for alias in aliases(name)} | coordinates
    length = options.unit_of("x") or next(filter(None, map(options.unit_of, names.first_axes)), "")
    problems, notes = [], []
    for name, unit in given.units.items():
        folded = name.casefold()
        if folded in _folded(names.taken) | options.ignored or (folded in coordinates and unit == length):
            continue
        if folded in _folded(renamed):
            cause = "it is no field or parameter of the study. A cost takes its unit from its header."
        else:
            cause = _cause(name, options, names.taken)
        if folded in somewhere or remembered.unit_of(name):
            notes.append(f"--unit {name}={unit} set no unit: {cause}")
        else:
            problems.append(f"--unit {name}={unit} would set no unit: {cause} The coordinates are x.")
    return problems, notes


def _cause(name: str, options: ImportOptions, known: Collection[str]) -> str:
    if name.casefold() in _folded([*_COORDINATES, *options.coordinates]):
        return "coordinates are chosen with --coordinates, and --unit x=UNIT serves for all of them."
    if (new := options.name_of(name)).casefold() != name.casefold():
        return f"it is renamed, so write {new}."
    distinct = list(dict.fromkeys(known))
    if components := [each for each in distinct if name.casefold() in aliases(each) - {each.casefold()}]:
        return f"name each of its components, {', '.join(components)}."
    offered = ", ".join(distinct[:_MOST_OFFERED]) + ", ..." * (len(distinct) > _MOST_OFFERED)
    return f"neither the table nor its files have a field or parameter {name}. There are: {offered}."


def _folded(names: Collection[str]) -> set[str]:
    return {name.casefold() for name in names}
