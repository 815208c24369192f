"""Compares `suggest` with random and space-filling picks, by the fields' error on the bundled test cases.

    python -m benchmarks.design_suggest POOL

Every strategy starts from the same few runs and picks from POOL, a study of solved HF designs;
docs/design-review.md says how to make it. All use the bundled LF training cases.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.spatial.distance import cdist
from scipy.stats import gmean, qmc

from flamelens.analysis.design.acquisition import most_informative
from flamelens.analysis.errors import OVERALL, Scorer, typical_sizes
from flamelens.models.kriging.model import KrigingModel
from flamelens.paths import BUNDLED_STUDY
from flamelens.study.store import Study
from flamelens.trainers.kriging.levels import align_cases, fit_fusions, fit_level
from flamelens.workflows.design.metrics import held_out_cases
from flamelens.workflows.design.suggest import field_kernels

COUNTS = (6, 9, 12, 16, 20, 24)


class Bench:
    def __init__(self, study, pool):
        self.description, sizes = study.description, typical_sizes(study)
        self.low = fit_level(align_cases(study, study.select("low", "train")))
        self.pool = align_cases(pool, pool.select("high", "test"))
        self.points = next(iter(self.pool.snapshots.values())).designs
        self.tests = [
            (case.design, Scorer(study.description, sizes, case.design, study.solution(case)))
            for case in held_out_cases(study)
        ]

    def fit(self, chosen):
        snapshots = {
            name: replace(each, designs=each.designs[chosen], values=each.values[chosen])
            for name, each in self.pool.snapshots.items()
        }
        data = replace(self.pool, snapshots=snapshots)
        level = fit_level(data)
        return KrigingModel.of(self.description, level, self.low, fit_fusions(data, level, self.low))

    def error(self, model):
        """In percent: the mean over the cases, and the geometric mean over the fields."""
        errors = []
        for design, scorer in self.tests:
            prediction = model.predict(design)
            scores = scorer.score(prediction.grid, prediction.fields)
            errors.append([score.error for score in scores if score.region == OVERALL])
        return gmean(np.mean(errors, axis=0))


def one_by_one(score):
    """A strategy that adds whichever design has the least `score(chosen points, candidates, rng)`."""

    def grow(points, chosen, count, _model, rng):
        while len(chosen) < count:
            scores = np.array(score(points[chosen], points, rng))
            scores[chosen] = np.inf
            chosen = [*chosen, int(scores.argmin())]
        return chosen

    return grow


def suggested(points, chosen, count, model, _rng):
    return chosen + most_informative(field_kernels(model), points[chosen], points, count - len(chosen))[0]


STRATEGIES = {
    "suggest": suggested,
    "random": one_by_one(lambda _, points, rng: rng.random(len(points))),
    "farthest point": one_by_one(lambda chosen, points, _: -cdist(points, chosen).min(axis=1)),
    "low discrepancy": one_by_one(
        lambda chosen, points, _: [qmc.discrepancy(np.vstack([chosen, point])) for point in points]
    ),
}


def curves(bench, seed):
    rng = np.random.default_rng(seed)
    first = [int(rng.integers(len(bench.points)))]
    start = STRATEGIES["low discrepancy"](bench.points, first, COUNTS[0], None, rng)
    first_model = bench.fit(start)
    first_error, found = bench.error(first_model), []
    for name, grow in STRATEGIES.items():
        chosen, model, errors = start, first_model, [first_error]
        for count in COUNTS[1:]:
            chosen = grow(bench.points, chosen, count, model, rng)
            model = bench.fit(chosen)
            errors.append(bench.error(model))
        print(f"seed {seed}, {name}: {np.round(errors, 3)}", flush=True)
        found.append(errors)
    return found


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pool", type=Path)
    parser.add_argument("--seeds", type=int, default=5)
    options = parser.parse_args()
    bench = Bench(Study.open(BUNDLED_STUDY), Study.open(options.pool))
    errors = gmean([curves(bench, seed) for seed in range(options.seeds)], axis=0)
    print(f"\nError [%] at {COUNTS} HF runs; then the runs that `suggest` saves at those errors")
    for name, curve in zip(STRATEGIES, errors, strict=True):
        runs = np.interp(-np.log(curve), -np.log(np.minimum.accumulate(errors[0])), COUNTS, right=np.nan)
        print(f"{name:16} {np.round(curve, 2)} {np.round(100 * (1 - runs / COUNTS))[1:]} %")


if __name__ == "__main__":
    main()
