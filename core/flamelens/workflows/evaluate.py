"""Held-out errors of a study's models."""

from flamelens.analysis.evaluation import LOW_FIDELITY, Evaluation, held_out_sets, score_models
from flamelens.errors import FlamelensError
from flamelens.study.store import Study
from flamelens.workflows.models import MODEL_KINDS, open_model, trained_models

SOURCE_LABELS = {kind.name: kind.label for kind in MODEL_KINDS.values()} | {LOW_FIDELITY: "LF simulation"}


def evaluate(study: Study, *, group: str | None = None) -> Evaluation:
    """Scores every trained model on one set of test cases: the largest, unless `group` names another."""
    sets = held_out_sets(study)
    if group is not None and group not in sets:
        raise FlamelensError(f"The study has no test set {group!r}. Choose from: {', '.join(sets)}.")
    models = {kind.name: open_model(study, kind.name) for kind in trained_models(study)}
    return score_models(study, models, sets[group or next(iter(sets))])
