"""Which designs to simulate next, and what that buys."""

from functools import partial

import streamlit as st

from flamelens.figures.design.charts import learning_figure
from flamelens.jobs.progress import Counting
from flamelens.workflows.design.metrics import held_out_cases
from flamelens.workflows.design.suggest import Learning, run_and_learn, suggest
from pages.widgets.jobs import RUNS, is_active, start_job
from pages.widgets.live import show_panel
from pages.widgets.review.state import Review
from pages.widgets.study import computed
from pages.widgets.waiting import finished

_JOB = "run and learn"
_MOST_RUNS = 12


def show(review: Review) -> None:
    study = review.study
    runs, learning = st.columns(2, gap="medium")
    with runs:
        with st.container(horizontal=True, vertical_alignment="bottom"):
            count = st.number_input("HF runs", 1, _MOST_RUNS, 4, key="runs", bind="query-params", width=140)
            suggestion = computed("Choosing the runs", count, lambda _: suggest(study, count))
            table = suggestion.csv(study.description)
            st.download_button("Table for a cluster", table, "next-runs.csv", icon=":material/download:")
            can_run = bool(
                study.description.solver and held_out_cases(study) and study.select("high", "train")
            )
            if can_run:
                work = Counting(partial(run_and_learn, study, suggestion.designs))
                st.button(
                    "Run and learn",
                    icon=":material/play_arrow:",
                    type="primary",
                    disabled=is_active(_JOB),
                    on_click=start_job,
                    args=(_JOB, suggestion, work, RUNS),
                )
        left = "Variance left, expected"
        rows = [
            {p.header: design[p.name] for p in study.description.parameters} | {left: f"{share:.0%}"}
            for design, share in zip(suggestion.designs, suggestion.variance_left, strict=True)
        ]
        st.dataframe(rows, hide_index=True)
        st.caption("Best first. Each run takes the most variance out of the fields, given those above it.")
    with learning:
        if job := finished(_JOB, suggestion, "Solving and refitting"):
            _show_learning(job.result())
        elif can_run:
            st.info(
                "**Run and learn** solves these designs, refits a copy of the study after each, and scores "
                "it on the held-out cases. The study itself stays as it is."
            )


def _show_learning(learned: Learning) -> None:
    show_panel("learning", learning_figure(learned.runs, learned.errors))
    st.markdown(
        f"Over all fields, the error on {learned.tested_on} held-out designs went from "
        f"**{learned.overall[0]:.2f} %** to **{learned.overall[-1]:.2f} %**. Those designs had no say in "
        "the choice of runs."
    )
