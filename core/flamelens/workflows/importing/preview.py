"""What an upload holds, before it is imported; and the import itself."""

from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import mkdtemp

import numpy as np
import pandas as pd

from flamelens.errors import FlamelensError
from flamelens.jobs.progress import Progress
from flamelens.readers.manifest import Row, read_manifest
from flamelens.readers.text import WORKBOOKS
from flamelens.study.lattice import Lattice
from flamelens.study.solution import Solution
from flamelens.workflows.default_model import train_default
from flamelens.workflows.importing.options import ENDLESS, ImportOptions
from flamelens.workflows.importing.staging import read_plane, read_row
from flamelens.workflows.importing.study import Imported, import_study
from flamelens.workflows.importing.summary import summary_of
from flamelens.workflows.importing.topologies import Topologies
from flamelens.workflows.importing.upload import Upload

_MOST_OFFERED = 20
_TRIED_ROWS = 5
PARAMETER, COORDINATE, FIELD = "parameter", "coordinate", "field"


@dataclass(frozen=True)
class Preview:
    """`columns` has a row for each parameter, and for each column of the `sample` case's file.

    The user may change its Use, Name and Unit, and `mapped` turns those into options.
    """

    cases: pd.DataFrame
    columns: pd.DataFrame
    sample: Row


def likely_manifests(upload: Upload) -> list[Path]:
    tables = [
        path for path in upload.listing() if path.suffix.lower() in (".csv", ".tsv", ".txt", *WORKBOOKS)
    ]
    if not tables:
        raise FlamelensError(
            "The upload has no table of cases. Add cases.csv, with a row for each simulation."
        )
    tables.sort(key=lambda path: (path.stem.lower() != "cases", len(path.parts), path.stat().st_size))
    return tables[:_MOST_OFFERED]


def preview(upload: Upload, manifest: Path, coordinates: tuple[str, ...]) -> Preview:
    with upload.own_paths():
        listed = read_manifest(manifest)
        problems = list(listed.problems)
        for row in sorted(listed.rows, key=lambda row: row.fidelity != "high")[:_TRIED_ROWS]:
            try:
                source = read_row(row, ImportOptions(coordinates=coordinates), upload.files)
                break
            except FlamelensError as error:
                problems.append(f"{row.place}: {error}")
        else:
            raise FlamelensError("\n".join(problems))
    designs = pd.DataFrame([each.design for each in listed.rows])
    about = pd.DataFrame(
        [(r.file, r.fidelity, r.split) for r in listed.rows], columns=["file", "fidelity", "split"]
    )
    found = [(PARAMETER, name, unit, designs[name].to_numpy()) for name, unit in listed.units.items()]
    for kind, group in ((COORDINATE, source.coordinates), (FIELD, source.fields)):
        found += [(kind, name, column.unit, column.values) for name, column in group.items()]
    columns = pd.DataFrame(
        [
            (
                True,
                name,
                kind,
                f"{np.fmin.reduce(values):.4g} to {np.fmax.reduce(values):.4g} {unit}",
                name,
                unit,
            )
            for kind, name, unit, values in found
        ],
        columns=["Use", "Column", "Kind", "Range", "Name", "Unit"],
    )
    return Preview(about.join(designs), columns, row)


def mapped(
    options: ImportOptions, found: pd.DataFrame, edited: pd.DataFrame, regions: pd.DataFrame
) -> ImportOptions:
    """`regions` has a row for each box: its name, then its four bounds, which may be left empty."""
    ignore: list[str] = []
    rename: dict[str, str] = {}
    units: dict[str, str] = {}
    for before, after in zip(found.itertuples(), edited.fillna("").itertuples(), strict=True):
        name, unit = after.Name.strip() or before.Column, after.Unit.strip()
        if before.Unit and unit != before.Unit:
            raise FlamelensError(
                f"The header of {before.Column} says {before.Unit}. Only a missing unit can be set."
            )
        if before.Kind == COORDINATE:
            if (name, after.Use) != (before.Column, True) or (unit and units.setdefault("x", unit) != unit):
                raise FlamelensError(
                    "Coordinates keep their names, and share one unit. Pick others under Coordinates."
                )
            continue
        ignore += [name] * (not after.Use)
        rename |= {before.Column: name} if name != before.Column else {}
        units |= {name: unit} if unit and not before.Unit else {}
    ends = dict(zip(regions.columns[1:], (-ENDLESS, ENDLESS) * 2, strict=True))
    rows = regions.dropna(how="all").fillna({regions.columns[0]: ""} | ends).itertuples(index=False)
    boxes = {name.strip(): (float(a), float(b), float(c), float(d)) for name, a, b, c, d in rows}
    return replace(options, ignore=tuple(ignore), rename=rename, units=units, regions=boxes)


def sample_solution(upload: Upload, row: Row, options: ImportOptions) -> tuple[Solution, tuple[str, str]]:
    """One case as it would be imported, with the names of its axes."""
    with upload.own_paths():
        plane = read_plane(row, options, upload.files)
        mesh = Topologies().match(plane, plane.nodes).mesh
    lattice = Lattice.over(mesh)
    name, column = next(iter(plane.fields.items()))
    return Solution(lattice.grid, {name: lattice.values(mesh.on_nodes(column.values))}), plane.axes


def import_upload(upload: Upload, manifest: Path, options: ImportOptions, progress: Progress) -> Imported:
    """A new study inside the upload's folder, with its default model. Its notes start with a summary."""
    with upload.own_paths():
        folder, options = Path(mkdtemp(dir=upload.folder)), replace(options, title=manifest.stem)
        imported = import_study(manifest, folder, options, confine_to=upload.files, progress=progress)
        train_default(imported.study, progress=progress)
    return Imported(imported.study, [*summary_of(imported.study), *map(upload.shown, imported.notes)])
