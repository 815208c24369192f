"""Five short lessons on the bundled data. Every number in an answer is computed here."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import plotly.graph_objects as go

from flamelens.analysis.comparison import compare
from flamelens.analysis.design.estimates import Estimate
from flamelens.analysis.design.landscape import landscape
from flamelens.analysis.errors import OVERALL, Scorer, typical_sizes
from flamelens.figures.design.charts import landscape_figure
from flamelens.figures.design.metrics import interval_text, number
from flamelens.figures.learning_curve import curve_figure
from flamelens.figures.profiles import radial_figure
from flamelens.study.injector import INJECTOR, NEAR_FIELD_END
from flamelens.study.store import Study
from flamelens.workflows.design.metrics import held_out_checks, open_metrics
from flamelens.workflows.learning_curve import learning_curve, stored_learning_curve
from flamelens.workflows.models import open_model

_SHOWCASE = INJECTOR.design({})
_NAMES = list(_SHOWCASE)
_RECESS = INJECTOR.parameters[_NAMES.index("l_r")]
_CORNER = {parameter.name: parameter.low for parameter in INJECTOR.parameters} | {"l_r": _RECESS.high}
_HOT_INLET, _ONE_FLAME, _MANY_FLAMES = 600, 1, 8
_FEW_RUNS = 4


@dataclass(frozen=True)
class Link:
    """`page` is a path of the dashboard, and `query` sets its controls."""

    label: str
    page: str
    query: Mapping[str, object]


@dataclass(frozen=True)
class Answer:
    text: str
    figure: go.Figure | dict[str, Any]
    caption: str


@dataclass(frozen=True)
class Lesson:
    title: str
    question: str
    links: tuple[Link, ...]
    look_for: str
    answer: Callable[[Study], Answer]


def _coarse_mesh(study: Study) -> Answer:
    comparison = compare(study, open_model(study), _SHOWCASE, {})
    low, high = (comparison.truths[fidelity].solution for fidelity in ("low", "high"))
    scores = Scorer(study.description, typical_sizes(study), _SHOWCASE, high).score(low.grid, low.fields)
    error = next(score.error for score in scores if (score.field, score.region) == ("T", OVERALL))
    volume = open_metrics(study).metric("flame_volume")
    coarse, fine = (volume.measure(_SHOWCASE, solution) for solution in (low, high))
    station = NEAR_FIELD_END.offset
    return Answer(
        f"With {low.grid.fluid.sum():,} cells in place of {high.grid.fluid.sum():,}, the temperature is "
        f"{error:.0f} % off on average. Its peak is {np.nanmax(low.fields['T']):.0f} K against "
        f"{np.nanmax(high.fields['T']):.0f} K, and the flame fills {coarse:.1f} cm³ against {fine:.1f} cm³. "
        "Large cells and first-order upwinding smear the mixing layer, and the chemistry takes that for real "
        "mixing. The cheap set-up also ignores turbulent fluctuations of the mixture, which lower the mean "
        "temperature. Both errors are biases: more cheap runs would not average them out.",
        radial_figure(comparison, INJECTOR.field("T"), INJECTOR.geometry, x=station),
        f"Temperature across the flame, {station:g} mm behind the faceplate.",
    )


def _recess(study: Study) -> Answer:
    model, along = open_metrics(study), _NAMES.index(_RECESS.name)
    flush, deep = (model.at(_SHOWCASE | {_RECESS.name: depth}) for depth in (_RECESS.low, _RECESS.high))
    changes = [
        f"- {metric.label}: {number(flush[name].value)} to {number(deep[name].value)} {metric.unit} "
        f"({deep[name].value / flush[name].value - 1:+.0%})"
        for name in ("outlet_unmixedness", "wall_heat_load", "oxidizer_pressure_drop", "fuel_pressure_drop")
        for metric in [model.metric(name)]
    ]
    view = landscape(model, "fuel_pressure_drop", _SHOWCASE, along, along)
    return Answer(
        f"From a flush post to a recess of {_RECESS.high:g} mm:\n\n" + "\n".join(changes) + "\n\n"
        "The flame starts inside the narrow recess, where the hot gas cannot spread and so speeds up. That "
        "shear mixes the streams sooner, and the feed system pays for it in pressure.",
        landscape_figure(study, model, view, _SHOWCASE),
        "What the recess costs, with the 90 % interval.",
    )


def _few_runs(study: Study) -> Answer:
    curve = stored_learning_curve(study) or learning_curve(study)
    with_low, alone = curve.errors(None)
    few = int(np.searchsorted(curve.counts, _FEW_RUNS))
    return Answer(
        "\n".join(
            f"- {curve.counts[at]} good runs: {alone[at]:.1f} % error alone, {with_low[at]:.1f} % with the "
            "cheap runs' help"
            for at in (0, few, -1)
        )
        + f"\n\nThe {len(study.select('low', 'train'))} cheap runs are wrong in level, but they show how the "
        "flame changes with the design. The good runs set the level. Compare what one more good run buys on "
        "the left of the curve and on its right.",
        curve_figure(curve, None),
        f"Error on {len(curve.tested_on)} held-out designs, as a geometric mean over the fields.",
    )


def _negative_transfer(_: Study) -> Answer:
    # Deferred: no other lesson needs the manifold's libraries.
    from flamelens.figures.manifold.beta import error_curves
    from flamelens.trainers.manifold.settings import PAPER
    from flamelens.workflows.manifold.bundled import Experiment

    trials = {
        f"{size} target flame{'s' * (size > 1)}": Experiment(size=size, temperature=_HOT_INLET).trial()
        for size in (_ONE_FLAME, _MANY_FLAMES)
    }
    lines = []
    for name, trial in trials.items():
        none, full = (trial.error_at(beta, PAPER) for beta in (0.0, 1.0))
        verdict = "transfer helps" if full < none else "**negative transfer**"
        lines.append(f"- {name}: error {none:.3f} at β = 0 and {full:.3f} at β = 1: {verdict}")
    curves = {name: trial.curve(PAPER) for name, trial in trials.items()}
    return Answer(
        "\n".join(lines) + "\n\nβ says how far the source is believed. The source burns at another inlet "
        "temperature, so it is both informative and wrong. It is worth believing only until the target's own "
        "data say more.",
        error_curves("", curves, next(iter(trials.values())).baselines.all_data_pca),
        "Normalised RMS error of rebuilding the ammonia flames at the target's temperature.",
    )


def _uncertainty(study: Study) -> Answer:
    model, name = open_metrics(study), "outlet_temperature"
    middle, corner = (model.at(design)[name] for design in (_SHOWCASE, _CORNER))
    check = held_out_checks(study, model)[name]

    def stated(estimate: Estimate) -> str:
        return f"{interval_text(estimate)} K, {round(estimate.upper) - round(estimate.lower)} K wide"

    view = landscape(model, name, _CORNER, _NAMES.index("l_r"), _NAMES.index("d_c"))
    return Answer(
        f"The outlet temperature's 90 % interval is {stated(middle)} in the middle of the ranges, and "
        f"{stated(corner)} in the corner. On held-out designs, the solver's value lay inside it "
        f"{check.covered} times out of {check.cases}. The interval only says how well the model knows the "
        "*solver*. An error of the solver itself, such as its turbulence model's, is not in it.",
        landscape_figure(study, model, view, _CORNER),
        "Grey marks where the interval is too wide to trust.",
    )


LESSONS = (
    Lesson(
        "Why a coarse mesh misleads",
        "A cheap simulation has far fewer cells. Will its flame be thinner or thicker, cooler or hotter?",
        (Link("Both fidelities", "", _SHOWCASE | {"field": "T", "above": "LF truth", "below": "HF truth"}),),
        "Compare the low- and high-fidelity maps on the right: the width of the hot layer, and how far the "
        "cold oxygen core reaches. The split view below the maps mirrors one against the other.",
        _coarse_mesh,
    ),
    Lesson(
        "What recess does",
        "Pull the oxygen post back into the injector. Does mixing improve, and what does it cost?",
        (Link("A flush post", "", _SHOWCASE | {_RECESS.name: _RECESS.low, "field": "u"}),),
        "Drag *Recess* to its end. Watch the velocity just upstream of the faceplate, then the cards for "
        "unmixedness and the two pressure drops.",
        _recess,
    ),
    Lesson(
        "What a few good runs buy",
        "You have many cheap runs, and each good one takes a week. How many good ones do you order?",
        (Link("The learning curve", "errors", {"errors_tab": "What do HF runs buy?"}),),
        "At the top, compare the LF simulation's bars with the models'. In the curve below, find where it "
        "flattens, and how far apart the two lines are there.",
        _few_runs,
    ),
    Lesson(
        "Beta and negative transfer",
        "You know a flame well at one inlet temperature and barely at another. Can the first ever do harm?",
        tuple(
            Link(label, "transfer", {"inlet": _HOT_INLET, "flames": size, "beta": 1})
            for label, size in (("Few target flames", _ONE_FLAME), ("Many target flames", _MANY_FLAMES))
        ),
        "Drag β from one end to the other in each. Where is the error lowest, and when does it rise above "
        "the *No transfer* line?",
        _negative_transfer,
    ),
    Lesson(
        "Reading uncertainty",
        "The model answers for any design. Where would you trust it least, and how would you find out?",
        (Link("A far corner", "", _CORNER | {"field": "T"}),),
        "Note the uncertainty map and the cards' intervals, then press *Solve here* and count the truths "
        "inside them. Press *Nearest case*, and compare the widths.",
        _uncertainty,
    ),
)
