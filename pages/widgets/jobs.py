"""A visitor's jobs: one under each name, in queues that all share. They end when the visitor leaves."""

import os
import time
from collections.abc import Callable
from typing import Any, TypeVar

import streamlit as st
from streamlit import runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx

from flamelens.jobs.background import BusyError, Job, Queue

Result = TypeVar("Result")
Work = Callable[[Callable[[Any], None]], Result]

_HEAVY_WORKERS = max(1, (os.cpu_count() or 1) // 4)
# Separate, so that short work never waits for long work.
VIEWS = Queue(workers=3, most_waiting=64)
RUNS = Queue(workers=_HEAVY_WORKERS, most_waiting=32, apart=True)
TRAINING = Queue(workers=_HEAVY_WORKERS, most_waiting=4, apart=True)
SWEEPS = Queue(workers=1, most_waiting=32)
AHEAD = Queue(workers=1, most_waiting=2)


def job_for(name: str, inputs: object) -> Job[Any, Any] | None:
    """The visitor's job of this name, if it is for these inputs."""
    held_inputs, job = _held().get(name, (None, None))
    return job if held_inputs == inputs else None


def latest_job(name: str) -> Job[Any, Any] | None:
    """Whatever its inputs."""
    return _held().get(name, (None, None))[1]


def is_active(name: str) -> bool:
    return (job := latest_job(name)) is not None and job.active


def submit(
    name: str, inputs: object, work: Work[Result], queue: Queue, then: Callable[[Result], None] | None = None
) -> Job[Any, Result]:
    """Cancels the job that it replaces. Raises `BusyError` if the queue is full."""
    drop_job(name)
    job: Job[Any, Result] = Job(work, queue, wanted=_presence(), then=then)
    _held()[name] = inputs, job
    return job


def start_job(
    name: str, inputs: object, work: Work[Any], queue: Queue, then: Callable[[Any], None] | None = None
) -> None:
    """`submit` for a button: a full queue is said in a toast."""
    try:
        submit(name, inputs, work, queue, then)
    except BusyError as error:
        st.toast(str(error), icon=":material/hourglass_top:", duration="long")


def drop_job(name: str) -> None:
    if held := _held().pop(name, None):
        held[1].cancel()


def drop_jobs() -> None:
    for name in list(_held()):
        drop_job(name)


def _held() -> dict[str, tuple[object, Job[Any, Any]]]:
    return st.session_state.setdefault("jobs", {})


def _presence() -> Callable[[], bool]:
    """Whether this visitor is still here, or has been away so briefly that their tab could reconnect."""
    context = get_script_run_ctx()
    assert context is not None
    session, server, seen = context.session_id, runtime.get_instance(), time.monotonic()
    grace = st.get_option("server.disconnectedSessionTTL")

    def present() -> bool:
        nonlocal seen
        if server.is_active_session(session):
            seen = time.monotonic()
        return time.monotonic() - seen < grace

    return present
