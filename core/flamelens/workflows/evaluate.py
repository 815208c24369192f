"""Held-out errors of a study's models."""

from flamelens.analysis.evaluation import (
    CROSS_VALIDATION,
    LOW_FIDELITY,
    Evaluation,
    held_out_sets,
    score_models,
)
from flamelens.errors import FlamelensError
from flamelens.jobs.progress import Progress, silent
from flamelens.study.store import Study
from flamelens.workflows.cross_validation import cross_validate
from flamelens.workflows.models import DEFAULT_MODEL, MODEL_KINDS, model_kinds, open_model, trained_models


def source_labels(study: Study) -> dict[str, str]:
    return {kind.name: kind.label for kind in model_kinds(study)} | {LOW_FIDELITY: "LF simulation"}


def evaluate(
    study: Study, *, group: str | None = None, refit_all: bool = False, progress: Progress = silent
) -> Evaluation:
    """Scores every trained model on one set of test cases: the largest, unless `group` names another.

    Without test cases it cross-validates the default family; with `refit_all`, the slow ones too.
    """
    sets = held_out_sets(study)
    if group is not None and group not in sets:
        raise FlamelensError(f"The study has no test set {group!r}. Choose from: {', '.join(sets)}.")
    kinds = trained_models(study)
    if CROSS_VALIDATION in sets:
        quick = [kind for kind in kinds if refit_all or kind.family == MODEL_KINDS[DEFAULT_MODEL].family]
        return cross_validate(study, sets[CROSS_VALIDATION], quick or [MODEL_KINDS[DEFAULT_MODEL]], progress)
    models = {kind.name: open_model(study, kind.name) for kind in kinds}
    return score_models(study, models, sets[group or next(iter(sets))], progress)
