"""What a study needs before its pages open quickly."""

from flamelens.jobs.progress import Progress, silent
from flamelens.study.store import Study
from flamelens.workflows.design.metrics import store_metrics
from flamelens.workflows.models import train


def train_default(study: Study, *, progress: Progress = silent) -> list[str]:
    """Fits and stores the default model and the metrics, and returns their names."""
    return [*train(study, progress=progress), store_metrics(study)]
