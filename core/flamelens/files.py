"""Writing files so that a reader sees the old one or the new one, never half."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from uuid import uuid4

from flamelens.errors import FlamelensError


@contextmanager
def atomic_path(path: Path) -> Iterator[Path]:
    """A hidden path with the same suffix, moved onto `path` if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".partial-{uuid4().hex}{path.suffix}")
    try:
        yield partial
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def check_writable(folder: Path, remedy: str) -> None:
    """Refuses a folder that could be neither written nor made. Only trying tells: modes can mislead."""
    nearest = next(each for each in (folder, *folder.absolute().parents) if each.exists())
    probe = nearest / f".partial-{uuid4().hex}"
    try:
        probe.touch()
    except OSError as error:
        raise FlamelensError(f"Cannot write in {nearest} ({error.strerror}). {remedy}") from error
    probe.unlink()


def as_spreadsheet_text(text: str) -> str:
    """A spreadsheet would run a cell that starts like a formula."""
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text
