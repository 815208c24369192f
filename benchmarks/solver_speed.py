"""How long a solve takes, in a running program and from the command line.

python -m benchmarks.solver_speed
"""

import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from flamelens.simulation.sampling import latin_hypercube
from flamelens.workflows.solve import solve


def warm_seconds(fidelity):
    solve({}, fidelity)
    seconds = []
    for design in latin_hypercube(10, seed=(0,)):
        start = time.process_time()
        solve(design, fidelity)
        seconds.append(time.process_time() - start)
    return np.median(seconds), max(seconds)


def command_seconds(fidelity, *, cold):
    """CPU seconds of `flamelens solve`. A cold one compiles the kernels and builds the table."""
    with tempfile.TemporaryDirectory() as folder:
        caches = {"NUMBA_CACHE_DIR": folder, "XDG_CACHE_HOME": folder} if cold else {}
        command = [Path(sys.executable).with_name("flamelens"), "solve", "--fidelity", fidelity]
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        subprocess.run(
            [*command, "-o", f"{folder}/a.csv"], env=os.environ | caches, capture_output=True, check=True
        )
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main():
    medians = {}
    for fidelity in ("low", "high"):
        medians[fidelity], longest = warm_seconds(fidelity)
        print(f"{fidelity}: median {medians[fidelity]:.2f} CPU s over 10 designs, longest {longest:.2f}")
        print(f"{fidelity}: the whole command {command_seconds(fidelity, cold=False):.2f} CPU s")
    print(f"high over low: {medians['high'] / medians['low']:.0f}")
    print(f"low, the first command ever: {command_seconds('low', cold=True):.1f} CPU s")


if __name__ == "__main__":
    main()
