"""Checks the metrics' intervals and `optimize` against a pool of solved designs that no model has seen.

    python -m benchmarks.design_optimum POOL

POOL is a study of HF test cases; docs/design-review.md says how to make it. Each pick is solved afresh.
"""

import argparse
from pathlib import Path

import numpy as np

from flamelens.analysis.design.checks import check_metrics
from flamelens.analysis.design.optimum import Goal, Limit, Problem
from flamelens.paths import BUNDLED_STUDY
from flamelens.study.solution import Solution
from flamelens.study.store import Study
from flamelens.workflows.design.metrics import open_metrics
from flamelens.workflows.design.optimize import broken_limits, optimum_of
from flamelens.workflows.models import open_model

TOLERANCE = 0.02
FROM_THE_MAPS = ("peak_wall_temperature", "flame_volume", "recirculation_length")
MAXIMISED = ("outlet_temperature", "flame_volume")
LIMITED_PROBLEMS, REFINING_SOLVES = 12, 4


def problems(rows, rng):
    """Each metric alone, then random goals under a limit that shuts out the pool's best."""
    truths = {name: np.array([row[name].truth for row in rows]) for name in rows[0]}
    goals = [Goal(name, maximize=name in MAXIMISED) for name in truths]
    found = [Problem((goal,)) for goal in goals]
    while len(found) < len(goals) + LIMITED_PROBLEMS:
        goal, other = rng.choice(goals, 2, replace=False)
        value = float(f"{np.quantile(truths[other.metric], rng.uniform(0.2, 0.8)):.3g}")
        limit = Limit(other.metric, value, at_most=not other.maximize)
        if limit.excess(truths[other.metric][goal.cost(truths[goal.metric]).argmin()]) > 0:
            found.append(Problem((goal,), (limit,)))
    return found


def intervals(study, model, pool):
    cases, fields = pool.select("high", "test"), open_model(study)
    misses = {name: [] for name in FROM_THE_MAPS}
    for case in cases:
        prediction = fields.predict(case.design)
        for name, found in misses.items():
            solutions = Solution(prediction.grid, prediction.fields), pool.solution(case)
            found.append([model.metric(name).measure(case.design, each) for each in solutions])
    print(f"On {len(cases)} designs: error, coverage of the 90 % interval, and error if measured on the maps")
    for name, check in check_metrics(pool, model, cases).items():
        line = f"  {name:24} {check.error:5.2f} % {100 * check.covered / check.cases:5.1f} %"
        if name in misses:
            measured, truth = np.transpose(misses[name])
            line += f" {100 * np.abs(measured - truth).mean() / truth.mean():5.2f} %"
        print(line, flush=True)


def optima(model, rows, posed, **how):
    covered = near = kept = 0
    for problem in posed:
        (goal,) = problem.goals
        best = min(goal.cost(row[goal.metric].truth) for row in rows if not broken_limits(problem, row))
        found = optimum_of(model, problem, **how)
        picked, broken = found.metrics[goal.metric], broken_limits(problem, found.metrics)
        worse = (goal.cost(picked.truth) - best) / abs(best)
        covered, near, kept = covered + picked.covered, near + (worse <= TOLERANCE), kept + (not broken)
        print(
            f"{goal.metric} {' '.join(map(str, problem.limits))}\n"
            f"  {found.design}: solved {picked.truth:.4g}, "
            f"stated {picked.lower:.4g} to {picked.upper:.4g}, worse than the pool's best by {worse:+.1%}"
            + "".join(f"; breaks {each} with {found.metrics[each.metric].truth:.4g}" for each in broken),
            flush=True,
        )
    print(f"{how}, of {len(posed)}: {covered} in the interval, {near} within 2 %, {kept} within limits\n")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pool", type=Path)
    study, pool = Study.open(BUNDLED_STUDY), Study.open(parser.parse_args().pool)
    model = open_metrics(study)
    intervals(study, model, pool)
    rows = [model.at(case.design, pool.solution(case)) for case in pool.select("high", "test")]
    posed = problems(rows, np.random.default_rng(0))
    optima(model, rows, posed, verify=True)
    optima(model, rows, posed, refine=REFINING_SOLVES)


if __name__ == "__main__":
    main()
