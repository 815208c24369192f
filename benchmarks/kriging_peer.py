"""Kriging against SMT's multi-fidelity kriging (MFK) on POD modes of the same cases.

    pip install smt
    OMP_NUM_THREADS=1 python -m benchmarks.kriging_peer [STUDY] [--aligned] [--modes N] [--kernel NAME]

Fit times are CPU seconds from cases in memory. `--aligned` lends SMT our alignment in place of the raster.
"""

import argparse
import time
import warnings
from pathlib import Path

import numpy as np
from smt.applications import MFK

from flamelens.analysis.evaluation import held_out_sets, score_models
from flamelens.models.kriging.model import KrigingModel
from flamelens.models.protocol import Prediction
from flamelens.paths import BUNDLED_STUDY
from flamelens.study.resampling import interpolate, raster
from flamelens.study.store import Study
from flamelens.trainers.kriging.levels import align_cases, fit_fusions, fit_level


class Raster:
    """Cases on the raster. Fluid values run on into the solids, which keeps walls out of the modes."""

    def __init__(self, geometry):
        self.geometry = geometry

    def gather(self, design, grid, values):
        cells = raster(self.geometry, design)
        values = interpolate(values, grid, cells.x, cells.y)
        last_known = np.maximum.accumulate(np.isfinite(values) * np.arange(values.shape[-1]), axis=-1)
        return np.take_along_axis(values, last_known, axis=-1).reshape(len(values), -1)

    def scatter(self, design, values):
        cells = raster(self.geometry, design)
        return cells, np.where(cells.fluid, values.reshape(-1, *cells.fluid.shape), np.nan)


class SmtModel:
    """One MFK for each amplitude of a POD of both fidelities together."""

    def __init__(self, study, layout):
        self.description, self.layout = study.description, layout
        self.names = [field.name for field in study.description.fields]
        cases = study.select("low", "train") + study.select("high", "train")
        self.high = np.array([case.fidelity == "high" for case in cases])
        self.designs = np.array([self.description.unit_cube(case.design) for case in cases])
        snapshots = []
        for case in cases:
            solution = study.solution(case)
            fields = np.stack([solution.fields[name] for name in self.names])
            snapshots.append(layout.gather(case.design, solution.grid, fields))
        self.snapshots = np.stack(snapshots, axis=1)

    def fit(self, modes, kernel):
        self.fields = []
        for values in self.snapshots:
            # About the HF mean, and with both fidelities weighing the same, so that the modes serve HF.
            mean = values[self.high].mean(axis=0)
            centred = values - np.where(self.high[:, None], mean, values[~self.high].mean(axis=0))
            weighted = centred / np.sqrt(np.where(self.high, self.high.sum(), (~self.high).sum()))[:, None]
            basis = np.linalg.eigh(weighted @ weighted.T)[1][:, -modes:].T @ weighted
            basis /= np.linalg.norm(basis, axis=1, keepdims=True)
            models = []
            for amplitude in basis @ centred.T:
                model = MFK(theta0=[1.0] * self.designs.shape[1], corr=kernel, print_global=False)
                model.set_training_values(self.designs[~self.high], amplitude[~self.high], name=0)
                model.set_training_values(self.designs[self.high], amplitude[self.high])
                model.train()
                models.append(model)
            self.fields.append((mean, basis, models))

    def predict(self, design):
        point = self.description.unit_cube(design)[None]
        values = [
            np.clip(
                mean + [model.predict_values(point).item() for model in models] @ basis,
                field.lower,
                field.upper,
            )
            for field, (mean, basis, models) in zip(self.description.fields, self.fields, strict=True)
        ]
        grid, fields = self.layout.scatter(design, np.array(values))
        return Prediction(
            grid, dict(zip(self.names, fields, strict=True)), dict(zip(self.names, 0 * fields, strict=True))
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("study", nargs="?", type=Path, default=BUNDLED_STUDY)
    parser.add_argument("--aligned", action="store_true")
    parser.add_argument("--modes", type=int, default=24)
    parser.add_argument("--kernel", default="squar_exp")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    study = Study.open(options.study)
    low, high = (align_cases(study, study.select(fidelity, "train")) for fidelity in ("low", "high"))
    peer = SmtModel(study, high.alignment if options.aligned else Raster(study.description.geometry))

    start = time.process_time()
    low_level, high_level = fit_level(low), fit_level(high)
    ours = KrigingModel.of(study.description, high_level, low_level, fit_fusions(high, high_level, low_level))
    middle = time.process_time()
    peer.fit(options.modes, options.kernel)
    our_time, peer_time = middle - start, time.process_time() - middle

    evaluation = score_models(
        study, {"kriging": ours, "SMT": peer}, next(iter(held_out_sets(study).values()))
    )
    means = evaluation.geometric_mean()
    print(evaluation.overall().assign(all=means).round(2))
    print(f"Error: SMT's is {means['SMT'] / means['kriging']:.2f} times ours")
    print(f"Fit: {our_time:.2f} s against {peer_time:.1f} s, {peer_time / our_time:.0f} times faster")


if __name__ == "__main__":
    main()
