"""Scores over a set of held-out cases, and their summaries."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from flamelens.analysis.errors import NOMINAL_LEVELS, OVERALL, STATED_LEVEL, Score, Scorer, typical_sizes
from flamelens.errors import FlamelensError
from flamelens.jobs.progress import Progress, silent
from flamelens.models.protocol import FieldModel
from flamelens.study.cases import Case, Fidelity
from flamelens.study.store import Study

LOW_FIDELITY = "low-fidelity"
"""The source that stands for the LF simulation itself: the error of having no model at all."""

CROSS_VALIDATION = "Cross-validation"

_ROUND_OFF = 1e-4  # percent
_COVERAGE = [f"coverage_{level:.0%}".rstrip("%") for level in NOMINAL_LEVELS]
_STATED = _COVERAGE[NOMINAL_LEVELS.index(STATED_LEVEL)]


@dataclass(frozen=True)
class Evaluation:
    """`table` has a row for each source, case, field and region, with error and coverages in percent.

    With `folds`, the cases are training cases, each scored by models that were fitted without it.
    """

    cases: Sequence[Case]
    table: pd.DataFrame
    folds: int = 0

    @property
    def method(self) -> str:
        if not self.folds:
            return f"{len(self.cases)} cases ({self.cases[0].group})"
        how = f"{self.folds}-fold cross-validation"
        return f"{len(self.cases)} training cases by {how}, as there are no test cases"

    @property
    def sources(self) -> list[str]:
        return list(self.table["source"].unique())

    def joined(self, other: "Evaluation") -> "Evaluation":
        """With the sources that only `other` has, on the same cases."""
        new = other.table[~other.table["source"].isin(self.sources)]
        return replace(self, table=pd.concat([self.table, new], ignore_index=True))

    def by_region(self) -> pd.DataFrame:
        """Over cases: the mean `error`, its 10th and 90th percentiles `lower` and `upper`, and `coverage`."""
        return self._by_region.copy()

    @cached_property
    def _by_region(self) -> pd.DataFrame:
        groups = self.table.groupby(["source", "field", "region"], sort=False)
        errors = groups["error"]
        columns = {"error": errors.mean(), "lower": errors.quantile(0.1), "upper": errors.quantile(0.9)}
        return pd.DataFrame(columns | {"coverage": groups[_STATED].mean()}).reset_index()

    def overall(self, column: str = "error") -> pd.DataFrame:
        """Sources by fields."""
        rows = self.by_region().loc[lambda table: table["region"] == OVERALL]
        return rows.pivot_table(index="source", columns="field", values=column, sort=False)

    def geometric_mean(self) -> pd.Series:
        """Each source's error over all fields. A constant field, which all get right, would make it zero."""
        errors = self.overall()
        if (varies := errors.max() > _ROUND_OFF).any():
            errors = errors.loc[:, varies]
        return errors.prod(axis=1) ** (1 / errors.shape[1])

    def by_case(self, field: str) -> pd.DataFrame:
        """Cases by sources."""
        rows = self.table[(self.table["field"] == field) & (self.table["region"] == OVERALL)]
        return rows.pivot_table(index="case", columns="source", values="error", sort=False)

    def calibration(self, source: str) -> pd.DataFrame:
        """Observed coverage: fields by nominal coverage."""
        rows = self.table[(self.table["source"] == source) & (self.table["region"] == OVERALL)]
        observed = rows.groupby("field", sort=False)[_COVERAGE].mean()
        return observed.set_axis([100 * level for level in NOMINAL_LEVELS], axis=1)

    def regional_coverage(self, source: str) -> pd.DataFrame:
        """Regions by fields."""
        rows = self.by_region().loc[lambda table: table["source"] == source]
        return rows.pivot_table(index="region", columns="field", values="coverage", sort=False)

    def document(self) -> dict[str, Any]:
        """Plain data for JSON: models, then fields, then regions and cases."""
        models: dict[str, Any] = {}
        for (source, field), rows in self.by_region().groupby(["source", "field"], sort=False):
            regions = rows.set_index("region")[["error", "lower", "upper", "coverage"]].to_dict("index")
            cases = self.by_case(field)[source].dropna().to_dict()
            models.setdefault(source, {})[field] = regions.pop(OVERALL) | {"regions": regions, "cases": cases}
        designs = {case.name: case.design for case in self.cases}
        about = {"unit": "%", "method": self.method, "cross_validated": bool(self.folds)}
        return about | {"cases": designs, "models": models}


def held_out_sets(study: Study) -> dict[str, list[Case]]:
    """The best fidelity's test cases by group, largest first. Without any, its training cases."""
    best: Fidelity = "high" if any(case.fidelity == "high" for case in study.cases) else "low"
    groups: dict[str, list[Case]] = {}
    for case in study.select(best, "test"):
        groups.setdefault(case.group, []).append(case)
    if not groups and not study.select(best, "train"):
        raise FlamelensError("The study has no cases to score. Add some.")
    groups = groups or {CROSS_VALIDATION: study.select(best, "train")}
    return dict(sorted(groups.items(), key=lambda group: -len(group[1])))


def score_models(
    study: Study, models: Mapping[str, FieldModel], cases: Sequence[Case], progress: Progress = silent
) -> Evaluation:
    """Scores the models on `cases`, and beside them the LF simulation where one has the same design."""
    sizes = typical_sizes(study)
    rows = []
    for done, case in enumerate(cases):
        progress(done, len(cases))
        scorer = Scorer(study.description, sizes, case.design, study.solution(case))
        for name, model in models.items():
            prediction = model.predict(case.design)
            rows += _rows(name, case, scorer.score(prediction.grid, prediction.fields, prediction.std))
        if case.fidelity == "high" and (cheap := study.case_at(case.design, "low")):
            solution = study.solution(cheap)
            rows += _rows(LOW_FIDELITY, case, scorer.score(solution.grid, solution.fields))
    return Evaluation(
        cases, pd.DataFrame(rows, columns=["source", "case", "field", "region", "error", *_COVERAGE])
    )


def _rows(source: str, case: Case, scores: Sequence[Score]) -> list[tuple[Any, ...]]:
    unknown = [np.nan] * len(_COVERAGE)
    return [(source, case.name, s.field, s.region, s.error, *(s.coverage or unknown)) for s in scores]
