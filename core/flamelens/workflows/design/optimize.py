"""The best design by the metrics' estimates, and the solver's verdict on it."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass, replace

from flamelens.analysis.design.estimates import Estimate, MetricModel
from flamelens.analysis.design.optimum import Limit, Problem, balanced, best_designs, costs_of
from flamelens.errors import FlamelensError
from flamelens.jobs.progress import Progress, silent, standing_at
from flamelens.study.description import Description
from flamelens.study.geometry import Design
from flamelens.study.store import Study
from flamelens.workflows.design.metrics import best_fidelity, open_metrics

MOST_SOLVES = 20


@dataclass(frozen=True)
class Pick:
    design: dict[str, float]
    metrics: dict[str, Estimate]


@dataclass(frozen=True)
class Optimum(Pick):
    """With two goals, `front` is the Pareto front, and the design is its most balanced one."""

    front: tuple[Pick, ...] = ()


def optimize(
    study: Study,
    problem: Problem,
    *,
    verify: bool = False,
    refine: int = 0,
    progress: Progress = silent,
) -> Optimum:
    """With `verify`, the high-fidelity solver runs at the design, and each metric gets its `truth`.

    With `refine`, it runs up to that many times, and the search learns from each run.
    """
    model = open_metrics(study, problem.metrics)
    return optimum_of(model, problem, verify=verify, refine=refine, progress=progress)


def optimum_of(
    model: MetricModel,
    problem: Problem,
    *,
    verify: bool = False,
    refine: int = 0,
    progress: Progress = silent,
) -> Optimum:
    if refine:
        return _refined(model, problem, refine, progress)
    rows = best_designs(model, problem)
    picks = [Pick(design, model.at(design)) for design in map(model.space.design, rows)]
    chosen = picks[balanced(costs_of(model, problem.goals, rows))]
    found = Optimum(chosen.design, chosen.metrics, tuple(picks) if len(problem.goals) == 2 else ())
    return _verified(model, found) if verify else found


def _verified(model: MetricModel, found: Optimum, monitor: Callable[..., None] | None = None) -> Optimum:
    require_solver(model.description, "Verifying")
    from flamelens.workflows.solve import solve  # deferred: numba and Cantera are slow to import

    truth = solve(found.design, model.fidelity, monitor=monitor)
    return replace(found, metrics=model.at(found.design, truth))


def _refined(model: MetricModel, problem: Problem, solves: int, progress: Progress) -> Optimum:
    """Solves the pick, learns its metrics and picks again. Gives the best design that was solved.

    Its intervals are those that were stated before it was solved.
    """
    require_solver(model.description, "Refining")
    if len(problem.goals) > 1 or not 1 <= solves <= MOST_SOLVES:
        raise FlamelensError(f"Refining takes one goal, and 1 to {MOST_SOLVES} solves.")
    from flamelens.trainers.scalar import refit_with

    solved: list[Optimum] = []
    for done in range(solves):
        found = optimum_of(model, problem)
        if any(found.design == each.design for each in solved):
            break
        solved.append(_verified(model, found, standing_at(progress, done, solves)))
        point = model.description.unit_cube(found.design)
        learned = {
            name: refit_with(model.emulators[name], point, each.truth)
            for name, each in solved[-1].metrics.items()
            if each.truth is not None
        }
        model = replace(model, emulators={**model.emulators, **learned})
    progress(solves, solves)

    def rank(pick: Pick) -> tuple[int, float]:
        (goal,), broken = problem.goals, broken_limits(problem, pick.metrics)
        truth = pick.metrics[goal.metric].truth
        return len(broken), math.inf if truth is None else float(goal.cost(truth))

    return min(solved, key=rank)


def broken_limits(problem: Problem, metrics: dict[str, Estimate]) -> list[Limit]:
    """The limits that the simulation's own values break."""
    truths = {name: each.truth for name, each in metrics.items() if each.truth is not None}
    return [each for each in problem.limits if each.metric in truths and each.excess(truths[each.metric]) > 0]


def beyond_cases(study: Study, design: Design) -> str | None:
    """A warning if the design lies past every training case of the best fidelity, as optima tend to."""
    cases, passed = study.select(best_fidelity(study), "train"), []
    for name, value in design.items():
        solved = [case.design[name] for case in cases]
        if not min(solved) <= value <= max(solved):
            passed.append(f"{name} from {min(solved):g} to {max(solved):g}")
    if not passed:
        return None
    return (
        f"This design lies beyond the {best_fidelity(study)}-fidelity training cases ({', '.join(passed)}), "
        "where the flow may behave as none of them did. "
        + ("Verify or refine it" if study.description.solver else "Simulate it")
        + " before relying on it."
    )


def parse_limit(text: str) -> Limit:
    """From `METRIC<=VALUE` or `METRIC>=VALUE`."""
    parts = re.fullmatch(r"(.+?)\s*([<>])=?([^<>]+)", text.strip())
    try:
        if parts and math.isfinite(value := float(parts[3])):
            return Limit(parts[1], value, at_most=parts[2] == "<")
    except ValueError:
        pass
    raise FlamelensError(f"--limit {text}: write 'METRIC<=NUMBER' or 'METRIC>=NUMBER', in quotes.")


def require_solver(description: Description, wanted: str) -> None:
    if not description.solver:
        raise FlamelensError(
            f"{wanted} needs our solver, and this study's cases come from another. "
            "Run the design there, and import the result."
        )
