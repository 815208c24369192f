"""A design review as one HTML file, which opens offline and prints."""

import base64
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from importlib.metadata import version
from pathlib import Path
from string import ascii_uppercase
from typing import Any

import jinja2
import plotly.graph_objects as go
import plotly.io as pio
from plotly.offline import get_plotlyjs

from flamelens.analysis.comparison import compare
from flamelens.analysis.design.estimates import MetricModel
from flamelens.analysis.evaluation import Evaluation, score_models
from flamelens.errors import FlamelensError
from flamelens.figures.comparison import ComparisonMaps, field_colours, isoline_legend
from flamelens.figures.design.maps import standalone
from flamelens.figures.design.metrics import checks_table, flux_figure, metrics_table, score_rows
from flamelens.figures.design_space import design_text, sets_table
from flamelens.figures.errors import region_figure
from flamelens.figures.maps import MapSheet, stacked_maps
from flamelens.figures.tables import Rows, csv_text, figure_rows, map_rows
from flamelens.files import atomic_path
from flamelens.jobs.progress import Progress, silent
from flamelens.models.protocol import FieldModel
from flamelens.study.cases import Fidelity
from flamelens.study.geometry import Design
from flamelens.study.solution import Solution
from flamelens.study.store import Study
from flamelens.workflows.design.metrics import held_out_cases, held_out_checks, open_metrics, stored_truth
from flamelens.workflows.design.optimize import beyond_cases
from flamelens.workflows.evaluate import evaluate, source_labels
from flamelens.workflows.export import check_output
from flamelens.workflows.models import DEFAULT_MODEL, MODEL_KINDS, open_model

MOST_DESIGNS = 7
_MAP_HEIGHT, _MAP_MARGINS = 92, 58
_TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).parent), autoescape=True, undefined=jinja2.StrictUndefined
)


@dataclass(frozen=True)
class _Chart:
    """`figure` is Plotly's JSON, which escapes every angle bracket. `numbers` is a link that holds a CSV."""

    figure: str
    numbers: str


def write_report(study: Study, designs: Sequence[Design], path: Path, *, further: Sequence[str] = ()) -> None:
    """The designs are named A, B and so on. `further` names metrics beside the standard ones."""
    check_output(path, (".html", ".htm"))
    if not 1 <= len(designs) <= MOST_DESIGNS:
        raise FlamelensError(f"A report compares 1 to {MOST_DESIGNS} designs, not {len(designs)}.")
    named = dict(zip(ascii_uppercase, map(study.description.design, designs), strict=False))
    page = report_html(study, open_metrics(study, further), named)
    with atomic_path(path) as partial:
        partial.write_text(page, encoding="utf-8")


def report_html(
    study: Study,
    metrics: MetricModel,
    designs: Mapping[str, Design],
    solved: Mapping[str, Mapping[Fidelity, Solution]] | None = None,
    progress: Progress = silent,
) -> str:
    """`solved` holds, by a design's name, solutions that are not part of the study."""
    description, model = study.description, open_model(study)
    own = {name: (solved or {}).get(name, {}) for name in designs}
    truths = {
        name: (design, stored_truth(study, design) or own[name].get(metrics.fidelity))
        for name, design in designs.items()
    }
    scores = {name: metrics.at(*known) for name, known in truths.items()}
    checks = held_out_checks(study, metrics)
    return _TEMPLATES.get_template("report.html").render(
        description=description,
        today=date.today().isoformat(),
        version=version("flamelens"),
        designs=[
            {"Design": name}
            | {f"{p.label}, {p.header}": f"{design[p.name]:g}" for p in description.parameters}
            for name, design in designs.items()
        ],
        outside={name: description.outside_range(design) for name, design in designs.items()},
        beyond={name: beyond_cases(study, design) for name, (design, truth) in truths.items() if not truth},
        metrics=metrics_table(metrics, scores),
        metric_numbers=_download(score_rows(metrics, scores)),
        flux=_chart(flux_figure(metrics, truths)) if metrics.flux else None,
        maps={
            f"{name}: {design_text(description, design)}": _maps(study, model, design, own[name])
            for name, design in designs.items()
        },
        isolines=isoline_legend(study),
        errors=_errors(study, model, progress),
        checks=checks_table(metrics, checks),
        checked=bool(checks),
        sets=sets_table(study),
        origins=list(dict.fromkeys(case.origin for case in study.cases)),
        failures=len(study.failures),
        fidelity=metrics.fidelity,
        trained={each: len(study.select(each, "train")) for each in ("low", "high")},
        digest=study.training_digest()[:12],
        plotly=get_plotlyjs(),
    )


def _maps(study: Study, model: FieldModel, design: Design, solved: Mapping[Fidelity, Solution]) -> _Chart:
    """Every field, then the first one's uncertainty and, beside truth, its error."""
    description = study.description
    maps = ComparisonMaps(
        description,
        field_colours(study),
        compare(study, model, design, solved),
        MODEL_KINDS[DEFAULT_MODEL].uncertainty,
    )
    shown = [maps.view("Prediction", field) for field in description.fields]
    shown += [maps.view(view, description.fields[0]) for view in ("Uncertainty", "Error")]
    shown = [each for each in shown if each.values is not None]
    return _chart(stacked_maps(shown, description.geometry, height=_MAP_MARGINS + _MAP_HEIGHT * len(shown)))


def _errors(study: Study, model: FieldModel, progress: Progress) -> dict[str, Any]:
    try:
        evaluation = _evaluation(study, model, progress)
    except FlamelensError as error:
        return {"missing": str(error)}
    table = evaluation.by_region()
    own = table[table["source"] == DEFAULT_MODEL]
    sources = {source: source_labels(study)[source] for source in evaluation.sources}
    field = study.description.fields[0].name
    return {
        "missing": None,
        "cases": len(evaluation.cases),
        "folds": evaluation.folds,
        "table": [
            {"Field": name}
            | {row.region: f"{row.error:.2f} ({row.coverage:.0f})" for row in rows.itertuples()}
            for name, rows in own.groupby("field", sort=False)
        ],
        "numbers": _download([list(table.columns), *table.itertuples(index=False)]),
        "chart": _chart(region_figure(evaluation, study.description, field, sources, logarithmic=True)),
    }


def _evaluation(study: Study, model: FieldModel, progress: Progress) -> Evaluation:
    cases = held_out_cases(study)
    return (
        score_models(study, {DEFAULT_MODEL: model}, cases, progress)
        if cases
        else evaluate(study, progress=progress)
    )


def _chart(shown: go.Figure | MapSheet) -> _Chart:
    if isinstance(shown, MapSheet):
        figure, rows = standalone(shown), _download(map_rows(shown))
    else:
        figure, rows = shown, _download(figure_rows(shown))
    return _Chart(pio.to_json(figure.update_layout(template="plotly_white", autosize=True)), rows)


def _download(rows: Rows) -> str:
    return "data:text/csv;base64," + base64.b64encode(csv_text(rows).encode("utf-8-sig")).decode()
