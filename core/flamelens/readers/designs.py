"""A table with a row for each design, and a column for each of some known parameters."""

from collections.abc import Sequence
from pathlib import Path

from flamelens.errors import FlamelensError
from flamelens.readers.files import read_table
from flamelens.readers.units import convert, split_header, without_round_off
from flamelens.study.description import Parameter


def read_design_table(path: Path, parameters: Sequence[Parameter]) -> dict[str, dict[str, float]]:
    """The designs in the parameters' units, by their place in the file. Names match in any case."""
    wanted = {parameter.name.casefold(): parameter for parameter in parameters}
    table = read_table(
        path,
        lambda headers: wanted.keys() <= set(map(_name, headers)),
        otherwise=f"needs the header {','.join(p.name for p in parameters)}, then one row a design.",
        as_text=True,  # pandas would move the last digit, and a known design is recognised by equality
    )
    columns: dict[str, list[float]] = {}
    for index, header in enumerate(table.headers):
        parameter = wanted.get(_name(header))
        if parameter is None:
            if header and any(table.texts(index)) and not table.is_prose(index):
                raise FlamelensError(f"{path}: {header} is no design parameter. Delete that column.")
            continue
        if parameter.name in columns:
            raise FlamelensError(f"{path} has two columns for {parameter.name}. Keep one.")
        values = table.numbers(index)
        try:
            converted = convert(values, split_header(header)[1] or parameter.unit, parameter.unit)
        except FlamelensError as error:
            raise FlamelensError(f"{path}, {header}: {error}. Mend its header.") from error
        columns[parameter.name] = values.tolist() if converted is values else without_round_off(converted)
    return {table.place(row): {name: columns[name][row] for name in columns} for row in range(len(table))}


def _name(header: str) -> str:
    return split_header(header)[0].casefold()
