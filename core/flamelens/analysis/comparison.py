"""A prediction beside whatever truth there is at the very same design."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from flamelens.arrays import Floats
from flamelens.models.protocol import FieldModel, Prediction
from flamelens.study.cases import Case, Fidelity
from flamelens.study.geometry import Design
from flamelens.study.resampling import resample
from flamelens.study.solution import Solution
from flamelens.study.store import Study

FIDELITIES: tuple[Fidelity, ...] = ("low", "high")
_ROLES = {"train": "training case", "test": "held-out case", "display": "not trained on"}


@dataclass(frozen=True)
class Truth:
    """`role` says whether the models have seen it."""

    solution: Solution
    role: str


@dataclass(frozen=True)
class Comparison:
    prediction: Prediction
    truths: Mapping[Fidelity, Truth]

    def error(self, field: str) -> Floats:
        """Prediction minus HF truth, on the prediction's grid."""
        truth = self.truths["high"].solution
        return self.prediction.fields[field] - resample(truth.fields[field], truth.grid, self.prediction.grid)


def compare(
    study: Study, model: FieldModel, design: Design, solved: Mapping[Fidelity, Solution]
) -> Comparison:
    """`solved` holds solutions at this design that are not part of the study."""
    truths = {fidelity: Truth(solution, "solved here") for fidelity, solution in solved.items()}
    for fidelity in FIDELITIES:
        if case := study.case_at(design, fidelity):
            truths[fidelity] = Truth(study.solution(case), _ROLES[case.split])
    return Comparison(model.predict(design), truths)


def nearest_case(study: Study, design: Design) -> Case:
    """The closest HF case, or the closest of all if there is none."""
    here = study.description.unit_cube(design)
    cases = [case for case in study.cases if case.fidelity == "high"] or study.cases
    return min(cases, key=lambda case: float(np.linalg.norm(study.description.unit_cube(case.design) - here)))
