import numpy as np
import pytest
from scipy.stats import qmc

from flamelens.paths import BUNDLED_STUDY
from flamelens.study.cases import PlannedCase
from flamelens.study.description import Description, Field, Parameter
from flamelens.study.geometry import Axis, BlockGeometry, Edge, Region
from flamelens.study.solution import Grid, Solution
from flamelens.study.store import Study

# A step whose position `a` moves, with fields known in closed form. `fixed` never varies.
STEP = Description(
    title="Step",
    truth="Formulas, for tests.",
    solver=None,
    parameters=(
        Parameter("a", "Step", "m", 0, 1, 0.5),
        Parameter("b", "Gain", "", 1, 2, 1.5),
        Parameter("fixed", "Fixed", "", 3, 3, 3),
    ),
    fields=(Field("wave", "Wave", "", lower=0.0), Field("flat", "Flat", "")),
    extras=(),
    geometry=BlockGeometry(
        Axis("x", "m", (Edge(-2), Edge(0, "a", -1), Edge(0), Edge(4)), (-2, 4)),
        Axis("y", "m", (Edge(0), Edge(1), Edge(2)), (0, 2)),
        fluid=((True, False), (True, True), (True, True)),
        axisymmetric=False,
    ),
    regions=(
        Region("Inlet", Edge(-2), Edge(0, "a", -1)),
        Region("Gap", Edge(0, "a", -1), Edge(0)),
        Region("Wake", Edge(0), Edge(4)),
    ),
    isolines=(),
)


def step_solution(design, cells=8, bias=0.0):
    x_edges = STEP.geometry.x.edges_at(design)
    x_faces = np.unique(np.interp(np.linspace(0, 3, 3 * cells + 1), range(4), x_edges))
    shape = Grid(x_faces, np.linspace(0, 2, 2 * cells + 1), None)
    fluid = STEP.geometry.fluid_at(design, shape.x, shape.y)
    wave = 3 + bias + design["b"] * np.sin(shape.x[:, None] / 2 + 3 * design["a"]) * np.cos(shape.y / 2)
    fields = {"wave": np.where(fluid, wave, np.nan), "flat": np.where(fluid, 7.0, np.nan)}
    return Solution(Grid(shape.x_faces, shape.y_faces, fluid), fields)


@pytest.fixture
def step_truth():
    return step_solution


@pytest.fixture
def step_study(tmp_path):
    """Builds a study of the step, with that many designs in each set."""

    def build(*, low=0, high=0, test=0):
        study = Study(tmp_path / "step", STEP)
        for seed, (fidelity, split, count) in enumerate(
            [("low", "train", low), ("high", "train", high), ("high", "test", test)]
        ):
            for index, (a, b) in enumerate(qmc.Halton(2, rng=seed).random(count).tolist()):
                design = {"a": a, "b": 1 + b, "fixed": 3.0}
                solution = (
                    step_solution(design) if fidelity == "high" else step_solution(design, cells=4, bias=0.5)
                )
                planned = PlannedCase(
                    f"{fidelity}-{split}-{index}", design, fidelity, split, f"{fidelity} {split}"
                )
                study = study.add(
                    planned, solution, origin="formulas", cost=1.0 if fidelity == "high" else 0.01
                )
        return study

    return build


@pytest.fixture(scope="session")
def bundled():
    return Study.open(BUNDLED_STUDY)
