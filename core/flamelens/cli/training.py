"""Commands that fit a study's models."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from flamelens.cli.terminal import AsJson, Scheduler, Workers, note, parse_settings, print_json, progress_bar
from flamelens.errors import FlamelensError
from flamelens.files import check_writable

if TYPE_CHECKING:
    from flamelens.study.store import Study

commands = typer.Typer()

StudyToTrain = Annotated[Path, typer.Argument(metavar="STUDY", help="A study's folder.")]
RegionWeights = Annotated[
    list[str] | None,
    typer.Option(
        "--region-weight", metavar="REGION=WEIGHT", help="U-Net: multiplies the loss there. Default: 1."
    ),
]


def _count(meaning: str, least: int = 1) -> Any:
    return typer.Option(min=least, metavar="N", help=meaning)


@commands.command()
def train(
    study: StudyToTrain,
    model: Annotated[str, typer.Option(help="kriging or unet.")] = "kriging",
    epochs: Annotated[int | None, _count("U-Net: epochs of pre-training. Default: up to 100.")] = None,
    tuning_epochs: Annotated[int | None, _count("U-Net: epochs of fine-tuning. Default: up to 150.")] = None,
    layers: Annotated[
        str | None,
        typer.Option(help="U-Net: what fine-tuning changes: output, paper, decoder (default) or all."),
    ] = None,
    mse_weight: Annotated[float | None, typer.Option(help="U-Net: weight of the squared error.")] = None,
    gradient_weight: Annotated[
        float | None, typer.Option(help="U-Net: weight of the gradient difference.")
    ] = None,
    region_weights: RegionWeights = None,
    folds: Annotated[
        int | None, _count("U-Net: cross-validate pre-training. Default: 1 split of 10.", 2)
    ] = None,
    splits: Annotated[int | None, _count("U-Net: hold out only this many of --folds.")] = None,
    tuning_folds: Annotated[
        int | None, _count("U-Net: the same for fine-tuning. Default: 2 splits of 6.", 2)
    ] = None,
    tuning_splits: Annotated[int | None, _count("U-Net: hold out only this many of --tuning-folds.")] = None,
    searched: Annotated[
        bool, typer.Option("--searched", help="U-Net: use what `flamelens search` found.")
    ] = False,
    seed: Annotated[int | None, _count("U-Net: seed of the weights and batches. Default: 0.", 0)] = None,
) -> None:
    """Fit a model and its single-fidelity forms, and store them in the study.

    An interrupted U-Net training resumes when the same command is run again.
    """
    from flamelens.workflows import models
    from flamelens.workflows.default_model import train_default

    opened = open_to_train(study)
    shared = _given(
        mse_weight=mse_weight,
        gradient_weight=gradient_weight,
        region_weights=_weights(region_weights),
        seed=seed,
    )
    pretraining, fine_tuning = (
        shared | _given(epochs=epochs),
        shared | _given(epochs=tuning_epochs, layers=layers),
    )
    if not any((pretraining, fine_tuning, folds, splits, tuning_folds, tuning_splits, searched)):
        with progress_bar("Training") as progress:
            train = train_default if model == models.DEFAULT_MODEL else partial(models.train, model=model)
            names = train(opened, progress=progress)
    elif model == "unet":
        from flamelens.workflows.unet import Choices, train_unet

        with progress_bar("Training") as progress:
            names = train_unet(
                opened,
                pretraining=Choices(pretraining, folds=folds, splits=splits),
                fine_tuning=Choices(fine_tuning, folds=tuning_folds, splits=tuning_splits),
                searched=searched,
                progress=progress,
            )
    else:
        raise FlamelensError("Only the U-Net takes training options. Add --model unet, or leave them out.")
    note(f"Stored {', '.join(names)} in {study}")


@commands.command()
def search(
    study: StudyToTrain,
    stage: Annotated[
        str, typer.Option(help="pretraining, or fine-tuning from the stored networks.")
    ] = "pretraining",
    fields: Annotated[list[str] | None, typer.Option("--field", help="Default: each field in turn.")] = None,
    trials: Annotated[int, _count("Trials a field, counting those of earlier runs.")] = 20,
    epochs: Annotated[int | None, _count("Epochs a trial. Default: as in `train`.")] = None,
    region_weights: RegionWeights = None,
    folds: Annotated[int | None, _count("Cross-validate each trial. Default: as in `train`.", 2)] = None,
    splits: Annotated[int | None, _count("Hold out only this many of --folds.")] = None,
    workers: Workers = None,
    scheduler: Scheduler = None,
    parallel: Annotated[
        int | None, _count("Trials at a time. Default: --workers, or one a local core.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Search for the U-Net's hyperparameters. Run it again to resume, or to add trials."""
    from flamelens.workflows.unet import Choices, search_unet

    opened = open_to_train(study)
    choices = Choices(
        _given(epochs=epochs, region_weights=_weights(region_weights)), folds=folds, splits=splits
    )
    with progress_bar("Searching") as progress:
        outcomes = search_unet(
            opened,
            stage,
            trials=trials,
            fields=fields or (),
            choices=choices,
            workers=workers,
            scheduler=scheduler,
            parallel=parallel,
            progress=progress,
        )
    if as_json:
        print_json(outcomes)
        return
    for field, found in outcomes.items():
        print(f"{field}: {found.default_error:.2f} % by default, {found.best_error:.2f} % at best, with")
        for name, value in found.best.items():
            print(f"  {name} = {value:.3g}" if isinstance(value, float) else f"  {name} = {value}")
    note(f"Train with the best by `flamelens train {study} --model unet --searched`.")


def open_to_train(folder: Path) -> "Study":
    """Refuses a read-only study before the work, rather than when its result is stored."""
    from flamelens.models.storage import model_path
    from flamelens.study.store import Study

    study = Study.open(folder)
    check_writable(model_path(study, "any").parent, "Copy the study to a folder of your own, and name that.")
    return study


def _given(**options: Any) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}


def _weights(settings: list[str] | None) -> dict[str, float] | None:
    return parse_settings(settings, option="--region-weight") or None
