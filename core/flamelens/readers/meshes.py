"""Whatever PyVista reads, OpenFOAM cases and Tecplot zones, as one mesh with named columns."""

import logging
import math
import re
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pyvista as pv

from flamelens.errors import FlamelensError
from flamelens.readers.limits import check_cells, check_size
from flamelens.readers.names import choose_coordinates, is_bookkeeping
from flamelens.readers.source import COMPONENTS, Column, Source
from flamelens.readers.tecplot import Zone
from flamelens.readers.units import split_header

_ELEMENTS = {
    "LINESEG": pv.CellType.LINE,
    "TRIANGLE": pv.CellType.TRIANGLE,
    "QUADRILATERAL": pv.CellType.QUAD,
    "TETRAHEDRON": pv.CellType.TETRA,
    "BRICK": pv.CellType.HEXAHEDRON,
}
_STATED_COUNT = re.compile(
    rb'(?:NumberOf(?:Cells|Points)="\s*|^(?:POINTS|CELLS) +|nCells: *)(\d{1,30})', re.MULTILINE
)
_STATED_SHAPE = re.compile(rb'(?:WholeExtent="|^DIMENSIONS )([-\d ]{1,200})', re.MULTILINE)
_KEYWORD_LINE = re.compile(rb"^[ \t]*(?!nan|inf)[A-Za-z_].*", re.MULTILINE | re.IGNORECASE)
_COLOUR_TABLE = re.compile(rb"LOOKUP_TABLE +\S+ +\d")
# VTK reports failures to one log for the whole process, so two readers at once would get each other's.
_ONE_READER = threading.Lock()


def read_mesh(path: Path) -> pv.DataSet:
    """For an OpenFOAM case (its folder or `.foam` file), the internal mesh at the latest time."""
    foam = path.is_dir() or path.suffix.lower() == ".foam"
    case = path if path.is_dir() else path.parent
    _check_stated_size(case / "constant" / "polyMesh" / "owner" if foam else path)
    damaged = FlamelensError(f"{path} is damaged, cut short or empty. Export it again.")
    with _vtk_failures() as log:
        try:
            data = _read_foam(case) if foam else _read_latest(pv.get_reader(path))
        except (RuntimeError, SyntaxError) as error:
            raise damaged from error
        except (ValueError, OSError, ImportError) as error:
            raise FlamelensError(f"{path} cannot be read ({error}). Export it as VTU.") from error
    blocks = list(_blocks(data))
    warned = any("rror reading" in event.alert or "nexpected EOF" in event.alert for event in log.events)
    if (
        log.error_events
        or warned
        or not blocks
        or (path.suffix.lower() == ".vtk" and _ends_early(path, blocks[0]))
    ):
        raise damaged
    return _joined(path, blocks)


def mesh_source(path: Path, mesh: pv.DataSet, units: Sequence[str] = ("", "", "")) -> Source:
    """Cell data if there is any, as that is what solvers compute; else point data."""
    on_cells = any(_arrays(mesh.cell_data))
    if on_cells and (only_at_points := set(mesh.point_data) - set(mesh.cell_data)):
        averaged = mesh.point_data_to_cell_data()
        mesh.cell_data.update(
            {name: averaged.cell_data[name] for name in only_at_points & set(averaged.cell_data)}
        )
    points = np.asarray((mesh.cell_centers(vertex=False) if on_cells else mesh).points, float)
    fields = {
        name: Column(unit, values)
        for name, unit, values in _arrays(mesh.cell_data if on_cells else mesh.point_data)
    }
    # Arrays named like the coordinates repeat them.
    coordinates = {
        axis: Column(unit, values) for axis, unit, values in zip(COMPONENTS, units, points.T, strict=True)
    }
    fields = {name: column for name, column in fields.items() if name not in coordinates}
    place: Callable[[int], str] = f"{'cell' if on_cells else 'point'} {{}}".format
    return Source(
        path,
        coordinates,
        fields,
        place,
        lambda name, row: (
            f"{path}, {place(row)}: {name} is not a finite number. Mend the case, or leave it out."
        ),
        mesh,
        on_cells,
    )


def tecplot_source(
    path: Path, headers: Sequence[str], zones: Sequence[Zone], chosen: Sequence[str]
) -> Source:
    """`chosen` names the coordinates, where their own names do not."""
    names, units = zip(*map(split_header, headers), strict=True)
    axes = [names.index(name) for name in choose_coordinates(path, names, chosen).values()]
    if len(axes) < 2:
        raise FlamelensError(f"{path} has no variables X and Y. Name two with --coordinates.")
    blocks = []
    for zone in zones:
        if zone.cell_centred.intersection(axes):
            raise FlamelensError(f"{path} has cell-centred coordinates. Export them at the nodes.")
        points = np.zeros((math.prod(zone.shape), 3))
        points[:, : len(axes)] = np.column_stack([zone.values[axis] for axis in axes])
        if zone.corners is None:
            block: pv.DataSet = pv.StructuredGrid()
            block.points, block.dimensions = points, zone.shape
        else:
            block = pv.UnstructuredGrid({_ELEMENTS[zone.element]: zone.corners}, points)
        for index in sorted(set(range(len(headers))) - set(axes)):
            (block.cell_data if index in zone.cell_centred else block.point_data)[headers[index]] = (
                zone.values[index]
            )
        blocks.append(block)
    return mesh_source(path, _joined(path, blocks), [*(units[axis] for axis in axes), units[axes[0]]][:3])


@contextmanager
def _vtk_failures() -> Iterator[pv.VtkErrorCatcher]:
    """Collects them rather than printing them, since our own message follows."""

    def not_pyvistas(record: logging.LogRecord) -> bool:
        return record.module != "observers"

    with _ONE_READER, pv.VtkErrorCatcher(send_to_logging=False) as log, pv.vtk_verbosity("off"):
        logging.root.addFilter(not_pyvistas)
        try:
            yield log
        finally:
            logging.root.removeFilter(not_pyvistas)


def _ends_early(path: Path, mesh: pv.DataSet) -> bool:
    """VTK says nothing if a legacy ASCII file stops within its last array, so we count the numbers."""
    with path.open("rb") as file:
        if b"\nASCII" not in file.read(1_000).upper():
            return False
    content = path.read_bytes()
    *_, keywords = _KEYWORD_LINE.finditer(content)
    count = len(content[keywords.end() :].split())
    arrays = [data[name].size for data in (mesh.point_data, mesh.cell_data, mesh.field_data) for name in data]
    if b"METADATA" in content[-500:] or _COLOUR_TABLE.match(keywords[0]) or (mesh.n_cells and not arrays):
        return False  # it ends with something else
    return count not in (arrays or [mesh.points.size])


def _read_foam(case: Path) -> pv.DataObject:
    # The reader takes only the folder from this name, so no such file has to be written there.
    control = case / "system" / "controlDict"
    if not control.is_file():
        raise FlamelensError(
            f"{case} is no OpenFOAM case: it has no system/controlDict. Name a file of results."
        )
    reader = pv.POpenFOAMReader(control)
    solved = any(re.fullmatch(r"[\d.e+-]+", f.name) and f.name != "0" for f in case.iterdir())
    if not solved and (case / "processor0").is_dir():
        reader.case_type = "decomposed"
    reader.cell_to_point_creation = False
    reader.disable_all_patch_arrays()
    reader.enable_patch_array("internalMesh")
    if not any(reader.time_values):
        raise FlamelensError(f"{case} has no results after time 0. Run the case, or leave it out.")
    return _read_latest(reader)


def _read_latest(reader: pv.BaseReader) -> pv.DataObject:
    if isinstance(reader, pv.TimeReader) and reader.number_time_points > 1:
        reader.set_active_time_point(reader.number_time_points - 1)
    return reader.read()


def _check_stated_size(path: Path) -> None:
    """A compressed mesh can be small on disk and still fill the memory."""
    if not path.is_file():
        return
    check_size(path, path.stat().st_size)
    with path.open("rb") as file:
        head = file.read(65_536)
    for count in _STATED_COUNT.findall(head):
        check_cells(path, int(count))
    for shape in _STATED_SHAPE.findall(head):
        sizes = [int(size) for size in re.findall(rb"-?\d+", shape)]
        spans = [last - first + 1 for first, last in zip(sizes[::2], sizes[1::2], strict=False)]
        check_cells(path, math.prod(spans if len(sizes) == 6 else sizes))


def _blocks(data: pv.DataObject | None) -> Iterator[pv.DataSet]:
    if isinstance(data, pv.MultiBlock | pv.PartitionedDataSet):
        for block in data:
            yield from _blocks(block)
    elif isinstance(data, pv.DataSet) and data.n_points:
        yield data


def _joined(path: Path, blocks: Sequence[pv.DataSet]) -> pv.DataSet:
    """Blocks of a lower dimension are boundary patches."""
    check_cells(path, sum(block.n_cells for block in blocks))
    if not all(np.isfinite(block.points).all() for block in blocks):
        raise FlamelensError(f"{path} has a point whose position is not a number. Export it again.")
    if len(blocks) == 1:
        return blocks[0]
    highest = max(block.max_cell_dimensionality for block in blocks)
    return pv.MultiBlock([block for block in blocks if block.max_cell_dimensionality == highest]).combine()


def _arrays(data: pv.DataSetAttributes) -> Iterator[tuple[str, str, np.ndarray]]:
    """Each numeric array's name, unit and values; vectors by component."""
    for header in data:
        (name, unit), values = split_header(header), np.asarray(data[header])
        if values.dtype.kind not in "fiu" or is_bookkeeping(name):
            continue
        if values.ndim == 1:
            yield name, unit, values.astype(float)
        else:
            suffixes = COMPONENTS if values.shape[1] <= 3 else range(values.shape[1])
            for suffix, component in zip(suffixes, values.T, strict=False):
                yield f"{name}_{suffix}", unit, component.astype(float)
