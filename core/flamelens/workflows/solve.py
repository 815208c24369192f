"""Truth at one injector design."""

from collections.abc import Mapping

from flamelens.errors import FlamelensError
from flamelens.simulation.injector import SETUPS, physical_design, solve_injector
from flamelens.simulation.rans.solver import Monitor, NotConvergedError
from flamelens.study.cases import Fidelity
from flamelens.study.injector import INJECTOR
from flamelens.study.solution import Solution


def solve(design: Mapping[str, float], fidelity: Fidelity, *, monitor: Monitor | None = None) -> Solution:
    """Runs the RANS solver. Parameters left out keep their default.

    `monitor(iteration, residuals)` is called as the solve goes, and may raise to cancel it.
    Raises `FlamelensError` if the design is unphysical or the solve does not converge.
    """
    if fidelity not in SETUPS:
        raise FlamelensError(f"Unknown fidelity {fidelity!r}. Choose from {', '.join(SETUPS)}.")
    complete = physical_design(design)
    try:
        return solve_injector(complete, SETUPS[fidelity], monitor=monitor)
    except NotConvergedError as error:
        ranges = ", ".join(f"{p.name} {p.low:g} to {p.high:g}" for p in INJECTOR.outside_range(complete))
        remedy = f"Stay nearer the tested range: {ranges}." if ranges else "Try a nearby design."
        raise NotConvergedError(f"{error} {remedy}") from None
