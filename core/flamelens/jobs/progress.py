"""How long work tells its caller how far it is."""

from collections.abc import Callable

Progress = Callable[[int, int], None]
"""Called with (done, total). It may raise to stop the work."""


def silent(done: int, total: int) -> None:
    """The progress of a caller that is not watching."""


def standing_at(progress: Progress, done: int, total: int) -> Callable[..., None]:
    """Repeats the progress from within one long step, so that the step too can be stopped."""
    return lambda *_: progress(done, total)
