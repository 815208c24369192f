"""A small study that is not the injector: a channel with a step, two parameters and fields in closed form."""

import numpy as np

from flamelens.study.cases import PlannedCase
from flamelens.study.description import Description, Field, Parameter
from flamelens.study.geometry import Axis, BlockGeometry, Edge, Region
from flamelens.study.solution import Grid, Solution
from flamelens.study.store import Study

START, STEP, END = Edge(0.0), Edge(0.0, "step"), Edge(4.0)
CHANNEL = Description(
    title="Channel",
    truth="A formula, for tests.",
    solver=None,
    parameters=(
        Parameter("speed", "Speed", "m/s", 1.0, 2.0, 1.5),
        Parameter("step", "Step", "m", 1.0, 2.0, 1.5),
    ),
    fields=(Field("u", "Velocity", "m/s"), Field("dye", "Dye", "", lower=0.0, upper=1.0)),
    extras=(),
    geometry=BlockGeometry(
        x=Axis("x", "m", (START, STEP, END), extent=(0.0, 4.0)),
        y=Axis("y", "m", (Edge(0.0), Edge(0.5), Edge(1.0)), extent=(0.0, 1.0)),
        fluid=((True, False), (True, True)),
        axisymmetric=False,
    ),
    regions=(Region("Inlet", START, STEP), Region("Wake", STEP, END)),
    isolines=(),
)


def channel_study(folder, *, low, high, description=CHANNEL):
    """The high fidelity is faster and has more dye than the low."""
    study, rng = Study(folder, description).save(), np.random.default_rng(0)
    for fidelity, count, gain in (("low", low, 1.0), ("high", high, 1.5)):
        for number in range(count):
            design = {"speed": rng.uniform(1, 2), "step": rng.choice([1.0, 1.25, 1.5, 1.75, 2.0]).item()}
            faces = np.linspace(0, 4, 17), np.linspace(0, 1, 9)
            x, y = (0.5 * (edges[1:] + edges[:-1]) for edges in faces)
            grid = Grid(*faces, description.geometry.fluid_at(design, x, y))
            x = x[:, None]
            formulas = {
                "u": gain * design["speed"] * (2 - y + 0 * x),
                "dye": np.clip(gain * (x / 2 - y), 0, 1),
            }
            fields = {f.name: np.where(grid.fluid, formulas[f.name], np.nan) for f in description.fields}
            planned = PlannedCase(f"{fidelity}-{number}", design, fidelity, "train", fidelity)
            study = study.add(planned, Solution(grid, fields), origin="formula", cost=None)
    return study
