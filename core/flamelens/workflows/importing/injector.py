"""The blocks of a user's coaxial injector: the bundled one's layout, with their dimensions."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from flamelens.arrays import Floats
from flamelens.errors import FlamelensError
from flamelens.readers.units import convert
from flamelens.study import injector
from flamelens.study.geometry import BlockGeometry, Edge, Region

UNIT = "mm"
WALLS = {
    "recess": injector.LIP,
    "post_inner": injector.POST_BORE,
    "post_outer": injector.POST_OUTSIDE,
    "annulus_outer": injector.ANNULUS_OUTSIDE,
    "chamber": injector.WALL,
}


def injector_blocks(
    walls: Mapping[str, str], units: Mapping[str, str], designs: list[dict[str, float]], bounds: Floats
) -> tuple[BlockGeometry, tuple[Region, ...]]:
    """`units` are the parameters'. The inlet and outlet lie where the cases' points end."""
    if unknown := set(walls) - set(WALLS):
        raise FlamelensError(f"Unknown wall {min(unknown)!r}. Choose from {', '.join(WALLS)}.")
    lip, *radii = (_edge(name, walls.get(name), units) for name in WALLS)
    (start, _), (end, _) = bounds.tolist()
    inlet, outlet = Edge(min(start, *(lip.at(design) for design in designs))), Edge(end)
    like = injector.BLOCKS
    x = replace(like.x, edges=(inlet, lip, injector.FACEPLATE, outlet), extent=(inlet.offset, end))
    y = replace(
        like.y, edges=(injector.AXIS, *radii), extent=(0.0, max(radii[-1].at(design) for design in designs))
    )
    for design in designs:
        if any((np.diff(axis.edges_at(design)) < 0).any() for axis in (x, y)):
            raise FlamelensError(
                f"The injector's walls cross at {design}. Put the faceplate at x = 0, and check --wall."
            )
    cuts = (*x.edges[:3], Edge(min(injector.NEAR_FIELD_END.offset, end)), outlet)
    names = [region.name for region in injector.INJECTOR.regions]
    return replace(like, x=x, y=y), tuple(map(Region, names, cuts, cuts[1:]))


def _edge(wall: str, given: str | None, units: Mapping[str, str]) -> Edge:
    default = WALLS[wall]
    text = given or default.parameter or str(default.offset)
    if name := next((name for name in units if name.casefold() == text.casefold()), None):
        return Edge(0.0, name, default.factor * float(convert(np.ones(1), units[name] or UNIT, UNIT)[0]))
    try:
        return Edge(default.factor * float(text))
    except ValueError:
        raise FlamelensError(
            f"The injector's {wall} is {text}, which is no parameter. Give --wall {wall}=NAME, "
            "or a size in mm."
        ) from None
