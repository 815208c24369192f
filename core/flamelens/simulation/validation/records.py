"""What validation found. Errors and changes are fractions, not percentages."""

from dataclasses import dataclass

from flamelens.study.cases import Fidelity


@dataclass(frozen=True)
class Curve:
    """Our line through one field, beside a few of the reference's points.

    `error` is the RMS difference at all the reference's points, over their range.
    """

    field: str
    station: str
    axis: str
    position: tuple[float, ...]
    computed: tuple[float, ...]
    reference_position: tuple[float, ...]
    reference: tuple[float, ...]
    error: float


@dataclass(frozen=True)
class FlameScore:
    """`mean_error` is over five fields, on the centreline and at x/d = 15, 30 and 45."""

    settings: str
    centreline_errors: dict[str, float]
    mean_error: float


@dataclass(frozen=True)
class FlameD:
    """`curves` belong to `score`. `alternatives` show what other settings would give."""

    credit: str
    curves: tuple[Curve, ...]
    score: FlameScore
    alternatives: tuple[FlameScore, ...]


@dataclass(frozen=True)
class PipeExpansion:
    """`velocity_error` is relative L2 over all cells. Reattachment is in step heights."""

    credit: str
    curves: tuple[Curve, ...]
    velocity_error: float
    reattachment: float
    reference_reattachment: float


@dataclass(frozen=True)
class PipeFriction:
    """Darcy friction factors."""

    credit: str
    reynolds: tuple[float, ...]
    computed: tuple[float, ...]
    reference: tuple[float, ...]


@dataclass(frozen=True)
class Order:
    """Error against an analytic solution, on grids of `cells` each way. `order` is from the finest two."""

    cells: tuple[int, ...]
    errors: tuple[float, ...]
    order: float


@dataclass(frozen=True)
class Balances:
    """What leaves less what enters, over what enters. For enthalpy, over the heat lost to the wall."""

    mass: float
    mixture_fraction: float
    enthalpy: float


@dataclass(frozen=True)
class Variant:
    """The showcase design solved another way, against its HF solve: each field's mean difference, and
    the signed change in the heat to the wall and in the heat released."""

    settings: str
    cells: int
    fields: dict[str, float]
    wall_heat: float
    heat_release: float


@dataclass(frozen=True)
class GridConvergence:
    """Half and twice the HF cells each way, against HF. `orders` follow from the two differences."""

    coarser: Variant
    finer: Variant
    orders: dict[str, float]


@dataclass(frozen=True)
class Continuity:
    """How far each field in the chamber lies from that with no recess, for each `recess` in mm."""

    recess: tuple[float, ...]
    fields: dict[str, tuple[float, ...]]


@dataclass(frozen=True)
class Robustness:
    """Over random designs and the corners of the range. `worst_balances` are magnitudes."""

    designs: int
    failures: tuple[str, ...]
    most_iterations: int
    median_cpu_seconds: float
    longest_cpu_seconds: float
    worst_balances: Balances


@dataclass(frozen=True)
class Check:
    """One figure beside the range that it should lie in."""

    name: str
    value: float
    low: float
    high: float

    @property
    def passed(self) -> bool:
        return self.low <= self.value <= self.high


@dataclass(frozen=True)
class Validation:
    origin: str
    pipe_expansion: PipeExpansion
    flame_d: FlameD
    pipe_friction: PipeFriction
    order: dict[Fidelity, Order]
    grid_convergence: GridConvergence
    sensitivity: tuple[Variant, ...]
    continuity: dict[Fidelity, Continuity]
    robustness: dict[Fidelity, Robustness]

    def checks(self) -> list[Check]:
        """The figures that have a target."""
        pipe, flame, friction = self.pipe_expansion, self.flame_d.score, self.pipe_friction
        reattachment = pipe.reattachment / pipe.reference_reattachment - 1
        runs = self.robustness.values()
        return [
            Check("Pipe expansion, u against OpenFOAM", pipe.velocity_error, 0, 0.01),
            Check("Pipe expansion, reattachment against OpenFOAM", reattachment, -0.02, 0.02),
            *(
                Check(f"Flame D, centreline {field}", flame.centreline_errors[field], 0, 0.08)
                for field in ("T", "Y_O2", "Z", "u")
            ),
            Check("Flame D, mean of five fields on four lines", flame.mean_error, 0, 0.14),
            *(
                Check(f"Pipe friction against DNS, Re = {reynolds:,.0f}", ours / dns - 1, -0.1, 0.1)
                for reynolds, ours, dns in zip(
                    friction.reynolds, friction.computed, friction.reference, strict=True
                )
            ),
            Check("Order of accuracy, LF", self.order["low"].order, 0.8, 1.2),
            Check("Order of accuracy, HF", self.order["high"].order, 1.8, 2.2),
            Check("Worst imbalance of mass", max(run.worst_balances.mass for run in runs), 0, 1e-3),
            Check("Worst imbalance of Z", max(run.worst_balances.mixture_fraction for run in runs), 0, 1e-3),
            Check("Worst imbalance of enthalpy", max(run.worst_balances.enthalpy for run in runs), 0, 1e-3),
            Check("Designs that did not converge", sum(len(run.failures) for run in runs), 0, 0),
        ]
