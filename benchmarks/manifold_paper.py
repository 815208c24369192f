"""Our figure for each claim of the manifold paper, by the paper's own method.

python -m benchmarks.manifold_paper [--root DIR] [--fuel NAME ...]
"""

from dataclasses import replace

import numpy as np
import pandas as pd

from benchmarks.manifold_accuracy import fuel_parser, fuels_of
from flamelens.analysis.manifold.errors import nrmse, squared_errors
from flamelens.models.manifold.autoencoder import Autoencoder
from flamelens.models.manifold.moments import Moments, cumulative_variance
from flamelens.trainers.manifold.closed_form import fit_closed_form
from flamelens.trainers.manifold.sample_sizes import compare_last_modes, compare_sizes, size_without_transfer
from flamelens.trainers.manifold.settings import PAPER
from flamelens.trainers.manifold.task import pca
from flamelens.workflows.manifold.bundled import Experiment


def by_size(experiment):
    trials = experiment.at_every_size()
    results, source = compare_sizes(trials, PAPER), trials[3].task.source
    print(f"Few {experiment.sparsity}: {source.modes} modes of {len(source.moments.mean)} scalars", end="; ")
    print(f"the first three hold {cumulative_variance(source.moments.scatter)[2]:.1%}")
    rows = {
        result.size: {
            "no transfer": result.baselines.no_transfer,
            "beta 1e-8": result.curve.errors[1],
            "beta 1": result.curve.errors[-1],
            "best": result.curve.best_error,
            "best beta": result.curve.best_beta,
            "gain": result.baselines.no_transfer / result.curve.best_error,
            "size without": size_without_transfer(results, result.curve.best_error),
            "L2 over best": result.best_penalty / result.curve.best_error,
            "source PCA": result.baselines.source_pca,
            "all data": result.baselines.all_data_pca,
            "mode 1 cosine": abs(
                pca(trials[result.size].task.data, 1).weights[:, 0] @ trials[3].all_data_pca.weights[:, 0]
            ),
        }
        for result in results
    }
    print(pd.DataFrame(rows).T.astype(float).to_string(float_format="{:.3g}".format))


def one_flame(experiment):
    trial = experiment.trial()
    task, best = trial.task, trial.curve(PAPER).best_beta
    model, none = task.fit(best, PAPER).model, task.fit(0.0, PAPER).model
    held = fit_closed_form(replace(task.problem(0.0, PAPER), infer_noise=False)).model
    print(
        f"One flame: gain if beta = 0 holds the source's sigma, {trial.error(held) / trial.error(model):.1f}"
    )
    about_sample = [nrmse(m, trial.test_moments, about=task.data.mean) for m in (none, model)]
    print("  NRMSE about the sample's mean, no transfer and best: {:.4f}, {:.4f}".format(*about_sample))
    errors, rows = (
        squared_errors(model, trial.test_moments),
        np.concatenate([trial.scaling.rows(f) for f in trial.test]),
    )
    worst = [
        f"{trial.scaling.names[i]} {errors[i] / errors.sum():.0%} (range x{np.ptp(rows[:, i]):.1f})"
        for i in errors.argsort()[::-1][:4]
    ]
    print("  error carried by", ", ".join(worst))
    inside = abs(model.reconstruct(rows) - rows) < 2 * model.spread(rows)
    print(f"  inside two standard deviations: {inside.mean():.1%}")
    print("  last modes:", {n: round(c.best_error, 4) for n, c in compare_last_modes(trial, PAPER).items()})
    own = Autoencoder.exact(task.source.moments.mean, task.source.components)
    by_flame = [nrmse(own, Moments.of(flame), about=own.centre) for flame in task.source.flames]
    print(f"  the source's NRMSE by flame: {min(by_flame):.4f} to {max(by_flame):.4f}")


def uncertainty(experiment):
    for size in (1, 10):
        trial = experiment.at_size(size).trial()
        noises = trial.curve(replace(PAPER, infer_noise=True), (1e-8, 1e-4, 1e-2, 1.0)).noises
        variances = trial.task.fit(trial.curve(PAPER).best_beta, PAPER).model.variances
        print(
            f"{size} flames: sigma at beta 1e-8, 1e-4, 1e-2, 1: {noises.round(5)}; median variance "
            f"{np.median(variances):.2g}, "
            f"last mode's over first's {np.median(variances[:, -1] / variances[:, 0]):.0f}"
        )


def similarity(experiment):
    for temperature in (450, 600):
        curves = {
            n: replace(experiment, size=n, temperature=temperature).trial().curve(PAPER) for n in (1, 3, 10)
        }
        print(
            f"To {temperature} K:", {n: f"{c.best_error:.4f} at {c.best_beta:.2g}" for n, c in curves.items()}
        )


def main():
    options = fuel_parser(__doc__).parse_args()
    for fuel in fuels_of(options):
        print(f"\n== {fuel}")
        flames = Experiment(fuel, root=options.root)
        for report in (by_size, one_flame, uncertainty, similarity):
            report(flames)
        by_size(replace(flames, sparsity="probes"))


if __name__ == "__main__":
    main()
