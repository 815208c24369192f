"""The best design by the metrics' estimates, and the solver's verdict on it."""

import math
import re
from dataclasses import dataclass, replace

from flamelens.analysis.design.estimates import Estimate, MetricModel
from flamelens.analysis.design.optimum import Limit, Problem, balanced, best_designs, costs_of
from flamelens.errors import FlamelensError
from flamelens.study.description import Description
from flamelens.study.geometry import Design
from flamelens.study.store import Study
from flamelens.workflows.design.metrics import best_fidelity, open_metrics


@dataclass(frozen=True)
class Pick:
    design: dict[str, float]
    metrics: dict[str, Estimate]


@dataclass(frozen=True)
class Optimum(Pick):
    """With two goals, `front` is the Pareto front, and the design is its most balanced one."""

    front: tuple[Pick, ...] = ()


def optimize(study: Study, problem: Problem, *, verify: bool = False) -> Optimum:
    """With `verify`, the high-fidelity solver runs at the design, and each metric gets its `truth`."""
    model = open_metrics(study, problem.metrics)
    found = optimum_of(model, problem)
    return verified(model, found) if verify else found


def verified(model: MetricModel, found: Optimum) -> Optimum:
    require_solver(model.description, "Verifying")
    from flamelens.workflows.solve import solve  # deferred: numba and Cantera are slow to import

    return replace(found, metrics=model.at(found.design, solve(found.design, model.fidelity)))


def optimum_of(model: MetricModel, problem: Problem) -> Optimum:
    rows = best_designs(model, problem)
    picks = [Pick(design, model.at(design)) for design in map(model.space.design, rows)]
    chosen = picks[balanced(costs_of(model, problem.goals, rows))]
    return Optimum(chosen.design, chosen.metrics, tuple(picks) if len(problem.goals) == 2 else ())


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
        "where intervals can be too narrow. Simulate it before relying on it."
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
