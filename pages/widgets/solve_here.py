"""Solve here: both fidelities at the visitor's design, in the background, with live residuals."""

from collections.abc import Callable, Mapping
from functools import partial

import streamlit as st

from flamelens.analysis.comparison import FIDELITIES
from flamelens.errors import FlamelensError
from flamelens.figures.convergence import residual_figure
from flamelens.jobs.background import Job
from flamelens.study.cases import Fidelity
from flamelens.study.geometry import Design
from flamelens.study.solution import Solution
from pages.widgets.live import Frame, live_view

_KEPT_DESIGNS = 12
Step = tuple[Fidelity, int, Mapping[str, float]]
Solutions = dict[Fidelity, Solution]


class SolvedDesigns:
    """One visitor's solves. They are never written to the study."""

    def __init__(self) -> None:
        self.job: Job[Step, None] | None = None
        self._solved: list[tuple[Design, Solutions]] = []

    def at(self, design: Design) -> Solutions:
        return next((dict(solutions) for solved, solutions in reversed(self._solved) if solved == design), {})

    def start(self, design: Design) -> None:
        solutions: Solutions = {}
        self._solved = [*self._solved, (design, solutions)][-_KEPT_DESIGNS:]
        self.job = Job(partial(_solve_both, design, solutions))


def solved_designs() -> SolvedDesigns:
    return st.session_state.setdefault("solved", SolvedDesigns())


def show_solve(solved: SolvedDesigns) -> None:
    """The running solve, or why the last one failed."""
    job = solved.job
    if job is None:
        return
    if not job.done:
        _watch(job)
        return
    solved.job = None
    try:
        if not job.cancelled:
            job.result()
    except FlamelensError as error:
        st.error(str(error))


def _solve_both(design: Design, solutions: Solutions, report: Callable[[Step], None]) -> None:
    # Deferred: numba and Cantera must stay off the first page's path.
    from flamelens.workflows.solve import solve

    def monitor(fidelity: Fidelity, iteration: int, residuals: Mapping[str, float]) -> None:
        report((fidelity, iteration, residuals))

    for fidelity in FIDELITIES:
        solutions[fidelity] = solve(design, fidelity, monitor=partial(monitor, fidelity))


@st.fragment(run_every=0.4)
def _watch(job: Job[Step, None]) -> None:
    if job.done:
        st.rerun()
    with st.container(border=True):
        with st.container(horizontal=True, vertical_alignment="center"):
            if job.queued:
                st.caption("Waiting for other visitors' jobs to finish.")
            else:
                st.caption("Solving. The first solve on a machine also compiles the solver.")
            st.button("Cancel", on_click=job.cancel, disabled=job.cancelled)
        live_view("residuals", lambda _: _residuals(job.updates), rows=[FIDELITIES])


def _residuals(updates: list[Step]) -> Frame:
    frame = {}
    for fidelity in FIDELITIES:
        steps = [(iteration, residuals) for solved, iteration, residuals in updates if solved == fidelity]
        history = {
            name: [residuals[name] for _, residuals in steps] for name in (steps[0][1] if steps else ())
        }
        title = f"{fidelity.capitalize()} fidelity"
        frame[str(fidelity)] = residual_figure([iteration for iteration, _ in steps], history, title=title)
    return frame
