"""The injector against itself: other grids, other models, a vanishing recess, and many designs."""

import itertools
import math
import time
from collections.abc import Sequence
from dataclasses import astuple, dataclass, replace

import numpy as np

from flamelens.jobs.executor import Failure
from flamelens.simulation.injector import SETUPS, Setup, injector_problem, injector_solution, solve_injector
from flamelens.simulation.rans.solver import solve_flow
from flamelens.simulation.sampling import SHOWCASE
from flamelens.simulation.validation.comparison import balances, chamber, field_gaps, wall_heat
from flamelens.simulation.validation.records import Balances, Continuity, GridConvergence, Robustness, Variant
from flamelens.study.cases import Fidelity
from flamelens.study.injector import INJECTOR
from flamelens.study.solution import Grid, Solution

HIGH = SETUPS["high"]
RECESSES = (0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1.0)


@dataclass(frozen=True)
class Trial:
    """How one converged solve went."""

    iterations: int
    cpu_seconds: float
    balances: Balances


def grid_convergence() -> GridConvergence:
    coarse, medium, fine = (
        solve_injector(SHOWCASE, replace(HIGH, refinement=HIGH.refinement * factor)) for factor in (0.5, 1, 2)
    )
    coarser = _variant("Half the cells each way", coarse, medium, on=coarse.grid)
    finer = _variant("Twice the cells each way", fine, medium, on=coarse.grid)
    orders = {name: math.log2(gap / finer.fields[name]) for name, gap in coarser.fields.items()}
    return GridConvergence(coarser, finer, orders)


def sensitivity() -> tuple[Variant, ...]:
    """What other defensible models do to the showcase design."""
    setups = {
        "C_eps1 = 1.52, as for flame D": replace(HIGH, model=replace(HIGH.model, c_epsilon_1=1.52)),
        "Sc_t = 0.7": replace(HIGH, model=replace(HIGH.model, turbulent_schmidt=0.7)),
        "Flamelet table at 1000/s, cooled at frozen composition": replace(HIGH, strain_rate=1000.0),
        "No presumed PDF": replace(HIGH, model=replace(HIGH.model, presumed_pdf=False)),
    }
    solutions = {name: solve_injector(SHOWCASE, setup) for name, setup in setups.items()}
    solutions["Density at the outlet's pressure"] = _incompressible(HIGH)
    standard = solve_injector(SHOWCASE, HIGH)
    return tuple(_variant(name, other, standard, on=standard.grid) for name, other in solutions.items())


def continuity(fidelity: Fidelity, recesses: Sequence[float] = RECESSES) -> Continuity:
    flush, *recessed = (
        solve_injector(SHOWCASE | {"l_r": recess}, SETUPS[fidelity]) for recess in (0.0, *recesses)
    )
    gaps = [field_gaps(solution, flush, on=chamber(flush.grid)) for solution in recessed]
    return Continuity(tuple(recesses), {name: tuple(gap[name] for gap in gaps) for name in gaps[0]})


def trial_designs(count: int) -> list[dict[str, float]]:
    """Every corner of the range, then `count` uniformly random designs."""
    ranges = np.array([(parameter.low, parameter.high) for parameter in INJECTOR.parameters])
    random = np.random.default_rng(0).uniform(ranges[:, 0], ranges[:, 1], size=(count, len(ranges)))
    names = [parameter.name for parameter in INJECTOR.parameters]
    points = [*itertools.product(*ranges.tolist()), *random.tolist()]
    return [dict(zip(names, point, strict=True)) for point in points]


def run_trial(task: tuple[dict[str, float], Fidelity]) -> Trial:
    design, fidelity = task
    problem = injector_problem(design, SETUPS[fidelity])
    start = time.thread_time()
    result = solve_flow(problem)
    return Trial(result.iterations[-1], time.thread_time() - start, balances(problem, result))


def robustness(outcomes: Sequence[tuple[dict[str, float], Trial | Failure]]) -> Robustness:
    trials = [outcome for _, outcome in outcomes if isinstance(outcome, Trial)]
    seconds = [trial.cpu_seconds for trial in trials]
    return Robustness(
        designs=len(outcomes),
        failures=tuple(f"{design}: {end.reason}" for design, end in outcomes if isinstance(end, Failure)),
        most_iterations=max(trial.iterations for trial in trials),
        median_cpu_seconds=float(np.median(seconds)),
        longest_cpu_seconds=max(seconds),
        worst_balances=Balances(*np.abs([astuple(trial.balances) for trial in trials]).max(axis=0).tolist()),
    )


def _incompressible(setup: Setup) -> Solution:
    problem = injector_problem(SHOWCASE, setup)
    rigid = replace(problem, table=replace(problem.table, pressure=math.inf))
    return injector_solution(SHOWCASE, setup, solve_flow(rigid))


def _variant(settings: str, solution: Solution, standard: Solution, *, on: Grid) -> Variant:
    lost, standard_lost = (wall_heat(s.grid, s.profiles["wall_heat_flux"]) for s in (solution, standard))
    released, standard_released = (float(s.profiles["heat_release"][-1]) for s in (solution, standard))
    return Variant(
        settings=settings,
        cells=int(solution.grid.fluid.sum()),
        fields=field_gaps(solution, standard, on=on),
        wall_heat=lost / standard_lost - 1,
        heat_release=released / standard_released - 1,
    )
