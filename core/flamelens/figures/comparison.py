"""The maps of a prediction and of the truth beside it."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from flamelens.analysis.comparison import Comparison
from flamelens.arrays import Floats
from flamelens.figures.maps import Colours, Map, MapSheet, split_map, stacked_maps, trace_isolines
from flamelens.study.cases import Fidelity
from flamelens.study.description import Description, Field
from flamelens.study.store import Study

VIEWS = ("Prediction", "LF truth", "HF truth", "Error", "Uncertainty")
# Error and uncertainty share a fixed part of the field's span, so colours mean the same at every design.
_ERROR_SPAN = 0.05
_SATURATED = 0.1
_MOST_STACKED = 6
_TALLEST = 280  # pixels a map
_LINE_STYLES = ("Solid line", "Dashed", "Dotted")


def field_colours(study: Study) -> dict[str, Colours]:
    """Ranges that stay still while the design moves. The most extreme cases saturate, to spare the rest."""
    cases = [case for case in study.cases if case.fidelity == "high"] or study.cases
    colours = {}
    for field in study.description.fields:
        summaries = [case.summary[field.name] for case in cases]
        low = float(np.quantile([summary.low for summary in summaries], _SATURATED))
        high = float(np.quantile([summary.high for summary in summaries], 1 - _SATURATED))
        colours[field.name] = Colours(field.colours, low, high if high > low else low + 1)
    return colours


def isoline_legend(study: Study) -> str:
    lines = enumerate(study.description.isolines)
    return " ".join(f"{_LINE_STYLES[index % len(_LINE_STYLES)]}: {line.label}." for index, line in lines)


@dataclass(frozen=True)
class ComparisonMaps:
    """`uncertainty` says what the model's spread is."""

    description: Description
    colours: Mapping[str, Colours]
    comparison: Comparison
    uncertainty: str

    def all_fields(self, *, height: int, chosen: Field | None = None) -> MapSheet:
        """Of more fields than fit, the page of them that holds `chosen`."""
        fields = self.description.fields
        first = fields.index(chosen or fields[0]) // _MOST_STACKED * _MOST_STACKED
        maps = [
            replace(self._predicted(field), title=field.title, label=field.name)
            for field in fields[first : first + _MOST_STACKED]
        ]
        return stacked_maps(maps, self.description.geometry, height=min(height, _TALLEST * len(maps)))

    def all_views(self, field: Field, *, height: int) -> MapSheet:
        maps = [self.view(name, field) for name in VIEWS]
        return stacked_maps(maps, self.description.geometry, height=height)

    def split(self, above: tuple[str, Field], below: tuple[str, Field], *, height: int) -> MapSheet:
        return split_map(self.view(*above), self.view(*below), self.description.geometry, height=height)

    def view(self, name: str, field: Field) -> Map:
        views = (
            self._predicted,
            lambda field: self._truth("low", field),
            lambda field: self._truth("high", field),
            self._error,
            self._uncertainty,
        )
        return replace(views[VIEWS.index(name)](field), label=f"{name}, {field.name}")

    @cached_property
    def _lines(self) -> list[Floats]:
        prediction = self.comparison.prediction
        return trace_isolines(prediction.grid, prediction.fields, self.description.isolines)

    def _predicted(self, field: Field) -> Map:
        prediction = self.comparison.prediction
        shown = Map(f"Predicted {field.header}", field.unit, self.colours[field.name])
        return replace(shown, grid=prediction.grid, values=prediction.fields[field.name], lines=self._lines)

    def _truth(self, fidelity: Fidelity, field: Field) -> Map:
        shown = Map(
            f"{fidelity.capitalize()}-fidelity truth, {field.header}", field.unit, self.colours[field.name]
        )
        if (truth := self.comparison.truths.get(fidelity)) is None:
            return replace(shown, missing="Not simulated at this design")
        grid, fields = truth.solution.grid, truth.solution.fields
        lines = trace_isolines(grid, fields, self.description.isolines)
        return replace(
            shown, title=f"{shown.title} ({truth.role})", grid=grid, values=fields[field.name], lines=lines
        )

    def _error(self, field: Field) -> Map:
        limit = self._error_limit(field)
        title = f"Error in {field.header}: prediction minus high-fidelity truth"
        shown = Map(title, field.unit, Colours("RdBu_r", -limit, limit))
        if "high" not in self.comparison.truths:
            return replace(shown, missing="Needs high-fidelity truth")
        return replace(shown, grid=self.comparison.prediction.grid, values=self.comparison.error(field.name))

    def _uncertainty(self, field: Field) -> Map:
        prediction = self.comparison.prediction
        title = f"Uncertainty in {field.header}: {self.uncertainty}"
        colours = Colours("Purples", 0, self._error_limit(field))
        return Map(title, field.unit, colours, prediction.grid, prediction.std[field.name])

    def _error_limit(self, field: Field) -> float:
        colours = self.colours[field.name]
        return _ERROR_SPAN * (colours.high - colours.low)
