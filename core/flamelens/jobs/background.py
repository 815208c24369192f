"""Long work beside a dashboard: off the page's thread, with updates and a way to cancel."""

import threading
from collections.abc import Callable
from concurrent.futures import CancelledError, ThreadPoolExecutor
from typing import Generic, TypeVar

Update = TypeVar("Update")
Result = TypeVar("Result")

# Jobs beyond these wait their turn, so that a room of visitors cannot starve the pages.
_WORKERS = ThreadPoolExecutor(max_workers=2, thread_name_prefix="flamelens-job")


class Job(Generic[Update, Result]):
    """Runs `work(report)` on a worker thread. Once cancelled, `report` raises and so ends the work."""

    def __init__(self, work: Callable[[Callable[[Update], None]], Result]) -> None:
        self.updates: list[Update] = []
        self._cancelled = threading.Event()
        self._future = _WORKERS.submit(work, self._report)

    def _report(self, update: Update) -> None:
        if self._cancelled.is_set() or not threading.main_thread().is_alive():
            raise CancelledError
        self.updates.append(update)

    def cancel(self) -> None:
        self._cancelled.set()
        self._future.cancel()

    @property
    def cancelled(self) -> bool:
        return self._cancelled.is_set()

    @property
    def queued(self) -> bool:
        return not (self._future.running() or self.done)

    @property
    def done(self) -> bool:
        return self._future.done()

    def result(self) -> Result:
        """Waits for the work, and raises what it raised."""
        return self._future.result()
