"""The automatic beta against the best in hindsight, and the morphed source against the paper's method.

    python -m benchmarks.manifold_accuracy [--root DIR] [--fuel NAME ...] [--temperature K ...] [--csv F]

Every target temperature, both kinds of sparsity and every sample size. `manifold_assets` fills a `--root`.
"""

import argparse
from dataclasses import asdict
from itertools import product
from pathlib import Path

import pandas as pd

from flamelens.cli.terminal import progress_bar
from flamelens.trainers.manifold.settings import MORPHED, PAPER
from flamelens.workflows.manifold.bundled import BUNDLED_FLAMES, SIZES, TARGET_TEMPERATURES, Experiment

METHODS = {"paper": PAPER, "morph": MORPHED}


def fuel_parser(description):
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--root", type=Path, default=BUNDLED_FLAMES)
    parser.add_argument("--fuel", nargs="+", help="Default: every folder in the root.")
    return parser


def fuels_of(options):
    return options.fuel or sorted(folder.name for folder in options.root.iterdir() if folder.is_dir())


def measure(experiment):
    trial = experiment.trial()
    row = asdict(experiment) | asdict(trial.baselines)
    for name, method in METHODS.items():
        curve, beta = trial.curve(method), trial.auto_beta(method)
        row |= {f"{name}_best": curve.best_error, f"{name}_best_beta": curve.best_beta}
        row |= {f"{name}_auto": trial.error_at(beta, method), f"{name}_auto_beta": beta}
    return row


def summarise(cases):
    kind = cases.sparsity.where(
        cases.sparsity == "probes", cases["size"].map(lambda n: "1 flame" if n == 1 else "2-10 flames")
    )
    baseline = cases[["no_transfer", "source_pca"]].min(axis=1)
    for name in METHODS:
        ratios = pd.DataFrame(
            {
                "over best beta": cases[f"{name}_auto"] / cases[f"{name}_best"],
                "over better baseline": cases[f"{name}_auto"] / baseline,
            }
        )
        print(f"\nAutomatic beta, {name}: on average {ratios['over best beta'].mean():.3f} times the best")
        print(ratios.groupby(kind).agg(["mean", "max", "count"]).round(3))
    excess = cases[["morph_auto", "paper_best"]].sub(cases.all_data_pca, axis=0)
    totals = excess.groupby([cases.fuel, kind]).sum()
    print("\nExcess over all-data PCA: morph at its automatic beta, over the paper's method at its best")
    print((totals.morph_auto / totals.paper_best).unstack().round(2))
    print(f"Morph is the better in {(cases.morph_auto < cases.paper_best).sum()} of {len(cases)} cases;")
    print(f"at worst it leaves {(cases.morph_auto / cases.paper_best).max():.3f} times the error.")
    one = cases[kind == "1 flame"].set_index(["fuel", "temperature"])
    shown = one[["no_transfer", "target_pca", "source_pca", "paper_best", "morph_auto", "all_data_pca"]]
    gains = {f"gain_{name}": one.no_transfer / one[f"{name}_best"] for name in METHODS}
    print("\nOne target flame", shown.assign(**gains).round(4).to_string(), sep="\n")


def main():
    parser = fuel_parser(__doc__)
    parser.add_argument("--csv", type=Path)
    parser.add_argument("--temperature", type=int, nargs="+", default=TARGET_TEMPERATURES)
    options = parser.parse_args()
    experiments = [
        Experiment(fuel, sparsity, size, temperature, root=options.root)
        for fuel, temperature, sparsity in product(fuels_of(options), options.temperature, SIZES)
        for size in SIZES[sparsity]
    ]
    rows = []
    with progress_bar("Cases") as progress:
        for experiment in experiments:
            rows.append(measure(experiment))
            progress(len(rows), len(experiments))
    cases = pd.DataFrame(rows).drop(columns="root")
    if options.csv:
        cases.to_csv(options.csv, index=False)
    summarise(cases)


if __name__ == "__main__":
    main()
