"""A study's description, from its cases and what the user said."""

from collections.abc import Mapping, Sequence

import numpy as np

from flamelens.analysis.errors import OVERALL
from flamelens.arrays import Floats
from flamelens.errors import FlamelensError
from flamelens.study.description import Description, Field, Parameter
from flamelens.study.geometry import Axis, Edge, Geometry, Region
from flamelens.study.resampling import near_fluid, raster, raster_faces
from flamelens.study.shapes import SampledGeometry, Shape
from flamelens.workflows.importing.checks import shared_fields
from flamelens.workflows.importing.injector import injector_blocks
from flamelens.workflows.importing.options import ImportOptions
from flamelens.workflows.importing.staging import Staged
from flamelens.workflows.importing.vocabulary import LENGTH

TRUTH = "Truth is from your own files, not from the flamelens solver."
_THIRDS = ("First third", "Middle third", "Last third")
_ROUND_OFF = 1e-6  # of a vector's largest component
_MOST_IN_SOLIDS = 0.002


def describe(
    staged: Sequence[Staged],
    options: ImportOptions,
    parameter_units: Mapping[str, str],
    units: Mapping[str, str],
) -> Description:
    designs = [each.case.design for each in staged]
    corners = np.concatenate([each.bounds for each in staged])
    bounds = np.array([corners.min(axis=0), corners.max(axis=0)])
    geometry: Geometry
    if options.geometry == "injector":
        geometry, regions = injector_blocks(options.walls, parameter_units, designs, bounds)
        _check_blocks(geometry, staged)
    else:
        geometry = _sampled_geometry(
            staged, bounds, units.get(LENGTH, ""), planar=options.geometry == "planar"
        )
        cuts = [Edge(cut) for cut in np.linspace(*geometry.x.extent, len(_THIRDS) + 1).tolist()]
        regions = tuple(map(Region, _THIRDS, cuts, cuts[1:]))
    return Description(
        title=options.title,
        truth=TRUTH,
        solver=None,
        parameters=_parameters(staged, parameter_units),
        fields=_fields(staged, units),
        extras=(),
        geometry=geometry,
        regions=_boxes(options, geometry) or regions,
        isolines=(),
    )


def _parameters(staged: Sequence[Staged], units: Mapping[str, str]) -> tuple[Parameter, ...]:
    """The default is the best fidelity's most central case, so that the first screen has truth to show."""
    designs = np.array([[each.case.design[name] for name in units] for each in staged])
    low, high = designs.min(axis=0), designs.max(axis=0)
    off_centre = np.linalg.norm((designs - (low + high) / 2) / np.where(high > low, high - low, 1), axis=1)
    default = designs[np.lexsort((off_centre, [each.case.fidelity != "high" for each in staged]))[0]]
    limits = np.column_stack([low, high, default]).tolist()
    return tuple(
        Parameter(name, name, unit, *own) for (name, unit), own in zip(units.items(), limits, strict=True)
    )


def _fields(staged: Sequence[Staged], units: Mapping[str, str]) -> tuple[Field, ...]:
    ranges = {name: np.array([each.ranges[name] for each in staged]) for name in shared_fields(staged)}

    def is_round_off(name: str) -> bool:
        """A plane flow's third component."""
        sizes = [np.abs(ranges[other]).max() for axis in "xyz" if (other := name[:-1] + axis) in ranges]
        return name[-2:] in ("_x", "_y", "_z") and np.abs(ranges[name]).max() < _ROUND_OFF * max(sizes)

    return tuple(
        Field(
            name,
            name,
            units[name],
            lower=0.0 if extremes.min() >= 0 else None,
            colours="Inferno" if name.casefold() in ("t", "temp", "temperature") else "Viridis",
        )
        for name, extremes in ranges.items()
        if not is_round_off(name)
    )


def _sampled_geometry(
    staged: Sequence[Staged], bounds: Floats, unit: str, *, planar: bool
) -> SampledGeometry:
    """Each design has the shape of its finest case. If no fidelity's shape changes, one serves all."""
    names = staged[0].axes
    x, y = (
        Axis(name, unit, (), (low, high)) for name, (low, high) in zip(names, bounds.T.tolist(), strict=True)
    )
    axisymmetric = names[1] == "r" and not planar
    centres = [
        0.5 * (faces[1:] + faces[:-1]) for faces in raster_faces(SampledGeometry(x, y, (), axisymmetric))
    ]
    packed: dict[str | None, bytes] = {}
    shapes: dict[tuple[float, ...], Shape] = {}
    for each in sorted(staged, key=lambda each: (each.case.fidelity == "high", each.case.cells)):
        case = each.case
        if case.mesh not in packed:
            inside = each.mesh().stencil_on(*centres).inside
            if not inside.any():
                raise FlamelensError(
                    f"{each.place}: {case.name} is tiny beside the other cases. Check its unit."
                )
            packed[case.mesh] = Shape.of(case.design, inside).fluid
        shapes[tuple(case.design.values())] = finest = Shape(case.design, packed[case.mesh])
    variants = {(each.case.fidelity, packed[each.case.mesh]) for each in staged}
    if len(variants) == len(dict(variants)):
        return SampledGeometry(x, y, (Shape({}, finest.fluid),), axisymmetric)
    return SampledGeometry(x, y, tuple(shapes[key] for key in sorted(shapes)), axisymmetric)


def _check_blocks(geometry: Geometry, staged: Sequence[Staged]) -> None:
    problems = []
    for each in staged:
        grid, points = raster(geometry, each.case.design), each.mesh().points
        cell = np.array([grid.x_faces[1] - grid.x_faces[0], grid.y_faces[1] - grid.y_faces[0]])
        astray = 1 - near_fluid(grid, points, cell).mean()
        if astray > _MOST_IN_SOLIDS or each.bounds[1, 1] < 0.7 * geometry.y.edges[-1].at(each.case.design):
            problems.append(
                f"{each.place}: {each.case.name} does not fit the injector's walls ({astray:.0%} of its "
                "points lie "
                f"in solids, and it reaches r = {each.bounds[1, 1]:g} mm). Check --wall, and --unit x=m."
            )
    if problems:
        raise FlamelensError("\n".join(problems))


def _boxes(options: ImportOptions, geometry: Geometry) -> tuple[Region, ...]:
    regions = []
    for name, box in options.regions.items():
        left, right = np.clip(box[:2], *geometry.x.extent).tolist()
        bottom, top = np.clip(box[2:], *geometry.y.extent).tolist()
        if name == OVERALL:
            raise FlamelensError(f"{OVERALL} names the whole domain. Give the region another name.")
        if left == right or bottom == top:
            raise FlamelensError(
                f"Region {name} lies outside the cases, which have {geometry.extents_in_words()}. Move it."
            )
        regions.append(Region(name, Edge(left), Edge(right), (bottom, top)))
    return tuple(regions)
