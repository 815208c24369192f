"""Fields on a grid, in the study's units."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from flamelens.arrays import Floats, Mask


@dataclass(frozen=True)
class Grid:
    """A rectilinear grid: faces of shape (nx + 1,) and (ny + 1,), and `fluid` of shape (nx, ny)."""

    x_faces: Floats
    y_faces: Floats
    fluid: Mask

    @property
    def x(self) -> Floats:
        return 0.5 * (self.x_faces[1:] + self.x_faces[:-1])

    @property
    def y(self) -> Floats:
        return 0.5 * (self.y_faces[1:] + self.y_faces[:-1])


@dataclass(frozen=True)
class Solution:
    """`fields` are (nx, ny) at cell centres, NaN in solids. `profiles` are (nx,), NaN where undefined.

    `residuals` hold a solver's convergence history, each of shape (len(iterations),).
    """

    grid: Grid
    fields: Mapping[str, Floats]
    profiles: Mapping[str, Floats] = field(default_factory=dict)
    scalars: Mapping[str, float] = field(default_factory=dict)
    iterations: tuple[int, ...] = ()
    residuals: Mapping[str, Floats] = field(default_factory=dict)
