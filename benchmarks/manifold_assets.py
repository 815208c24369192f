"""Rebuilds the bundled flames, or those of another fuel for the other manifold benchmarks.

    python -m benchmarks.manifold_assets
    python -m benchmarks.manifold_assets --root flames --fuel blend gri30.yaml CH4:0.5,H2:0.3,CO:0.2

Flames already there are kept, so delete a folder to solve it again.
"""

import argparse
from pathlib import Path

from flamelens.cli.terminal import progress_bar
from flamelens.simulation.fuels import FUELS
from flamelens.workflows.manifold.bundled import BUNDLED_FLAMES, TEMPERATURES, flame_folder
from flamelens.workflows.manifold.flames import solve_flames


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--root", type=Path, default=BUNDLED_FLAMES)
    parser.add_argument("--fuel", nargs=3, metavar=("NAME", "MECHANISM", "MIX"))
    parser.add_argument("--workers", type=int)
    options = parser.parse_args()
    fuels = [options.fuel] if options.fuel else [(f.key, f.mechanism, f.mixture) for f in FUELS.values()]
    for name, mechanism, mixture in fuels:
        for temperature in TEMPERATURES:
            with progress_bar(f"{name}, {temperature} K") as progress:
                sweep = solve_flames(
                    flame_folder(name, temperature, options.root),
                    mechanism=mechanism,
                    fuel=mixture,
                    temperature=float(temperature),
                    compress=True,
                    workers=options.workers,
                    progress=progress,
                )
            for failure in sweep.record.failures:
                print(f"{name}, {temperature} K, phi {failure.equivalence_ratio:g}: {failure.reason}")


if __name__ == "__main__":
    main()
