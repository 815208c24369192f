"""Solve here: both fidelities at the visitor's design, in the background, with live residuals."""

from functools import partial

import streamlit as st

from flamelens.analysis.comparison import FIDELITIES
from flamelens.figures.convergence import residual_figure
from flamelens.study.cases import Fidelity
from flamelens.study.geometry import Design
from flamelens.study.solution import Solution
from flamelens.workflows.watched import Step, solve_both
from pages.widgets.jobs import RUNS, is_active, start_job
from pages.widgets.live import Frame, live_view
from pages.widgets.waiting import finished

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

    def keep(self, design: Design, solutions: Solutions) -> None:
        self._solved = [*self._solved, (design, solutions)][-_KEPT_DESIGNS:]
        self.arrivals += 1

    def start(self, design: Design) -> None:
        start_job(_JOB, None, partial(solve_both, design), RUNS, partial(self.keep, design))

    @property
    def solving(self) -> bool:
        return is_active(_JOB)


def solved_designs() -> SolvedDesigns:
    return st.session_state.setdefault("solved", SolvedDesigns())


def show_solve() -> None:
    """The running solve, or why the last one failed."""
    finished(
        _JOB,
        None,
        "Solving. The first solve on a machine also compiles the solver",
        failure="This design could not be solved.",
        share=_share_solved,
        details=lambda job: live_view("residuals", lambda _: _residuals(job.updates), rows=[FIDELITIES]),
    )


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
