"""Reading each case once, into a folder beside the study. Nothing stays in memory but a record of it."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path, PureWindowsPath

import numpy as np

from flamelens.arrays import Floats
from flamelens.errors import FlamelensError
from flamelens.models.alignment.scaled import bounds_of
from flamelens.readers.archive import check_confined
from flamelens.readers.files import read_source
from flamelens.readers.limits import MOST_FIELDS
from flamelens.readers.manifest import Row
from flamelens.readers.plane import Cut, Plane, flatten
from flamelens.readers.source import Source
from flamelens.study.cases import Case
from flamelens.study.mesh import Mesh
from flamelens.study.mesh_files import read_mesh, write_mesh, write_values
from flamelens.study.store import Study, case_path, mesh_path
from flamelens.workflows.importing.options import ImportOptions, aliases
from flamelens.workflows.importing.topologies import Topologies
from flamelens.workflows.importing.vocabulary import LENGTH, Vocabulary

_LARGEST_VALUE = 1e30  # single precision must hold it, and sums of it


@dataclass(frozen=True)
class Staged:
    """A case whose files lie in `folder`. `bounds` are (2, 2): the least and greatest x and y."""

    case: Case
    folder: Path
    place: str
    axes: tuple[str, str]
    bounds: Floats
    ranges: Mapping[str, tuple[float, float]]
    unit_stated: bool = True

    def mesh(self) -> Mesh:
        return read_mesh(mesh_path(self.folder, self.case))

    @classmethod
    def kept(cls, study: Study, case: Case) -> "Staged":
        geometry = study.description.geometry
        ranges = {name: (summary.low, summary.high) for name, summary in case.summary.items()}
        axes = (geometry.x.name, geometry.y.name)
        return cls(
            case, study.folder, f"The study's case {case.name}", axes, bounds_of(study.mesh(case)), ranges
        )


@dataclass(frozen=True)
class Stager:
    """With `confine_to`, nothing outside that folder is read.

    `columns` gathers the fields of each file that was read, before any is renamed or left out.
    """

    folder: Path
    options: ImportOptions
    vocabulary: Vocabulary
    topologies: Topologies
    confine_to: Path | None
    columns: dict[Path, tuple[str, ...]] = field(default_factory=dict)

    def stage(self, row: Row) -> Staged:
        source, file = read_row(row, self.options, self.confine_to), str(row.path)
        self.columns[row.path] = tuple(source.fields)
        plane = _plane_of(source, self.options)
        del source  # a 3D mesh can be far larger than its plane
        unit = plane.unit or self.options.unit_of("x") or self.options.unit_of(plane.axes[0])
        nodes = self.vocabulary.converted(LENGTH, plane.nodes, unit, file)
        try:
            match = self.topologies.match(plane, nodes)
        except FlamelensError as error:
            raise FlamelensError(f"{file}: {error}.") from error
        fields = {}
        for found, column in plane.fields.items():
            name = self.vocabulary.spelling(found, plane.fields)
            values = self.vocabulary.converted(
                name, column.values, column.unit or self.options.unit_of(name), file
            )
            fields[name] = values[match.order].astype(np.float32)
        case = _record(row, match.mesh, match.topology, fields)
        if not mesh_path(self.folder, case).exists():
            write_mesh(mesh_path(self.folder, case), match.mesh)
        write_values(case_path(self.folder, case), fields)
        ranges = {name: (float(values.min()), float(values.max())) for name, values in fields.items()}
        return Staged(case, self.folder, row.place, plane.axes, bounds_of(match.mesh), ranges, bool(unit))


def read_row(row: Row, options: ImportOptions, confine_to: Path | None) -> Source:
    if confine_to is not None:
        check_confined(row.path, confine_to)
    return read_source(row.path, options.coordinates)


def read_plane(row: Row, options: ImportOptions, confine_to: Path | None) -> Plane:
    return _plane_of(read_row(row, options, confine_to), options)


def _plane_of(source: Source, options: ImportOptions) -> Plane:
    source = _chosen_fields(source, options)
    cut = Cut.parse(options.slice) if options.slice else None
    return flatten(source, cut, axisymmetric=options.geometry in ("axisymmetric", "injector"))


def _chosen_fields(source: Source, options: ImportOptions) -> Source:
    wanted, fields, problems = {name.casefold() for name in options.fields}, {}, []
    for own, column in source.fields.items():
        name = options.name_of(own)
        if aliases(name) & options.ignored or (wanted and not aliases(name) & wanted):
            continue
        if name in fields or name in source.coordinates:
            problems.append(f"{source.path} has two columns for {name}. Rename only one of them.")
        fields[name] = column
        if (bad := np.flatnonzero(~(np.abs(column.values) < _LARGEST_VALUE))).size:
            more = f" So are {bad.size - 1:,} more of its values." if bad.size > 1 else ""
            problems.append(source.complaint(own, int(bad[0])) + more)
    if not 1 <= len(fields) <= MOST_FIELDS:
        problems.append(
            f"{source.path} gives {len(fields)} fields, and a study takes 1 to {MOST_FIELDS}. "
            f"Choose with --field among: {', '.join(list(source.columns)[:20])}."
        )
    if problems:
        raise FlamelensError("\n".join(problems))
    return replace(source, fields=fields)


def _record(row: Row, mesh: Mesh, topology: str, fields: Mapping[str, Floats]) -> Case:
    digest = hashlib.sha256(mesh.digest.encode())
    for name in sorted(fields):
        digest.update(name.encode() + fields[name].tobytes())
    typed = PureWindowsPath(row.file)
    group = f"{'HF' if row.fidelity == 'high' else 'LF'} {'training' if row.split == 'train' else 'test'}"
    return Case(
        name="/".join(typed.parts[-2:]).lstrip("\\/"),
        design=row.design,
        fidelity=row.fidelity,
        split=row.split,
        group=group,
        origin=f"your file {row.file}",
        cost=row.cost,
        cells=mesh.samples,
        digest=digest.hexdigest()[:16],
        summary={},
        mesh=mesh.digest,
        topology=topology,
    )
