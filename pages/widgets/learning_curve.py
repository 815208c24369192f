"""The learning curve of a study: the stored one, or one computed for this visitor."""

from collections.abc import Callable

import streamlit as st

from flamelens.analysis.learning_curve import LearningCurve
from flamelens.figures.learning_curve import curve_figure, savings_figure
from flamelens.jobs.background import Job
from flamelens.study.description import Field
from flamelens.study.store import Study
from flamelens.workflows.learning_curve import learning_curve, stored_learning_curve
from pages.widgets.live import show_panels


def show_learning_curve(study: Study, field: Field) -> None:
    curve = stored_learning_curve(study) or _computed(study)
    if curve is None:
        return
    shown = None if st.toggle("All fields together", value=True) else field.name
    figures = {"curve": curve_figure(curve, shown), "savings": savings_figure(curve, shown)}
    show_panels("learning", figures)
    st.caption(
        "Kriging refitted on well-spread subsets of the HF training runs, and scored on "
        f"{len(curve.tested_on)} test designs. Time saved: the further HF runs that the same error would "
        "take without LF data, less the cost of all LF training runs. Grey bars are losses. There is no "
        "bar where a run's cost is unknown, or where HF data alone never reaches that error."
    )


def _computed(study: Study) -> LearningCurve | None:
    key = f"learning curve {study.training_digest()}"

    def work(report: Callable[[float], None]) -> LearningCurve:
        return learning_curve(study, progress=lambda done, total: report(done / total))

    job: Job[float, LearningCurve] | None = st.session_state.get(key)
    if job is None or job.cancelled:
        st.caption(
            "This refits kriging about twenty times. `flamelens learning-curve STUDY` stores the result."
        )
        st.button("Compute the curve", on_click=lambda: st.session_state.update({key: Job(work)}))
        return None
    if not job.done:
        _watch(job)
        return None
    return job.result()


@st.fragment(run_every=0.5)
def _watch(job: Job[float, LearningCurve]) -> None:
    if job.done or job.cancelled:
        st.rerun()
    st.progress(
        job.updates[-1] if job.updates else 0.0, "Waiting for other jobs" if job.queued else "Refitting"
    )
    st.button("Cancel", on_click=job.cancel)
