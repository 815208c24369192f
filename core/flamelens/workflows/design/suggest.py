"""The next high-fidelity runs, and what solving them does to the error."""

import shutil
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from flamelens.analysis.design.acquisition import most_informative
from flamelens.analysis.design.space import DesignSpace
from flamelens.analysis.evaluation import score_models
from flamelens.errors import FlamelensError
from flamelens.figures.tables import csv_text
from flamelens.jobs.progress import Progress, silent, standing_at
from flamelens.models.kriging.emulator import FusedEmulator
from flamelens.models.kriging.model import KrigingModel
from flamelens.models.kriging.process import Kernel
from flamelens.study.cases import Case, PlannedCase
from flamelens.study.description import Description
from flamelens.study.geometry import Design
from flamelens.study.store import Study
from flamelens.workflows.design.metrics import held_out_cases
from flamelens.workflows.design.optimize import require_solver
from flamelens.workflows.models import DEFAULT_MODEL, open_model, train

MOST_RUNS = 200
_CANDIDATES = 600
_MOST_KERNELS = 12
_OVERHANG = 0.03


@dataclass(frozen=True)
class Suggestion:
    """Best first. `variance_left` is the share of the fields' variance expected to remain after each run."""

    designs: tuple[dict[str, float], ...]
    variance_left: tuple[float, ...]

    def csv(self, description: Description) -> str:
        """A table that `flamelens campaign --add` takes."""
        names = [parameter.name for parameter in description.parameters]
        return csv_text([names, *([design[name] for name in names] for design in self.designs)])


@dataclass(frozen=True)
class Learning:
    """Each field's mean error in percent on `tested_on` held-out cases: at first, and after each run."""

    runs: tuple[int, ...]
    errors: dict[str, list[float]]
    overall: tuple[float, ...]
    tested_on: int


def suggest(study: Study, count: int = 4) -> Suggestion:
    if not 1 <= count <= MOST_RUNS:
        raise FlamelensError(f"Cannot suggest {count} runs. Ask for 1 to {MOST_RUNS}.")
    space, model = DesignSpace(study.description.parameters), open_model(study)
    assert isinstance(model, KrigingModel)
    taken = [case.design for case in study.cases if case.fidelity == "high"]
    spread = dict.fromkeys(map(tuple, space.spread(_CANDIDATES, overhang=_OVERHANG)))
    candidates = [design for design in map(space.design, spread) if design not in taken]
    if len(candidates) < count:
        raise FlamelensError(f"The study's ranges leave room for only {len(candidates)} further designs.")
    solved = space.rows(case.design for case in study.select("high", "train"))
    picks, left = most_informative(
        field_kernels(model), space.unit(solved), space.unit(space.rows(candidates)), count
    )
    return Suggestion(tuple(candidates[pick] for pick in picks), tuple(left))


def field_kernels(model: KrigingModel) -> list[Kernel]:
    """Those over which the best fidelity's cases are interpolated."""
    kernels = []
    for each in model.emulators.values():
        parts = (each.high, each.fusion) if isinstance(each, FusedEmulator) else (each,)
        kernels += [part.process.kernel for part in parts]
    return kernels[:_MOST_KERNELS]


def run_and_learn(study: Study, designs: Sequence[Design], *, progress: Progress = silent) -> Learning:
    """Solves the designs one by one, and refits a throwaway copy of the study after each."""
    require_solver(study.description, "Run and learn")
    # Deferred: numba and Cantera are slow to import.
    from flamelens.simulation.injector import ORIGIN
    from flamelens.workflows.solve import solve

    if not (study.select("high", "train") and (tests := held_out_cases(study))):
        raise FlamelensError("Run and learn needs HF training and test cases. Add them with `campaign`.")
    scores = [_errors(study, tests)]
    with TemporaryDirectory(prefix="flamelens-") as folder:
        copy = replace(study, folder=Path(folder), case_folder=None)
        (copy.folder / "cases").mkdir()
        for case in study.cases:
            shutil.copyfile(study.path(case), copy.path(case))
        for done, design in enumerate(designs):
            report = standing_at(progress, done, len(designs))
            solution = solve(design, "high", monitor=report)
            planned = PlannedCase(f"suggested-{done}", dict(design), "high", "train", "Suggested")
            copy = copy.add(planned, solution, origin=ORIGIN, cost=None)
            train(copy, progress=report)
            scores.append(_errors(copy, tests))
    progress(len(designs), len(designs))
    first = len(study.select("high", "train"))
    return Learning(
        runs=tuple(range(first, first + len(scores))),
        errors={field: [each[field] for each, _ in scores] for field in scores[0][0]},
        overall=tuple(overall for _, overall in scores),
        tested_on=len(tests),
    )


def _errors(study: Study, tests: Sequence[Case]) -> tuple[dict[str, float], float]:
    evaluation = score_models(study, {DEFAULT_MODEL: open_model(study)}, tests)
    return evaluation.overall().loc[DEFAULT_MODEL].to_dict(), float(
        evaluation.geometric_mean()[DEFAULT_MODEL]
    )
