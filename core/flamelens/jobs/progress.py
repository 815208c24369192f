"""How long work tells its caller how far it is."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, TypeVar

Result = TypeVar("Result")
Count = tuple[int, int]

Progress = Callable[[int, int], None]
"""Called with (done, total). It may raise to stop the work."""


def silent(done: int, total: int) -> None:
    """The progress of a caller that is not watching."""


def standing_at(progress: Progress, done: int, total: int) -> Callable[..., None]:
    """Repeats the progress from within one long step, so that the step too can be stopped."""
    return lambda *_: progress(done, total)


def part_of(progress: Progress, index: int, parts: int) -> Progress:
    """The progress of one of several equal parts, as that of the whole."""
    return lambda done, total: progress(index * total + done, parts * total)


@dataclass(frozen=True)
class Counting(Generic[Result]):
    """`work(progress=...)` as a job takes it, with its counts as the updates. It pickles if `work` does."""

    work: Callable[..., Result]

    def __call__(self, report: Callable[[Count], None]) -> Result:
        return self.work(progress=lambda done, total: report((done, total)))
