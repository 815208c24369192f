"""Solve here: both fidelities at the visitor's design, in the background, with live residuals."""

from functools import partial

import streamlit as st

from flamelens.analysis.comparison import FIDELITIES
from flamelens.errors import FlamelensError
from flamelens.figures.convergence import residual_figure
from flamelens.study.cases import Fidelity
from flamelens.study.geometry import Design
from flamelens.study.solution import Solution
from flamelens.workflows.watched import Step, solve_both
from pages.widgets.jobs import RUNS, drop_job, is_active, job_for, start_job
from pages.widgets.live import Frame, live_view
from pages.widgets.waiting import watch

_JOB = "solve"
_KEPT_DESIGNS = 12
Solutions = dict[Fidelity, Solution]


class SolvedDesigns:
    """One visitor's solves. They are never written to the study."""

    def __init__(self) -> None:
        self.arrivals = 0  # of solutions, so that a view can tell when it is out of date
        self._solved: list[tuple[Design, Solutions]] = []

    def at(self, design: Design) -> Solutions:
        return next((dict(solutions) for solved, solutions in reversed(self._solved) if solved == design), {})

    def start(self, design: Design) -> None:
        def keep(solutions: Solutions) -> None:
            self._solved = [*self._solved, (design, solutions)][-_KEPT_DESIGNS:]
            self.arrivals += 1

        start_job(_JOB, None, partial(solve_both, design), RUNS, keep)

    @property
    def solving(self) -> bool:
        return is_active(_JOB)


def solved_designs() -> SolvedDesigns:
    return st.session_state.setdefault("solved", SolvedDesigns())


def show_solve() -> None:
    """The running solve, or why the last one failed."""
    if (job := job_for(_JOB)) is None:
        return
    if job.active:
        with st.container(border=True):
            watch(
                job,
                "Solving. The first solve on a machine also compiles the solver",
                share=_share_solved,
                details=lambda: live_view("residuals", lambda _: _residuals(job.updates), rows=[FIDELITIES]),
            )
        return
    try:
        if not job.cancelled:
            job.result()
    except FlamelensError as error:
        st.error(str(error))
    finally:
        drop_job(_JOB)


def _share_solved(updates: list[Step]) -> float:
    """Nobody knows how many iterations remain, so this counts the fidelities."""
    return FIDELITIES.index(updates[-1][0]) / len(FIDELITIES) if updates else 0.0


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
