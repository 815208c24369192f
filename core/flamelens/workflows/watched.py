"""Jobs that a dashboard hands to another process. Only that process imports their heavy libraries."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import TYPE_CHECKING

from flamelens.analysis.comparison import FIDELITIES
from flamelens.analysis.design import optimum
from flamelens.jobs.progress import Progress, standing_at
from flamelens.study.cases import Fidelity
from flamelens.study.geometry import Design
from flamelens.study.solution import Solution
from flamelens.study.store import Study
from flamelens.workflows.design.optimize import Optimum, optimize

if TYPE_CHECKING:
    from flamelens.trainers.manifold.closed_form import Fit, Problem
    from flamelens.trainers.manifold.settings import SviSettings

Step = tuple[Fidelity, int, Mapping[str, float]]
"""An iteration of a solve, with its residuals."""


def solve_both(design: Design, report: Callable[[Step], None]) -> dict[Fidelity, Solution]:
    from flamelens.workflows.solve import solve

    def monitor(fidelity: Fidelity, iteration: int, residuals: Mapping[str, float]) -> None:
        report((fidelity, iteration, residuals))

    return {fidelity: solve(design, fidelity, monitor=partial(monitor, fidelity)) for fidelity in FIDELITIES}


def refine_and_solve(
    study: Study, problem: optimum.Problem, solves: int, progress: Progress
) -> tuple[Optimum, dict[Fidelity, Solution]]:
    """The refined pick, with its truth for every page to show."""
    pick = optimize(study, problem, refine=solves, progress=lambda done, _: progress(done, solves + 1))
    return pick, solve_both(pick.design, standing_at(progress, solves, solves + 1))


def fit_with_pyro(problem: "Problem", settings: "SviSettings", report: Callable[[float], None]) -> "Fit":
    from flamelens.trainers.manifold.svi import fit_svi

    return fit_svi(problem, settings, on_step=report)
