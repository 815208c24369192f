"""Errors for a study without test cases: each design is predicted by models that were fitted without it."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from flamelens.analysis.evaluation import Evaluation, score_models
from flamelens.errors import FlamelensError
from flamelens.jobs.progress import Progress, silent, standing_at
from flamelens.study.cases import Case
from flamelens.study.store import Study
from flamelens.workflows.models import ModelKind, open_model, train

_MOST_FOLDS = 6
_LEAST_DESIGNS = 3


def cross_validate(
    study: Study, cases: Sequence[Case], kinds: Sequence[ModelKind], progress: Progress = silent
) -> Evaluation:
    """A design's low-fidelity case is left out with it, if enough others remain: a new design has none."""
    designs = [dict(items) for items in sorted({tuple(case.design.items()) for case in cases})]
    if len(designs) < _LEAST_DESIGNS:
        raise FlamelensError(
            f"The study has no test cases, and cross-validation needs {_LEAST_DESIGNS} "
            f"{cases[0].fidelity}-fidelity designs where it has {len(designs)}. Add cases."
        )
    # Dealt out in order, so that each fold spans the first parameter's range.
    folds = [designs[first::_MOST_FOLDS] for first in range(min(_MOST_FOLDS, len(designs)))]
    tables = []
    for done, fold in enumerate(folds):
        with TemporaryDirectory() as folder:
            rest = replace(study, folder=Path(folder), case_folder=study.folder, cases=_without(study, fold))
            for family in dict.fromkeys(kind.family for kind in kinds):
                train(rest, family, progress=standing_at(progress, done, len(folds)))
            models = {kind.name: open_model(rest, kind.name) for kind in kinds}
            tables.append(score_models(study, models, [case for case in cases if case.design in fold]).table)
        progress(done + 1, len(folds))
    return Evaluation(cases, pd.concat(tables, ignore_index=True), folds=len(folds))


def _without(study: Study, fold: Sequence[dict[str, float]]) -> tuple[Case, ...]:
    spare = np.unique(
        [list(c.design.values()) for c in study.select("low", "train") if c.design not in fold], axis=0
    )
    fidelities = ("low", "high") if len(spare) >= _LEAST_DESIGNS - 1 else ("high",)
    return tuple(
        replace(case, split="test") if case.design in fold and case.fidelity in fidelities else case
        for case in study.cases
    )
