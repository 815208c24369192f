"""A study in closed form. On the left half f = a + 2 b + 1; on the right, f = (a - 0.3)² + (1 - b)² + 1."""

import numpy as np
from scipy.stats import qmc

from flamelens.study.cases import PlannedCase
from flamelens.study.description import Description, Field, Parameter
from flamelens.study.geometry import Axis, BlockGeometry, Edge, Region
from flamelens.study.solution import Grid, Solution
from flamelens.study.store import Study
from flamelens.workflows.models import train

MARKUP = "<script>alert(1)</script>"
PLATE = Description(
    title=f"Plate {MARKUP}",
    truth="Formulas, for tests.",
    solver=None,
    parameters=(
        Parameter("a", "First", "m", 0, 1, 0.5),
        Parameter("b", MARKUP, "", 0, 1, 0.5),
        Parameter("=fixed", "Fixed", "", 3, 3, 3),
    ),
    fields=(Field("f", "Height", "m"), Field("flat", "Flat", f"</script>{MARKUP}")),
    extras=(),
    geometry=BlockGeometry(
        Axis("x", "m", (Edge(0), Edge(2)), (0, 2)),
        Axis("y", "m", (Edge(0), Edge(1)), (0, 1)),
        fluid=((True,),),
        axisymmetric=False,
    ),
    regions=(
        Region("Left", Edge(0), Edge(1)),
        Region("Right", Edge(1), Edge(2)),
        Region("Nowhere", Edge(5), Edge(6)),
    ),
    isolines=(),
)


def plate_study(folder, *, high, test):
    grid, study = (
        Grid(np.linspace(0, 2, 9), np.linspace(0, 1, 4), np.ones((8, 3), bool)),
        Study(folder, PLATE),
    )
    for index, (a, b) in enumerate(qmc.Halton(2, rng=0).random(high + test).tolist()):
        f = np.where(grid.x < 1, a + 2 * b + 1, (a - 0.3) ** 2 + (1 - b) ** 2 + 1)[:, None] * np.ones(3)
        split = "train" if index < high else "test"
        planned = PlannedCase(f"case-{index}", {"a": a, "b": b, "=fixed": 3.0}, "high", split, split)
        study = study.add(planned, Solution(grid, {"f": f, "flat": 0 * f + 7}), origin="formulas", cost=None)
    train(stored := Study.open(folder))
    return stored
