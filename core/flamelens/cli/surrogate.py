"""Commands around a study's models."""

import warnings
from pathlib import Path
from typing import Annotated

import typer

from flamelens.cli.terminal import AsJson, Settings, note, parse_settings, print_json, progress_bar
from flamelens.errors import FlamelensError
from flamelens.paths import BUNDLED_STUDY

commands = typer.Typer()

StudyFolder = Annotated[
    Path,
    typer.Argument(
        metavar="[STUDY]", help="A study's folder. Default: the bundled injector.", show_default=False
    ),
]


@commands.command()
def serve(
    study: StudyFolder = BUNDLED_STUDY,
    port: Annotated[
        int | None, typer.Option(min=1, max=65535, help="Default: 8501, or the next free one.")
    ] = None,
    host: Annotated[
        str | None, typer.Option(help="The address to listen on. Default: this machine only.")
    ] = None,
) -> None:
    """Open the dashboard."""
    from flamelens.workflows.dashboard import network_addresses, serve

    if host in ("0.0.0.0", "::") and len(addresses := network_addresses()) > 1:
        note(f"This machine is on several networks. Hand out the right address: {', '.join(addresses)}.")
    serve(study, port=port, host=host)


@commands.command()
def predict(
    output: Annotated[Path, typer.Option("--output", "-o", help="A .csv or .vtu file.")],
    study: StudyFolder = BUNDLED_STUDY,
    settings: Settings = None,
    model: Annotated[
        str, typer.Option(help="kriging, kriging-high, kriging-low, unet or unet-low.")
    ] = "kriging",
    at: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Give values at this table's or mesh's points, in order."),
    ] = None,
) -> None:
    """Predict the fields at one design, with their standard deviations."""
    from flamelens.study.store import Study
    from flamelens.workflows.export import check_output, write_fields, write_points
    from flamelens.workflows.predict import predict, predict_at

    opened, design = Study.open(study), parse_settings(settings)
    check_output(output)
    if at is not None and at.resolve() == output.resolve():
        raise FlamelensError(f"{output} would overwrite the file of --at. Name another.")
    with warnings.catch_warnings(record=True) as caught:
        if at is None:
            write_fields(output, predict(opened, design, model=model), opened.description)
        else:
            write_points(output, predict_at(opened, design, at, model=model))
    for warning in caught:
        note(f"Warning: {warning.message}")
    note(f"Wrote {output}")


@commands.command()
def evaluate(
    study: StudyFolder = BUNDLED_STUDY,
    group: Annotated[str | None, typer.Option(help="The set of test cases. Default: the largest.")] = None,
    refit_all: Annotated[
        bool,
        typer.Option("--refit-all", help="Without test cases: cross-validate a default U-Net too, slowly."),
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Held-out errors by model and field; with --json, by region and case too."""
    from flamelens.study.store import Study
    from flamelens.workflows.evaluate import evaluate

    with progress_bar("Scoring") as progress:
        evaluation = evaluate(Study.open(study), group=group, refit_all=refit_all, progress=progress)
    if as_json:
        print_json(evaluation.document())
        return
    for title, column in (("Mean error", "error"), ("Coverage of the 90 % interval", "coverage")):
        table = evaluation.overall(column).rename_axis(index=None, columns=None)
        print(f"{title} [%] on {evaluation.method}\n{table.to_string(float_format='%.2f')}\n")
