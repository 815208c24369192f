"""Two made-up studies of a reacting jet in a nozzle whose wall moves. No model was tuned on them.

The large one holds 16 times the bundled study's cells, and goes through `import` as a user's would.
"""

from dataclasses import dataclass

import numpy as np
import pyvista as pv
from scipy.stats import qmc

RANGES = {"speed [m/s]": (10, 40), "throat [mm]": (12, 18), "swirl": (0, 1), "preheat [K]": (300, 600)}
LENGTH, HEIGHT = 100.0, 20.0


@dataclass(frozen=True)
class Size:
    """`cells` are along and across a high-fidelity mesh. A low-fidelity one has a third as many each way."""

    low: int
    high: int
    test: int
    cells: tuple[int, int]


SIZES = {"small": Size(16, 6, 3, (60, 30)), "large": Size(900, 100, 50, (360, 150))}


def nozzle(design, cells, *, smearing):
    speed, throat, swirl, preheat = design
    along, across = np.meshgrid(*(np.linspace(0, 1, count + 1) for count in cells), indexing="ij")
    wall = HEIGHT - (HEIGHT - throat) * np.exp(-(((along - 0.4) / 0.2) ** 2))
    mesh = pv.StructuredGrid(LENGTH * along, wall * np.sin(np.pi / 2 * across), 0 * along)
    x, y, _ = (mesh.cell_centers().points / [LENGTH, HEIGHT, 1]).T
    width = smearing * (0.06 + (0.15 + 0.2 * swirl) * x) * (25 / speed) ** 0.3
    jet = np.exp(-((y / width) ** 2)) / (1 + 2 * x * (1 + swirl))
    burnt = np.exp(-(((jet - 0.3) / 0.18) ** 2)) * np.tanh(15 * jet)
    fields = {
        "T [K]": preheat + 1700 * burnt,
        "Z": jet,
        "Y_OH": 0.01 * burnt**4,
        "u [m/s]": speed * (0.2 + jet) * HEIGHT / throat,
        "k [m^2/s^2]": 0.02 * speed**2 * jet * (1 - jet),
    }
    mesh.cell_data.update({name: values.astype(np.float32) for name, values in fields.items()})
    return mesh


def write_cases(folder, size):
    """Gives the table of cases."""
    folder.mkdir(parents=True, exist_ok=True)
    lines = [",".join(["file", "fidelity", "split", *RANGES])]
    sets = (("low", "train", size.low), ("high", "train", size.high), ("high", "test", size.test))
    for seed, (fidelity, split, count) in enumerate(sets):
        points = qmc.LatinHypercube(len(RANGES), rng=seed).random(count)
        for design in qmc.scale(points, *zip(*RANGES.values(), strict=True)).round(3).tolist():
            coarse, name = fidelity == "low", f"{len(lines)}.vts"
            cells = [count // 3 if coarse else count for count in size.cells]
            nozzle(design, cells, smearing=1.4 if coarse else 1).save(folder / name)
            lines.append(",".join([name, fidelity, split, *map(str, design)]))
    (folder / "cases.csv").write_text("\n".join(lines))
    return folder / "cases.csv"
