"""Work that is too long for a rerun. Each visitor has one job under each name."""

from collections.abc import Callable
from typing import Any, TypeVar

import streamlit as st

from flamelens.jobs.background import Job
from flamelens.jobs.progress import Progress

Result = TypeVar("Result")
Count = tuple[int, int]


def job_for(name: str, inputs: object) -> Job[Any, Any] | None:
    """The visitor's job of this name, if it is for these inputs."""
    held_inputs, job = st.session_state.get(f"job.{name}", (None, None))
    return job if held_inputs == inputs else None


def start_job(name: str, inputs: object, work: Callable[[Callable[[Any], None]], Result]) -> Job[Any, Result]:
    """Cancels the job that it replaces."""
    if previous := st.session_state.get(f"job.{name}"):
        previous[1].cancel()
    job: Job[Any, Result] = Job(work)
    st.session_state[f"job.{name}"] = inputs, job
    return job


def counting(work: Callable[[Progress], Result]) -> Callable[[Callable[[Count], None]], Result]:
    """The work as a job takes it, with its progress as the updates."""
    return lambda report: work(lambda done, total: report((done, total)))


def ensure_job(name: str, inputs: object, work: Callable[[Progress], Result]) -> Job[Count, Result]:
    return job_for(name, inputs) or start_job(name, inputs, counting(work))


def awaited(name: str, inputs: object, title: str, work: Callable[[Progress], Result]) -> Result | None:
    """The work's result once it is there. Until then, shows its progress and gives None."""
    job = ensure_job(name, inputs, work)
    if job.cancelled:
        st.button(f"Resume: {title}", on_click=st.session_state.pop, args=(f"job.{name}", None))
        return None
    if not job.done:
        watch(job, title)
        return None
    return job.result()


@st.fragment(run_every=0.5)
def watch(job: Job[Count, Any], title: str) -> None:
    if job.done or job.cancelled:
        st.rerun()
    done, total = job.updates[-1] if job.updates else (0, 1)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.progress(done / total, f"{title}: waiting for other jobs" if job.queued else title)
        st.button("Cancel", on_click=job.cancel, key=f"cancel {title}")
