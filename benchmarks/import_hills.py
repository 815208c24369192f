"""The periodic hills of Xiao et al. (2020), written as CSV files and imported as a user would.

    python -m benchmarks.import_hills periodic_hills.npz

The file holds `params` (cases, 3), `xy` (cases, cells, 2), `u_rans` and `u_dns` (cases, cells). All RANS runs
and 8 well-spread DNS runs train; the other DNS runs are predicted at their own cells.
"""

import argparse
import time
import warnings
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from flamelens.analysis.errors import interval_width
from flamelens.workflows.importing.study import import_study
from flamelens.workflows.importing.summary import summary_of
from flamelens.workflows.models import train
from flamelens.workflows.predict import OutsideFluidWarning, predict_at

NAMES = ("width", "length", "height")


def well_spread(designs, count):
    """From the most central design, each next one is the farthest from those before."""
    unit = (designs - designs.min(axis=0)) / np.ptp(designs, axis=0)
    chosen = [int(np.linalg.norm(unit - 0.5, axis=1).argmin())]
    while len(chosen) < count:
        chosen.append(int(np.linalg.norm(unit[:, None] - unit[chosen], axis=-1).min(axis=1).argmax()))
    return chosen


def write_cases(folder, data, chosen, *, shuffle, unseen):
    rows = [",".join(["file", "fidelity", "split", *NAMES])]
    for index, design in enumerate(data["params"]):
        order = np.random.default_rng(index).permutation(data["xy"].shape[1]) if shuffle else slice(None)
        for fidelity, key in (("low", "u_rans"), ("high", "u_dns")):
            table = np.column_stack([data["xy"][index], data[key][index]])[order]
            np.savetxt(folder / f"{key}_{index}.csv", table, "%.8g", ",", header="x,y,u", comments="")
            split = "train" if fidelity == "low" or index in chosen else "test"
            if index not in unseen:
                rows.append(",".join([f"{key}_{index}.csv", fidelity, split, *map(str, design)]))
    (folder / "cases.csv").write_text("\n".join(rows))


def relative_l2(values, truth):
    return 100 * np.linalg.norm(values - truth) / np.linalg.norm(truth)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--runs", type=int, default=8)
    parser.add_argument("--shuffle", action="store_true", help="shuffle rows, which hides the topology")
    parser.add_argument(
        "--unseen", action="store_true", help="score every third other design, and import none of its files"
    )
    parser.add_argument("--keep", type=Path, help="a folder for the files and the study")
    options = parser.parse_args()
    warnings.simplefilter("ignore", OutsideFluidWarning)  # they are counted
    data = dict(np.load(options.data))
    chosen = well_spread(data["params"], options.runs)
    held_out = [index for index in range(len(data["params"])) if index not in chosen]
    held_out = held_out[::3] if options.unseen else held_out
    with TemporaryDirectory() as scratch:
        folder = options.keep or Path(scratch)
        folder.mkdir(exist_ok=True)
        write_cases(folder, data, chosen, shuffle=options.shuffle, unseen=held_out if options.unseen else ())
        start = time.process_time()
        study = import_study(folder / "cases.csv", folder / "study", replace_cases=True).study
        train(study)
        print(
            *summary_of(study), f"Imported and trained in {time.process_time() - start:.1f} CPU s", sep="\n"
        )
        for model in ("kriging", "kriging-high"):
            errors, covered, empty = [], [], []
            for index in held_out:
                design = dict(zip(NAMES, data["params"][index].tolist(), strict=True))
                found = predict_at(study, design, folder / f"u_dns_{index}.csv", model=model)
                truth, values = found.source.fields["u"].values, found.fields["u"]
                known = np.isfinite(values)  # a blended wall can cut off a few cells
                errors.append(relative_l2(values[known], truth[known]))
                empty.append(1 - known.mean())
                covered.append(np.mean(np.abs(values - truth) <= interval_width() * found.fields["u_std"]))
            print(
                f"{model}: relative L2 {np.mean(errors):.2f} % on {len(errors)} DNS runs, "
                f"worst {max(errors):.2f} %; "
                f"the 90 % interval covers {np.mean(covered):.0%}; "
                f"{np.mean(empty):.1%} of cells are left empty"
            )
    print(
        f"RANS alone: {np.mean([relative_l2(data['u_rans'][i], data['u_dns'][i]) for i in held_out]):.2f} %"
    )


if __name__ == "__main__":
    main()
