"""How far the metrics' estimates are from cases that they never saw."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from flamelens.analysis.design.estimates import MetricModel
from flamelens.study.cases import Case
from flamelens.study.store import Study


@dataclass(frozen=True)
class MetricCheck:
    """`error` is the mean miss over the mean true magnitude, in percent. `covered` is out of `cases`."""

    error: float
    covered: int
    cases: int


def check_metrics(study: Study, model: MetricModel, cases: Sequence[Case]) -> dict[str, MetricCheck]:
    scored = [model.at(case.design, study.solution(case)) for case in cases]
    checks = {}
    for metric in model.metrics:
        if known := [each[metric.name] for each in scored if each[metric.name].truth is not None]:
            values, truths = np.array([(each.value, each.truth) for each in known]).T
            error = 100 * np.abs(values - truths).mean() / (np.abs(truths).mean() or 1.0)
            checks[metric.name] = MetricCheck(float(error), sum(each.covered for each in known), len(known))
    return checks
