"""What commands share: options, progress bars and JSON output."""

import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Annotated

import msgspec
import typer

from flamelens.errors import FlamelensError
from flamelens.jobs.progress import Progress

Settings = Annotated[
    list[str] | None,
    typer.Option(
        "--set", metavar="NAME=VALUE", help="A design parameter. Those left out keep their default."
    ),
]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON document.")]
Scheduler = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask cluster instead of this machine.")
]
Workers = Annotated[int | None, typer.Option(min=1, help="Local processes. Default: one a core.")]


def parse_settings(settings: list[str] | None, *, option: str = "--set") -> dict[str, float]:
    values: dict[str, float] = {}
    for setting in settings or []:
        name, _, text = (part.strip() for part in setting.partition("="))
        if name in values:
            raise FlamelensError(f"{option} gives {name} twice. Keep one.")
        try:
            values[name] = float(text)
        except ValueError:
            raise FlamelensError(f"{option} {setting}: write NAME=NUMBER, with a decimal point.") from None
    return values


def print_json(document: object) -> None:
    """Prints dataclasses, mappings, lists and Python numbers. NaN becomes null."""
    sys.stdout.write(msgspec.json.format(msgspec.json.encode(document)).decode() + "\n")


def note(message: str) -> None:
    """Says something on standard error, which leaves standard output to the result."""
    print(message, file=sys.stderr)


@contextmanager
def progress_bar(title: str) -> Iterator[Progress]:
    """A bar with the time left, on standard error."""
    from rich import progress
    from rich.console import Console

    columns = (*progress.Progress.get_default_columns(), progress.MofNCompleteColumn())
    bar = progress.Progress(*columns, console=Console(stderr=True), speed_estimate_period=600)
    task = bar.add_task(title, total=None)
    with ExitStack() as shown:

        def report(done: int, total: int) -> None:
            bar.update(task, completed=done, total=total)
            # Only now, so that no empty bar stands above a refusal.
            if not bar.live.is_started:
                shown.enter_context(bar)

        yield report
