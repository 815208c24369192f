"""The command behind the Errors page's learning curve."""

from pathlib import Path
from typing import Annotated

import typer

from flamelens.cli.terminal import progress_bar
from flamelens.cli.training import open_to_train

commands = typer.Typer()


@commands.command()
def learning_curve(study: Annotated[Path, typer.Argument(help="A study's folder.")]) -> None:
    """Compute and store kriging's error against the number of high-fidelity runs."""
    from flamelens.workflows.learning_curve import learning_curve, store_learning_curve

    opened = open_to_train(study)
    with progress_bar("Refitting") as progress:
        curve = learning_curve(opened, progress=progress)
    store_learning_curve(opened, curve)
    print("HF runs  with LF [%]  HF only [%]")
    for count, with_low, without_low in zip(curve.counts, *curve.errors(None), strict=True):
        print(f"{count:7}  {with_low:11.2f}  {without_low:11.2f}")
