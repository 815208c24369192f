"""CPU time and peak memory of `flamelens import`, which also trains, as a study grows.

    python -m benchmarks.import_scale --cases 100 1000 --cells 100000

Cases are made-up fields on one grid, as binary VTK files. A tenth of them are high-fidelity. Unix only.
"""

import argparse
import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pyvista as pv


def write_cases(folder, cases, cells, fields):
    rows = int((cells / 2.5) ** 0.5)
    grid = pv.RectilinearGrid(np.linspace(0, 2.5, cells // rows + 1), np.linspace(0, 1, rows + 1), [0.0])
    x, y, _ = grid.cell_centers().points.T.astype(np.float32)
    lines = ["file,fidelity,a,b,c"]
    for index, (a, b, c) in enumerate(np.random.default_rng(0).random((cases, 3)).tolist()):
        high = index % 10 == 0
        for field in range(fields):
            width = (0.1 + 0.1 * b) * (1 if high else 1.3)
            grid.cell_data[f"f{field}"] = (1 + c) * np.tanh((y - 0.3 - 0.2 * a * np.sin(x + field)) / width)
        grid.save(folder / f"{index}.vtk")
        lines.append(f"{index}.vtk,{'high' if high else 'low'},{a},{b},{c}")
    (folder / "cases.csv").write_text("\n".join(lines))


def measure(folder):
    program = "from flamelens.cli.main import main; main()"
    command = [sys.executable, "-c", program, "import", folder / "cases.csv", "-o", folder / "study"]
    child = subprocess.Popen(command, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        raise SystemExit("The import failed.")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / (
        1e9 if sys.platform == "darwin" else 1e9 / 1024
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", type=int, nargs="+", default=[100, 1000])
    parser.add_argument("--cells", type=int, nargs="+", default=[100_000])
    parser.add_argument("--fields", type=int, default=2)
    options = parser.parse_args()
    for cells in options.cells:
        for cases in options.cases:
            with TemporaryDirectory() as folder:
                write_cases(Path(folder), cases, cells, options.fields)
                seconds, gigabytes = measure(Path(folder))
            print(
                f"{cases:5} cases of {cells:9,} cells: {seconds:6.1f} CPU s, {gigabytes:.2f} GB", flush=True
            )


if __name__ == "__main__":
    main()
