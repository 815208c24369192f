"""One executor interface over this machine's cores and a Dask cluster."""

import logging
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Executor, ProcessPoolExecutor, as_completed
from contextlib import contextmanager
from dataclasses import dataclass
from multiprocessing.connection import Connection, wait
from typing import TypeVar

from threadpoolctl import threadpool_limits

from flamelens.errors import FlamelensError
from flamelens.jobs.progress import Progress, silent

Task = TypeVar("Task")
Result = TypeVar("Result")

CONNECT_SECONDS = 10


@dataclass(frozen=True)
class Failure:
    """What a task gives in place of its result when it raises."""

    reason: str


@contextmanager
def open_executor(*, workers: int | None = None, scheduler: str | None = None) -> Iterator[Executor]:
    """Every core by default, or the Dask cluster at `scheduler`. Leaving the block abandons unfinished tasks.

    Workers may share no disk with the caller, so tasks take and return values, never paths.
    """
    if workers is not None and scheduler is not None:
        raise FlamelensError("Give --workers or --scheduler, not both: a cluster has its own workers.")
    with _local_pool(workers) if scheduler is None else _cluster(scheduler) as executor:
        yield executor


def run_tasks(
    executor: Executor, work: Callable[[Task], Result], tasks: Sequence[Task], progress: Progress = silent
) -> Iterator[tuple[Task, Result | Failure]]:
    """Each task with its outcome, as it ends. A task that raises does not stop the others."""
    progress(0, len(tasks))
    try:
        pending = {executor.submit(_attempt, work, task): task for task in tasks}
        for done, future in enumerate(as_completed(pending), start=1):
            yield pending.pop(future), _outcome(future.result)
            progress(done, len(tasks))
    except BrokenExecutor as error:
        raise FlamelensError("A worker was killed, perhaps for want of memory. Run again.") from error


def _attempt(work: Callable[[Task], Result], task: Task) -> Result | Failure:
    try:
        # Tasks already fill the cores; threads within them would only contend.
        with threadpool_limits(1):
            return work(task)
    except FlamelensError as error:
        return Failure(str(error))
    except Exception as error:
        return Failure(f"{type(error).__name__}: {error}")


def _outcome(fetch: Callable[[], Result]) -> Result:
    """Tasks catch their own errors, so one that arrives here is the cluster's."""
    try:
        return fetch()
    except BrokenExecutor:
        raise
    except Exception as error:
        raise FlamelensError(
            f"The cluster lost a task ({type(error).__name__}). Check that it is running and that its "
            "workers have this version of flamelens, then run again."
        ) from error


@contextmanager
def _local_pool(workers: int | None) -> Iterator[Executor]:
    context = multiprocessing.get_context("spawn")
    # Workers live only while this process holds the pipe open, so even a kill leaves no orphans.
    lifeline, held_end = context.Pipe(duplex=False)
    pool = ProcessPoolExecutor(workers, context, initializer=_live_while_open, initargs=(lifeline,))
    with pool, lifeline, held_end:
        yield pool


def _live_while_open(lifeline: Connection) -> None:
    def watch() -> None:
        wait([lifeline])
        os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the caller's to handle
    threading.Thread(target=watch, daemon=True).start()


@contextmanager
def _cluster(scheduler: str) -> Iterator[Executor]:
    from distributed import Client
    from distributed.utils import silence_logging_cmgr

    try:
        client = Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise FlamelensError(
            f"No Dask scheduler answers at {scheduler}. Give --scheduler an address like tcp://HOST:8786."
        ) from error
    # A lost scheduler is reported by `run_tasks`, in one line; Dask would log a traceback as well.
    with silence_logging_cmgr(logging.CRITICAL), client:
        yield client.get_executor(pure=False)
