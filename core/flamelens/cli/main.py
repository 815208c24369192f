"""The `flamelens` command."""

import sys

import typer

from flamelens.cli import design, importing, learning_curve, manifold, simulate, surrogate, training
from flamelens.cli.terminal import note
from flamelens.errors import FlamelensError

app = typer.Typer(
    help="Learn flames from many cheap simulations and a few good ones.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for module in (surrogate, design, importing, training, learning_curve, simulate, manifold):
    app.add_typer(module.commands)


def main() -> None:
    try:
        app()
    except (FlamelensError, OSError) as error:
        note(f"Error: {error}")
        sys.exit(1)
