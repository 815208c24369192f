"""Long work beside a dashboard: off the page's thread, in bounded queues, with updates and cancelling."""

import threading
from collections.abc import Callable
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor, wait
from typing import Any, Generic, TypeVar

from flamelens.errors import FlamelensError
from flamelens.jobs.worker import Report, Worker

Update = TypeVar("Update")
Result = TypeVar("Result")


class BusyError(FlamelensError):
    """The job was not taken, because its queue is full."""


class Queue:
    """Runs `workers` jobs at a time, in order of arrival, and lets `most_waiting` more wait.

    With `apart`, each job runs in a `Worker`: another process, of low priority.
    """

    def __init__(self, *, workers: int, most_waiting: int, apart: bool = False) -> None:
        self._pool = ThreadPoolExecutor(workers, "flamelens-job")
        self._apart, self._own = apart, threading.local()
        self._workers, self._most_waiting = workers, most_waiting
        self._unfinished: list[Future[Any]] = []
        self._lock = threading.Lock()

    def submit(self, work: Callable[[], Result]) -> Future[Result]:
        with self._lock:
            if len(self._unfinished) >= self._workers + self._most_waiting:
                raise BusyError(
                    f"The server is busy: {self._most_waiting} such jobs are already waiting. "
                    "Try again in a minute."
                )
            future = self._pool.submit(work)
            self._unfinished.append(future)
        future.add_done_callback(self._forget)
        return future

    def run(self, work: Callable[[Report], Result], report: Report, check: Callable[[], None]) -> Result:
        """From one of the queue's threads, each of which has its own worker."""
        if not self._apart:
            return work(report)
        return vars(self._own).setdefault("worker", Worker()).run(work, report, check)

    def place_of(self, future: Future[Any]) -> int:
        """1 for the job that starts next, and 0 for one that no longer waits."""
        with self._lock:
            waiting = self._unfinished[self._workers :]
        return waiting.index(future) + 1 if future in waiting else 0

    def _forget(self, future: Future[Any]) -> None:
        with self._lock:
            self._unfinished.remove(future)


class Job(Generic[Update, Result]):
    """Runs `work(report)` in `queue`, then gives its result to `then`.

    Once it is cancelled or no longer `wanted`, `report` raises, and a worker is killed.
    """

    def __init__(
        self,
        work: Callable[[Callable[[Update], None]], Result],
        queue: Queue,
        *,
        wanted: Callable[[], bool] = lambda: True,
        then: Callable[[Result], None] | None = None,
    ) -> None:
        self.updates: list[Update] = []
        self.cancelled = False
        self._queue, self._wanted = queue, wanted

        def run() -> Result:
            self._check()
            result = queue.run(work, self._report, self._check)
            if then and not self.cancelled:
                then(result)
            return result

        self._future = queue.submit(run)

    def _report(self, update: Update) -> None:
        self._check()
        self.updates.append(update)

    def _check(self) -> None:
        if self.cancelled or not (threading.main_thread().is_alive() and self._wanted()):
            self.cancelled = True
            raise CancelledError

    def cancel(self) -> None:
        if not self.done:
            self.cancelled = True
            self._future.cancel()

    @property
    def place(self) -> int:
        """In its queue: 1 if it starts next, and 0 once it has started."""
        return self._queue.place_of(self._future)

    @property
    def done(self) -> bool:
        return self._future.done()

    @property
    def succeeded(self) -> bool:
        return self.done and not self._future.cancelled() and self._future.exception() is None

    @property
    def active(self) -> bool:
        return not (self.done or self.cancelled)

    def wait(self, seconds: float) -> None:
        wait([self._future], seconds)

    def result(self) -> Result:
        """Waits for the work, and raises what it raised."""
        return self._future.result()
