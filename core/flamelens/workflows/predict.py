"""A prediction, ready to write."""

import warnings

from flamelens.study.geometry import Design
from flamelens.study.solution import Solution
from flamelens.study.store import Study
from flamelens.workflows.models import DEFAULT_MODEL, open_model


class ExtrapolationWarning(UserWarning):
    """The design lies outside the range that the study covers."""


def predict(study: Study, design: Design, *, model: str = DEFAULT_MODEL) -> Solution:
    """Each field and its `<field>_std`. Parameters left out of `design` keep their default."""
    design = study.description.design(design)
    for parameter in study.description.outside_range(design):
        warnings.warn(
            f"Extrapolation: {parameter.name} = {design[parameter.name]:g} is outside the study's range, "
            f"{parameter.low:g} to {parameter.high:g}. The model is untested there.",
            ExtrapolationWarning,
            stacklevel=2,
        )
    prediction = open_model(study, model).predict(design)
    spreads = {f"{name}_std": values for name, values in prediction.std.items()}
    return Solution(prediction.grid, {**prediction.fields, **spreads})
