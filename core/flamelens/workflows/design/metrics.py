"""Opening, storing and checking the emulators of a study's metrics."""

from collections.abc import Iterable
from dataclasses import dataclass

from flamelens.analysis.design.checks import MetricCheck, check_metrics
from flamelens.analysis.design.estimates import Estimate, FluxModel, MetricModel
from flamelens.analysis.design.metrics import find_metric, standard_metrics
from flamelens.models.scalar import ScalarEmulator
from flamelens.models.storage import StoredModel, is_current, read_model, write_model
from flamelens.study.cases import Case, Fidelity
from flamelens.study.geometry import Design
from flamelens.study.solution import Solution
from flamelens.study.store import Study
from flamelens.workflows.predict import checked_design

_NAME = "metrics"
_MOST_TEST_CASES = 200


@dataclass(frozen=True)
class _Fitted:
    emulators: dict[str, ScalarEmulator]
    flux: FluxModel | None


def open_metrics(study: Study, further: Iterable[str] = ()) -> MetricModel:
    """The standard metrics and any `further` ones. What is not stored and current is fitted, in memory."""
    description = study.description
    named = (*standard_metrics(description), *(find_metric(description, name) for name in further))
    metrics = tuple({metric.name: metric for metric in named}.values())
    fitted = read_model(study, _NAME).unpack(_Fitted) if is_current(study, _NAME) else _fit(study)
    emulators = fitted.emulators
    if missing := [metric for metric in metrics if metric.name not in emulators]:
        from flamelens.trainers.metrics import fit_metrics  # deferred: the first page must not load SciPy

        emulators |= fit_metrics(study, missing)
    return MetricModel(description, best_fidelity(study), metrics, emulators, fitted.flux)


def store_metrics(study: Study) -> str:
    """Fits the standard metrics, so that opening them reads no case. Gives the model's name."""
    write_model(study, _NAME, StoredModel.pack(_fit(study)))
    return _NAME


def best_fidelity(study: Study) -> Fidelity:
    return "high" if study.select("high", "train") else "low"


def stored_truth(study: Study, design: Design) -> Solution | None:
    case = study.case_at(design, best_fidelity(study))
    return study.solution(case) if case else None


def metrics_at(study: Study, design: Design, further: Iterable[str] = ()) -> dict[str, Estimate]:
    """Parameters left out of `design` keep their default."""
    complete = checked_design(study, design)
    return open_metrics(study, further).at(complete, stored_truth(study, complete))


def held_out_cases(study: Study) -> list[Case]:
    """The largest set of test cases, as in `evaluate`, if the emulated fidelity has any."""
    from flamelens.analysis.evaluation import held_out_sets  # deferred: pandas is slow to import

    if not study.select(best_fidelity(study), "test"):
        return []
    return next(iter(held_out_sets(study).values()))[:_MOST_TEST_CASES]


def held_out_checks(study: Study, model: MetricModel) -> dict[str, MetricCheck]:
    """Empty if the study has no test cases."""
    return check_metrics(study, model, held_out_cases(study))


def _fit(study: Study) -> _Fitted:
    from flamelens.trainers.metrics import fit_flux, fit_metrics

    return _Fitted(fit_metrics(study, standard_metrics(study.description)), fit_flux(study))
