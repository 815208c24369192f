"""The learning curve of a study: the stored one, or one computed for this visitor."""

from functools import partial

import streamlit as st

from flamelens.analysis.learning_curve import LearningCurve
from flamelens.figures.learning_curve import curve_figure, savings_figure
from flamelens.jobs.progress import Counting
from flamelens.study.description import Field
from flamelens.study.store import Study
from flamelens.workflows.learning_curve import learning_curve, stored_learning_curve
from pages.widgets.jobs import RUNS, is_active, start_job
from pages.widgets.live import show_panels
from pages.widgets.waiting import finished

_JOB = "learning curve"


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
    inputs = study.training_digest()
    if job := finished(_JOB, inputs, "Refitting"):
        return job.result()
    if not is_active(_JOB):
        st.caption("This refits kriging about twenty times. `flamelens learning-curve STUDY` stores it.")
        work = Counting(partial(learning_curve, study))
        st.button("Compute the curve", on_click=start_job, args=(_JOB, inputs, work, RUNS))
    return None
