"""Commands for a user's own files."""

from pathlib import Path
from typing import Annotated, Any

import typer

from flamelens.cli.terminal import AsJson, note, print_json, progress_bar
from flamelens.errors import FlamelensError
from flamelens.workflows.importing.options import ENDLESS, Box, ImportOptions, listed_names

commands = typer.Typer()

Coordinates = Annotated[
    str, typer.Option(metavar="A,B", help="A table's columns of position, if not named x, y, z or r.")
]


def _repeatable(name: str, metavar: str, meaning: str) -> Any:
    return typer.Option(name, metavar=metavar, help=f"{meaning} Repeatable.")


@commands.command("import")
def import_cases(
    manifest: Annotated[
        Path, typer.Argument(metavar="CASES", help="A .csv or .xlsx with a row a simulation.")
    ],
    output: Annotated[Path, typer.Option("--output", "-o", help="The study to make, or to add to.")],
    geometry: Annotated[str, typer.Option(help="auto, planar, axisymmetric or injector.")] = "auto",
    cut: Annotated[
        str, typer.Option("--slice", metavar="AXIS[=AT]", help="The plane to take from 3D files, as in z=0.")
    ] = "",
    coordinates: Coordinates = "",
    fields: Annotated[
        list[str] | None, _repeatable("--field", "NAME", "A field to take. Default: all.")
    ] = None,
    ignore: Annotated[list[str] | None, _repeatable("--ignore", "NAME", "A column to leave out.")] = None,
    rename: Annotated[
        list[str] | None, _repeatable("--rename", "OLD=NEW", "Another name for a column.")
    ] = None,
    units: Annotated[
        list[str] | None,
        _repeatable("--unit", "NAME=UNIT", "For headers without one; x means all coordinates."),
    ] = None,
    regions: Annotated[
        list[str] | None, _repeatable("--region", "NAME=X0,X1[,Y0,Y1]", "A box in which to report errors.")
    ] = None,
    walls: Annotated[
        list[str] | None, _repeatable("--wall", "WALL=SIZE", "An injector's wall, in mm or as a parameter.")
    ] = None,
    title: Annotated[str, typer.Option(help="Default: the folder's name.")] = "",
    replace: Annotated[
        bool, typer.Option("--replace", help="Drop the study's earlier cases and options.")
    ] = False,
    train: Annotated[bool, typer.Option(help="Fit the default model afterwards.")] = True,
) -> None:
    """Build a study from your CFD files, or add cases to one, and fit the default model."""
    from flamelens.workflows.default_model import train_default
    from flamelens.workflows.importing.study import import_study
    from flamelens.workflows.importing.summary import summary_of

    options = ImportOptions(
        title=title,
        geometry=geometry,
        slice=cut,
        coordinates=listed_names(coordinates),
        fields=tuple(fields or ()),
        ignore=tuple(ignore or ()),
        rename=_pairs("--rename", rename),
        units=_pairs("--unit", units),
        regions={name: _box(name, text) for name, text in _pairs("--region", regions).items()},
        walls=_pairs("--wall", walls),
    )
    with progress_bar("Importing") as progress:
        imported = import_study(manifest, output, options, replace_cases=replace, progress=progress)
    for line in (*summary_of(imported.study), *imported.notes):
        note(line)
    if train:
        with progress_bar("Training") as progress:
            train_default(imported.study, progress=progress)
    note(f"Wrote {output}. Next: `flamelens {'serve' if train else 'train'} {output}`.")


@commands.command()
def inspect(
    file: Annotated[
        Path, typer.Argument(metavar="FILE", help="A table, a mesh, a flame or an OpenFOAM case.")
    ],
    coordinates: Coordinates = "",
    as_json: AsJson = False,
) -> None:
    """Show how a file is read: its points, and each column's unit and range."""
    from flamelens.workflows.inspect import inspect_file

    found = inspect_file(file, listed_names(coordinates))
    if as_json:
        print_json(found)
        return
    width = max(map(len, [*found.columns, "column"]))
    print(f"{found.points} points\n{'column':{width}} {'min':>13} {'max':>13}  unit")
    for name, column in found.columns.items():
        print(f"{name:{width}} {column.min:13.6g} {column.max:13.6g}  {column.unit}".rstrip())


def _pairs(option: str, given: list[str] | None) -> dict[str, str]:
    pairs = {}
    for text in given or []:
        name, _, value = (part.strip() for part in text.partition("="))
        if not (name and value) or name in pairs:
            raise FlamelensError(f"{option} {text}: write NAME=VALUE, and each name once.")
        pairs[name] = value
    return pairs


def _box(name: str, text: str) -> Box:
    try:
        left, right, *across = map(float, text.split(","))
        bottom, top = across or (-ENDLESS, ENDLESS)
    except ValueError:
        raise FlamelensError(f"--region {name}={text}: write two or four numbers, X0,X1,Y0,Y1.") from None
    return left, right, bottom, top
