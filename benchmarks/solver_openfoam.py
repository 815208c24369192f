"""CPU time of simpleFoam and of our solver to the same answer on the pipe expansion.

    python -m benchmarks.solver_openfoam CASE

CASE is the OpenFOAM case's folder (docs/validation.md describes it). Needs Debian's `openfoam`.
Each code is timed from a cold flow field until u is within 0.1 % of its own converged u, writing nothing.
"""

import argparse
import os
import re
import resource
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
import pyvista as pv
from threadpoolctl import threadpool_limits

from flamelens.simulation.rans.solver import solve_flow
from flamelens.simulation.validation import pipes

SETTLED = 1e-3
REPEATS = 3
# Dimensions, inlet value, wall condition. The whole field starts at the inlet's value, but at rest.
FIELDS = {
    "U": ("0 1 -1 0 0 0 0", "(30 0 0)", "noSlip"),
    "p": ("0 2 -2 0 0 0 0", "0", "zeroGradient"),
    "k": ("0 2 -2 0 0 0 0", "3.375", "kqRWallFunction"),
    "epsilon": ("0 2 -3 0 0 0 0", "291.1", "epsilonWallFunction"),
    "nut": ("0 2 -1 0 0 0 0", "0", "nutkWallFunction"),
}


def header(kind, name):
    return f"FoamFile{{version 2.0; format ascii; class {kind}; object {name};}}\n"


def prepare(source, case, relaxation):
    for folder in ("constant", "system"):
        shutil.copytree(source / folder, case / folder, copy_function=shutil.copyfile)
        (case / folder).chmod(0o755)
    solution = case / "system" / "fvSolution"
    factors = f'relaxationFactors{{equations{{".*" {relaxation};}}}}\n'
    solution.write_text(re.sub(r"relaxationFactors.*", factors, solution.read_text(), flags=re.DOTALL))
    (case / "case.foam").touch()
    (case / "0").mkdir()
    for name, (dimensions, value, wall) in FIELDS.items():
        ends = {"p": ("zeroGradient", "fixedValue"), "nut": ("calculated", "calculated")}
        inlet, outlet = ends.get(name, ("fixedValue", "zeroGradient"))
        kinds = {"inlet": inlet, "outlet": outlet, "walls": wall, '"(front|back)"': "wedge"}
        patches = "".join(f"{patch}{{type {kind}; value uniform {value};}}" for patch, kind in kinds.items())
        (case / "0" / name).write_text(
            header("volVectorField" if name == "U" else "volScalarField", name)
            + f"dimensions [{dimensions}]; internalField uniform {'(0 0 0)' if name == 'U' else value};\n"
            + f"boundaryField{{{patches}}}\n"
        )


def simple_foam(case, iterations, write_every):
    """CPU seconds."""
    (case / "system" / "controlDict").write_text(
        header("dictionary", "controlDict")
        + f"application simpleFoam; startFrom startTime; startTime 0; stopAt endTime; endTime {iterations};\n"
        + f"deltaT 1; writeControl timeStep; writeInterval {write_every}; writeFormat binary;\n"
    )
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    environment = {"WM_PROJECT_DIR": "/usr/share/openfoam"} | os.environ
    subprocess.run(["simpleFoam", "-case", case], env=environment, stdout=subprocess.DEVNULL, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def time_theirs(source, relaxation, grid):
    """CPU seconds, iterations, and the converged u on our grid."""
    with tempfile.TemporaryDirectory() as folder:
        case = Path(folder)
        prepare(source, case, relaxation)
        simple_foam(case, iterations=1500, write_every=20)
        reader = pv.OpenFOAMReader(case / "case.foam")
        reader.skip_zero_time = True
        history = {}
        for iteration in reader.time_values:
            reader.set_active_time_value(iteration)
            mesh = reader.read()["internalMesh"]
            history[int(iteration)] = np.array(mesh.cell_data["U"][:, 0])
        final = history[max(history)]
        needed = min(step for step, u in history.items() if pipes.relative_l2(u, final) < SETTLED)
        seconds = min(simple_foam(case, needed, write_every=needed + 1) for _ in range(REPEATS))
    return seconds, needed, pipes.on_grid(grid, np.column_stack([mesh.cell_centers().points[:, :2], final]))


def time_ours(problem):
    """CPU seconds with compiled kernels, iterations, and the converged u."""
    final = solve_flow(problem, tolerance=1e-6).axial_velocity
    tolerance = 0.05
    while pipes.relative_l2(solve_flow(problem, tolerance=tolerance).axial_velocity, final) >= SETTLED:
        tolerance *= 0.75
    seconds = []
    for _ in range(REPEATS):
        start = time.process_time()
        result = solve_flow(problem, tolerance=tolerance)
        seconds.append(time.process_time() - start)
    return min(seconds), result.iterations[-1], final


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("case", type=Path)
    parser.add_argument("--relaxation", type=float, nargs="+", default=[0.9, 0.95])
    options = parser.parse_args()
    problem = pipes.pipe_expansion()
    with threadpool_limits(1):
        seconds, iterations, ours = time_ours(problem)
    print(f"flamelens: {seconds:.2f} s, {iterations} iterations")
    for relaxation in options.relaxation:
        their_seconds, iterations, theirs = time_theirs(options.case, relaxation, problem.grid)
        print(
            f"simpleFoam, relaxation {relaxation}: {their_seconds:.2f} s, {iterations} iterations; "
            f"{their_seconds / seconds:.1f} times ours; u differs by {pipes.relative_l2(ours, theirs):.2%}"
        )


if __name__ == "__main__":
    main()
