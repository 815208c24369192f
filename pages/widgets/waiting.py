"""Waiting for a job, with its progress, its place in the queue, and a way to cancel it."""

from collections.abc import Callable
from typing import Any, TypeVar

import streamlit as st

from flamelens.jobs.background import Job, Queue
from flamelens.jobs.progress import Count, Counting, Progress
from pages.widgets.jobs import VIEWS, drop_job, job_for, submit

Result = TypeVar("Result")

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
    return job.result()


def awaited(
    name: str, inputs: object, title: str, work: Callable[..., Result], queue: Queue = VIEWS
) -> Result | None:
    """For what the page can be used without: None until `work(progress=...)` has its result."""
    job = job_for(name, inputs) or submit(name, inputs, Counting(work), queue)
    job.wait(_UNNOTICED_SECONDS * (not job.updates))
    if job.cancelled:
        _offer_resuming(name, title)
        return None
    if job.active:
        watch(job, title)
        return None
    return job.result()


def watch(
    job: Job[Any, Any],
    title: str,
    *,
    share: Callable[[list[Any]], float] | None = None,
    details: Callable[[], None] | None = None,
) -> None:
    """Reruns the page when the job ends. `share` says how far it is, unless its updates are counts."""

    @st.fragment(run_every=_POLL_SECONDS)
    def look() -> None:
        if not job.active:
            st.rerun()
        with st.container(horizontal=True, vertical_alignment="center"):
            st.progress((share or _share)(job.updates), _status(job, title))
            st.button("Cancel", on_click=job.cancel, key=f"cancel {title}")
        if details and not job.place:
            details()

    look()


def _share(updates: list[Count]) -> float:
    done, total = updates[-1] if updates else (0, 1)
    return done / total


def _status(job: Job[Any, Any], title: str) -> str:
    return f"{title}: number {place} in the queue" if (place := job.place) else title


def _offer_resuming(name: str, title: str) -> None:
    st.button(f"Resume: {title}", on_click=drop_job, args=(name,))
