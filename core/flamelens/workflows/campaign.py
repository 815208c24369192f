"""Sampling, solving and storing many injector designs, resumably."""

import time
from collections.abc import Collection, Iterator, Mapping, Sequence
from concurrent.futures import Executor
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from functools import cache
from pathlib import Path
from typing import get_args

import msgspec
from filelock import FileLock, Timeout

from flamelens.errors import FlamelensError
from flamelens.files import atomic_path
from flamelens.jobs.executor import Failure, open_executor, run_tasks
from flamelens.jobs.progress import Progress, silent
from flamelens.simulation.injector import ORIGIN, SETUPS, physical_design, solve_injector
from flamelens.simulation.sampling import SHOWCASE, Sampling, companion
from flamelens.study.cases import FailedCase, Fidelity, PlannedCase, Split
from flamelens.study.injector import INJECTOR
from flamelens.study.solution import Solution
from flamelens.study.store import MANIFEST, Study
from flamelens.workflows.solve import solve

PLAN = "campaign.json"
LOCK = ".campaign.lock"
_ADDED = "added-"


@dataclass(frozen=True)
class _Plan:
    """Every case that the study is meant to hold. It is on disk before the first is solved."""

    origin: str
    sampling: Sampling
    cases: tuple[PlannedCase, ...]


def run_campaign(
    folder: Path,
    sampling: Sampling | None = None,
    *,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress = silent,
) -> Study:
    """Makes a study in `folder`, or finishes the one begun there and retries its failures.

    Without `sampling`, a begun study keeps its own and a new one takes the paper's.
    """
    plan = _read_plan(folder) or _new_plan(sampling or Sampling())
    with open_executor(workers=workers, scheduler=scheduler) as executor, _locked(folder):
        plan = _read_plan(folder) or plan  # another campaign may have ended since the first look
        if sampling not in (None, plan.sampling):
            raise FlamelensError(
                f"{folder} holds another campaign ({_as_options(plan.sampling)}). "
                "Leave out the counts and seeds to finish it, or choose a new folder."
            )
        return _complete(folder, plan, executor, progress)


def add_designs(
    folder: Path,
    designs: Sequence[Mapping[str, float]],
    *,
    fidelity: Fidelity = "high",
    split: Split = "train",
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress = silent,
) -> Study:
    """Solves chosen designs into a campaign's study. Asking twice for a design adds it once.

    Of the cases that failed before, only those asked for again are retried.
    """
    for name, value, known in (("fidelity", fidelity, get_args(Fidelity)), ("split", split, get_args(Split))):
        if value not in known:  # once in the plan, it would make that unreadable
            raise FlamelensError(f"Unknown {name} {value!r}. Choose from {', '.join(known)}.")
    complete = [physical_design(design) for design in designs]
    if _read_plan(folder) is None:
        raise FlamelensError(
            f"{folder} holds no study to add to. Run `flamelens campaign -o {folder}` first."
        )
    with open_executor(workers=workers, scheduler=scheduler) as executor, _locked(folder):
        plan = _read_plan(folder)
        assert plan is not None
        for design in complete:
            plan = replace(plan, cases=(*plan.cases, *_additions(plan.cases, design, fidelity, split)))
        others = {case.name for case in failures_in(folder) if not asks_for(complete, fidelity, split, case)}
        return _complete(folder, plan, executor, progress, skipped=others)


def failures_in(folder: Path) -> tuple[FailedCase, ...]:
    return Study.open(folder).failures if (folder / MANIFEST).is_file() else ()


def asks_for(
    designs: Sequence[Mapping[str, float]], fidelity: Fidelity, split: Split, case: PlannedCase
) -> bool:
    """Whether adding these designs means that case: as one of them, or as the LF solve shown beside one."""
    meant = (case.fidelity, case.split) == (fidelity, split) or (fidelity, case.split) == ("high", "display")
    return meant and case.design in map(physical_design, designs)


def was_sampled(case: PlannedCase) -> bool:
    """Whether the campaign's own sampling drew the case, which was otherwise added."""
    return _ADDED not in case.name


def read_designs(path: Path) -> list[dict[str, float]]:
    """The designs of a table or workbook that has a column for each parameter. Headers may carry [units]."""
    from flamelens.readers.designs import read_design_table  # deferred: workers need no pandas

    designs = []
    for place, design in read_design_table(path, INJECTOR.parameters).items():
        try:
            designs.append(physical_design(design))
        except FlamelensError as error:
            raise FlamelensError(f"{path}, {place}: {error}") from None
    return designs


def _additions(
    cases: Sequence[PlannedCase], design: dict[str, float], fidelity: Fidelity, split: Split
) -> list[PlannedCase]:
    here = [case for case in cases if case.design == design]
    for case in here:
        if case.fidelity == fidelity and case.split == split:
            return []
        if case.fidelity == fidelity and case.split != "display":
            raise FlamelensError(
                f"The study already has this design as {case.name} ({case.group}), and a design cannot "
                "serve for both training and testing. Choose another."
            )
    number = 1 + sum(case.name.startswith(_ADDED) for case in cases)
    group = f"Added {'HF' if fidelity == 'high' else 'LF'} {'training' if split == 'train' else split}"
    added = PlannedCase(f"{_ADDED}{number:03d}", design, fidelity, split, group)
    needs_companion = fidelity == "high" and not any(case.fidelity == "low" for case in here)
    return [added, companion(added)] if needs_companion else [added]


def _complete(
    folder: Path, plan: _Plan, executor: Executor, progress: Progress, skipped: Collection[str] = ()
) -> Study:
    for leftover in (*folder.glob(".partial-*"), *folder.glob("cases/.partial-*")):
        leftover.unlink()
    with atomic_path(folder / PLAN) as partial:
        partial.write_bytes(msgspec.json.encode(plan) + b"\n")
    begun = Study.open(folder) if (folder / MANIFEST).exists() else Study(folder, INJECTOR)
    study = replace(begun, description=INJECTOR).save()
    stored = {case.name for case in study.cases if study.path(case).exists()}
    remaining = _interleaved(
        [case for case in plan.cases if case.name not in stored and case.name not in skipped]
    )
    for case, outcome in run_tasks(executor, _solve_case, remaining, progress):
        if isinstance(outcome, Failure):
            study = study.add_failure(case, outcome.reason)
        else:
            solution, cost = outcome
            study = study.add(case, solution, origin=plan.origin, cost=cost)
    return study


def _interleaved(cases: list[PlannedCase]) -> list[PlannedCase]:
    """Cheap and dear cases evenly mixed, so that the time left follows from the count left."""
    place: dict[str, float] = {}
    for fidelity in SETUPS:
        alike = [case for case in cases if case.fidelity == fidelity]
        place |= {case.name: position / len(alike) for position, case in enumerate(alike)}
    return sorted(cases, key=lambda case: place[case.name])


def _solve_case(case: PlannedCase) -> tuple[Solution, float]:
    """Runs on a worker. The cost is CPU seconds."""
    _warm_up()
    start = time.thread_time()
    solution = solve(case.design, case.fidelity)
    return solution, round(time.thread_time() - start, 3)


@cache
def _warm_up() -> None:
    """Keeps compiling and table building out of the first case's cost."""
    solve_injector(SHOWCASE, replace(SETUPS["high"], refinement=1))


def _new_plan(sampling: Sampling) -> _Plan:
    if any(value is not None and value < 0 for value in asdict(sampling).values()):
        raise FlamelensError(f"Counts and seeds cannot be negative: {_as_options(sampling)}.")
    cases = sampling.cases()
    if not cases:
        raise FlamelensError("The campaign has no designs. Raise --low, --high or --test above zero.")
    return _Plan(ORIGIN, sampling, tuple(cases))


def _read_plan(folder: Path) -> _Plan | None:
    """None if the folder is free for a new campaign."""
    if folder.exists() and not folder.is_dir():
        raise FlamelensError(f"{folder} is a file. Give a folder for the study.")
    if not (folder / PLAN).exists():
        if any(not path.name.startswith(".") for path in folder.glob("*")):
            raise FlamelensError(f"{folder} holds files that no campaign made. Choose a new or empty folder.")
        return None
    try:
        plan = msgspec.json.decode((folder / PLAN).read_bytes(), type=_Plan)
    except msgspec.DecodeError as error:
        raise FlamelensError(f"{folder / PLAN} is damaged ({error}). Restore it from a copy.") from error
    if plan.origin != ORIGIN:
        raise FlamelensError(
            f"{folder} was solved by {plan.origin}, and this is {ORIGIN}. Their cases must not be mixed: "
            "choose a new folder."
        )
    return plan


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """The operating system frees this lock however its holder ends."""
    folder.mkdir(parents=True, exist_ok=True)
    try:
        held = FileLock(folder / LOCK).acquire(blocking=False)
    except Timeout:
        raise FlamelensError(f"Another campaign is running in {folder}. Wait for it to end.") from None
    with held:
        yield


def _as_options(sampling: Sampling) -> str:
    given = {name: value for name, value in asdict(sampling).items() if value is not None}
    return " ".join(f"--{name.replace('_', '-')} {value}" for name, value in given.items())
