"""The best design under limits, or the Pareto front of two metrics."""

from functools import partial

import streamlit as st

from flamelens.analysis.design.optimum import Goal, Limit, Problem
from flamelens.errors import FlamelensError
from flamelens.figures.design.charts import front_figure
from flamelens.figures.design.metrics import metrics_table, number
from flamelens.figures.design_space import design_text
from flamelens.jobs.progress import Counting
from flamelens.workflows.design.optimize import Optimum, beyond_cases, broken_limits, optimum_of
from flamelens.workflows.watched import refine_and_solve
from pages.widgets.design import set_design
from pages.widgets.jobs import RUNS, is_active, start_job
from pages.widgets.live import show_panel
from pages.widgets.metrics import own_metrics
from pages.widgets.review.state import Review
from pages.widgets.solve_here import show_solve
from pages.widgets.study import computed
from pages.widgets.text import plain_caption, plain_error
from pages.widgets.waiting import finished

_MOST_LIMITS = 3
_REFINING, _REFINING_SOLVES = "refining", 4


def show(review: Review) -> None:
    controls, result = st.columns([2, 3], gap="medium")
    with controls:
        goals = [goal for goal in (_goal(review, "Goal", 0), _goal(review, "Second goal", None)) if goal]
        limits: list[Limit] = []
        while len(limits) < _MOST_LIMITS and (limit := _limit(review, len(limits) + 1)):
            limits.append(limit)
        margin = st.toggle(
            "Keep each limit over its whole 90 % interval", True, key="margin", bind="query-params"
        )
        st.caption("A second goal gives a Pareto front. Click a point of it to choose that design.")
    with result:
        if len({goal.metric for goal in goals}) < len(goals):
            st.info("Choose two different goals.")
            return
        problem = Problem(tuple(goals), tuple(limits), margin)
        try:
            found = computed(
                "Searching the designs",
                (problem, *own_metrics()),
                lambda _: optimum_of(review.metrics, problem),
            )
        except FlamelensError as error:
            plain_error("There is no such design.", error)
            return
        _show_result(review, problem, found)


def _goal(review: Review, label: str, index: int | None) -> Goal | None:
    key = label.lower().replace(" ", "_")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        metric = review.pick_metric(label, key, index=index)
        sense = _choice(f"{label}: sense", f"{key}_sense", ("Least", "Most"))
    return Goal(metric, maximize=sense == "Most") if metric else None


def _limit(review: Review, count: int) -> Limit | None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        metric = review.pick_metric(f"Limit {count}", f"limit{count}", index=None)
        if metric is None:
            return None
        side = _choice(f"Limit {count}: side", f"side{count}", ("≤", "≥"))
        # The value at the default design is a limit that some designs meet, and it holds still.
        usual = review.metrics.at(review.study.description.design({}))[metric].value
        value = st.number_input(
            f"Limit {count}: value",
            value=float(number(usual)),
            format="%g",
            key=f"limit{count}_{metric}",
            bind="query-params",
            label_visibility="collapsed",
            width=100,
        )
    return Limit(metric, value, at_most=side == "≤")


def _choice(label: str, key: str, options: tuple[str, str]) -> str:
    return st.segmented_control(
        label,
        options,
        default=options[0],
        required=True,
        key=key,
        bind="query-params",
        label_visibility="collapsed",
    )


def _show_result(review: Review, problem: Problem, found: Optimum) -> None:
    # A click on the front moves the sliders, and that design then is the pick.
    design = review.design if any(pick.design == review.design for pick in found.front) else found.design
    heading, solved = st.container(horizontal=True, vertical_alignment="center"), review.solved
    if refined := finished(_REFINING, problem, "Solving and searching again"):
        found, _ = refined.result()
        design = found.design
    scores = review.scores(design) | (found.metrics if refined else {})
    with heading:
        label = "Refined pick" if refined else "Pick"
        st.text(f"{label}: {design_text(review.study.description, design)}", width="stretch")
        st.button("Go there", on_click=set_design, args=(design,), disabled=design == review.design)
        st.button("Pin it", on_click=review.pin, args=(design,), disabled=not review.can_pin(design))
        if review.study.description.solver:
            st.button(
                "Verify",
                icon=":material/play_arrow:",
                type="primary",
                help="Run the high-fidelity solver at the pick.",
                disabled=bool(review.truth(design)) or solved.solving,
                on_click=solved.start,
                args=(design,),
            )
            work = Counting(partial(refine_and_solve, review.study, problem, _REFINING_SOLVES))
            st.button(
                "Refine",
                help=f"Solve up to {_REFINING_SOLVES} picks, learning from each, and keep the best.",
                disabled=is_active(_REFINING) or bool(refined or found.front),
                on_click=start_job,
                args=(_REFINING, problem, work, RUNS, lambda done: solved.keep(done[0].design, done[1])),
            )
    show_solve()
    if known := [each for each in scores.values() if each.truth is not None]:
        inside = sum(each.covered for each in known)
        st.info(f"The simulation lies inside the 90 % interval for {inside} of {len(known)} metrics.")
    elif warning := beyond_cases(review.study, design):
        plain_caption(f"⚠ {warning}")
    for limit in broken_limits(problem, scores):
        st.warning("The simulation breaks a limit.")
        plain_caption(str(limit))
    if found.front:
        front = [(pick.design, pick.metrics) for pick in found.front]
        figure = front_figure(review.metrics, [goal.metric for goal in problem.goals], front, scores)
        show_panel("front", figure, on_click=review.move_to)
    st.dataframe(metrics_table(review.metrics, {"Estimate (90 % interval)": scores}), hide_index=True)
    if refined:
        st.caption("These estimates have learned from the earlier picks. The cards above have not.")
