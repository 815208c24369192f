"""Checks the metrics' intervals and `optimize` against a pool of solved designs that no model has seen.

    python -m benchmarks.design_optimum POOL

POOL is a study of HF test cases; docs/design-review.md says how to make it. Each pick is solved afresh.
"""

import argparse
import time
from pathlib import Path

import numpy as np

from flamelens.analysis.design.checks import check_metrics
from flamelens.analysis.design.optimum import Goal, Problem
from flamelens.paths import BUNDLED_STUDY
from flamelens.study.solution import Solution
from flamelens.study.store import Study
from flamelens.workflows.design.metrics import open_metrics
from flamelens.workflows.design.optimize import broken_limits, optimum_of, parse_limit, verified
from flamelens.workflows.models import open_model

TOLERANCE = 0.02
FROM_THE_MAPS = ("peak_wall_temperature", "flame_volume", "recirculation_length")
# A goal, then any limits. The first two sets shaped the search's margin; the last was written afterwards.
PROBLEMS = {
    "first": """
        min outlet_unmixedness
        min outlet_unmixedness wall_heat_load<=25
        min outlet_unmixedness fuel_pressure_drop<=2 recirculation_length<=35
        max outlet_temperature peak_wall_temperature<=1150
        max outlet_temperature oxidizer_pressure_drop<=2.7
        min wall_heat_load outlet_unmixedness<=0.15
        min peak_wall_temperature flame_volume>=3
        max flame_volume wall_heat_load<=30
        min fuel_pressure_drop outlet_temperature>=1800
        min recirculation_length outlet_unmixedness<=0.12
    """,
    "second": """
        min wall_heat_load
        min peak_wall_temperature
        min oxidizer_pressure_drop
        max outlet_temperature
        min wall_heat_load outlet_temperature>=1700
        min outlet_unmixedness peak_wall_temperature<=1100
        min flame_volume outlet_unmixedness<=0.1
        min oxidizer_pressure_drop flame_volume>=5
        max outlet_temperature wall_heat_load<=20
        min fuel_pressure_drop outlet_unmixedness<=0.08 wall_heat_load<=38
    """,
    "fresh": """
        min fuel_pressure_drop
        max flame_volume
        min recirculation_length
        min outlet_unmixedness oxidizer_pressure_drop<=3
        min outlet_unmixedness wall_heat_load<=32 fuel_pressure_drop<=1.9
        min wall_heat_load flame_volume>=4
        max outlet_temperature recirculation_length<=25
        min peak_wall_temperature outlet_unmixedness<=0.13
        min oxidizer_pressure_drop outlet_temperature>=1950
        max flame_volume peak_wall_temperature<=1200 oxidizer_pressure_drop<=2.9
    """,
}


def problem_of(line):
    sense, metric, *limits = line.split()
    return Problem((Goal(metric, maximize=sense == "max"),), tuple(map(parse_limit, limits)))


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


def optima(model, rows, name, lines):
    covered = near = kept = 0
    for line in lines:
        problem = problem_of(line)
        (goal,) = problem.goals
        allowed = [row[goal.metric].truth for row in rows if not broken_limits(problem, row)]
        best = max(allowed) if goal.maximize else min(allowed)
        found = verified(model, optimum_of(model, problem))
        picked, broken = found.metrics[goal.metric], broken_limits(problem, found.metrics)
        worse = (picked.truth / best - 1) * (-1 if goal.maximize else 1)
        covered, near, kept = covered + picked.covered, near + (worse <= TOLERANCE), kept + (not broken)
        print(
            f"{line.strip()}\n  {found.design}: solved {picked.truth:.4g}, stated {picked.lower:.4g} to "
            f"{picked.upper:.4g}, pool's best {best:.4g} of {len(allowed)}, pick worse by {worse:+.1%}"
            + "".join(f"; breaks {each} with {found.metrics[each.metric].truth:.4g}" for each in broken),
            flush=True,
        )
    print(f"Of the {name} {len(lines)}: {covered} in the interval, {near} within 2 %, {kept} within limits\n")


def speed(model):
    designs = [model.space.design(row) for row in model.space.spread(10_000)]
    start = time.process_time()
    model.table(designs)
    print(f"Every metric of {len(designs):,} designs: {time.process_time() - start:.2f} CPU s")
    start = time.process_time()
    for design in designs[:200]:
        model.at(design)
    print(f"Every metric of one design: {1000 * (time.process_time() - start) / 200:.1f} CPU ms")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pool", type=Path)
    study, pool = Study.open(BUNDLED_STUDY), Study.open(parser.parse_args().pool)
    model = open_metrics(study)
    speed(model)
    intervals(study, model, pool)
    rows = [model.at(case.design, pool.solution(case)) for case in pool.select("high", "test")]
    for name, text in PROBLEMS.items():
        optima(model, rows, name, text.strip().splitlines())


if __name__ == "__main__":
    main()
