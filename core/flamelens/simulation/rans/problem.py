"""What the solver is asked: a grid, inlets, walls, a gas and the model's settings."""

from dataclasses import dataclass, field

from flamelens.arrays import Mask
from flamelens.simulation.chemistry.table import ChemistryTable
from flamelens.study.solution import Grid


@dataclass(frozen=True)
class Inlet:
    """Uniform inflow through a ring of the grid's first face. Its radii lie on grid lines.

    Turbulence enters at `intensity`, with a length scale of 0.07 hydraulic diameters by default.
    """

    inner_radius: float
    outer_radius: float
    mass_flow: float
    mixture_fraction: float = 0.0
    intensity: float = 0.05
    length_scale: float | None = None


@dataclass(frozen=True)
class Model:
    """Convection is first-order upwind unless `second_order`. Without `presumed_pdf`, Z has no variance."""

    second_order: bool = True
    presumed_pdf: bool = True
    c_epsilon_1: float = 1.44
    turbulent_schmidt: float = 0.85


@dataclass(frozen=True)
class Problem:
    """Flow along x, from the inlets to an outlet at the table's pressure. The grid starts on the axis.

    The outer wall is the grid's last radius; inner walls are all the others. A wall without friction
    lets the gas slip. A cooled outer wall is at the table's wall temperature; others are adiabatic.
    """

    grid: Grid
    inlets: tuple[Inlet, ...]
    table: ChemistryTable
    model: Model = field(default_factory=Model)
    inner_wall_friction: bool = True
    outer_wall_friction: bool = True
    outer_wall_cooled: bool = False

    def rows_of(self, inlet: Inlet) -> Mask:
        """(nr,): the rows of cells that the inlet feeds."""
        return (self.grid.y > inlet.inner_radius) & (self.grid.y < inlet.outer_radius)
