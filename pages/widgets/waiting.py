"""Waiting for a job, with its progress, its place in the queue, and a way to cancel it."""

from collections.abc import Callable
from typing import Any, TypeVar

import streamlit as st

from flamelens.errors import FlamelensError
from flamelens.jobs.background import Job
from flamelens.jobs.progress import Count, Counting, Progress
from pages.widgets.jobs import SWEEPS, VIEWS, drop_job, job_for, latest_job, submit
from pages.widgets.text import plain_error

Result = TypeVar("Result")
Share = Callable[[list[Any]], float]

_UNNOTICED_SECONDS, _LOOK_SECONDS, _POLL_SECONDS = 0.2, 0.1, 0.5


def needed(name: str, inputs: object, title: str, work: Callable[[Progress], Result]) -> Result:
    """For what the rest of the page cannot do without. Cancelling stops the page here."""
    job = job_for(name, inputs) or submit(name, inputs, Counting(lambda progress: work(progress)), VIEWS)
    job.wait(_UNNOTICED_SECONDS)
    slot = st.empty()
    if job.active:
        with slot.container(horizontal=True, vertical_alignment="center"):
            bar = st.empty()
            st.button("Cancel", on_click=job.cancel, key=f"cancel {name}")
        while job.active:
            # Each drawing lets Streamlit interrupt the page for a newer click. The job runs on.
            bar.progress(_share(job.updates), _status(job, title))
            job.wait(_LOOK_SECONDS)
        slot.empty()
    if job.cancelled:
        with slot:
            _offer_resuming(name, title)
        st.stop()
    return _result(name, job)


def awaited(name: str, inputs: object, title: str, work: Callable[[Progress], Result]) -> Result | None:
    """For what the page can be used without: None until the result is there."""
    job = job_for(name, inputs) or submit(name, inputs, Counting(lambda progress: work(progress)), SWEEPS)
    job.wait(_UNNOTICED_SECONDS * (not job.updates))
    if job.cancelled:
        _offer_resuming(name, title)
        return None
    if job.active:
        watch(job, title)
        return None
    return _result(name, job)


def finished(
    name: str,
    inputs: object,
    title: str,
    *,
    failure: str = "It did not succeed.",
    share: Share | None = None,
    details: Callable[[Job[Any, Any]], None] | None = None,
) -> Job[Any, Any] | None:
    """The job that a button started, once it has succeeded for these inputs. Until then, shows how it stands.

    `share` says from its updates how far it is, unless they are counts. `details` draws more of it.
    """
    if (job := latest_job(name)) is None or job.cancelled:
        return None
    current = job is job_for(name, inputs)
    if job.active:
        watch(
            job, title if current else f"{title}, for earlier settings", share, details if current else None
        )
        return None
    try:
        _result(name, job)
    except FlamelensError as error:
        plain_error(failure, error)
        return None
    return job if current else None


def _result(name: str, job: Job[Any, Result]) -> Result:
    """A failure is raised once, so that the work can be tried again."""
    if not job.succeeded:
        drop_job(name)
    return job.result()


def watch(
    job: Job[Any, Any],
    title: str,
    share: Share | None = None,
    details: Callable[[Job[Any, Any]], None] | None = None,
) -> None:
    """Reruns the page when the job ends."""

    @st.fragment(run_every=_POLL_SECONDS)
    def look() -> None:
        if not job.active:
            st.rerun()
        with st.container(horizontal=True, vertical_alignment="center"):
            st.progress((share or _share)(job.updates), _status(job, title))
            st.button("Cancel", on_click=job.cancel, key=f"cancel {title}")
        if details and not job.place:
            details(job)

    look()


def _share(updates: list[Count]) -> float:
    done, total = updates[-1] if updates else (0, 1)
    return done / total


def _status(job: Job[Any, Any], title: str) -> str:
    return f"{title}: number {place} in the queue" if (place := job.place) else title


def _offer_resuming(name: str, title: str) -> None:
    st.button(f"Resume: {title}", on_click=drop_job, args=(name,))
