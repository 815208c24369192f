"""Commands of a design review."""

from pathlib import Path
from typing import Annotated

import typer

from flamelens.cli.surrogate import StudyFolder
from flamelens.cli.terminal import AsJson, Settings, note, parse_settings, print_json, progress_bar
from flamelens.paths import BUNDLED_STUDY

commands = typer.Typer()

Names = list[str] | None


@commands.command()
def optimize(
    study: StudyFolder = BUNDLED_STUDY,
    minimize: Annotated[Names, typer.Option(metavar="METRIC", help="A metric to make small.")] = None,
    maximize: Annotated[Names, typer.Option(metavar="METRIC", help="A metric to make large.")] = None,
    limits: Annotated[
        Names, typer.Option("--limit", metavar="'METRIC<=X'", help="Or 'METRIC>=X', in the metric's unit.")
    ] = None,
    margin: Annotated[
        bool, typer.Option(help="A limit must hold over its whole 90 % interval, not only for the estimate.")
    ] = True,
    verify: Annotated[bool, typer.Option("--verify", help="Run the high-fidelity solver there.")] = False,
    refine: Annotated[
        int, typer.Option(metavar="N", help="Solve up to N picks, learning from each, and give the best.")
    ] = 0,
    as_json: AsJson = False,
) -> None:
    """Find the best design for one metric, or the Pareto front of two.

    A metric is a name such as wall_heat_load, or FIELD:STATISTIC[:REGION] such as T:max:Chamber.
    """
    from flamelens.analysis.design.optimum import Goal, Problem
    from flamelens.figures.design.metrics import metrics_table, number
    from flamelens.figures.design_space import design_text
    from flamelens.study.store import Study
    from flamelens.workflows.design.metrics import open_metrics
    from flamelens.workflows.design.optimize import (
        beyond_cases,
        broken_limits,
        optimum_of,
        parse_limit,
    )

    goals = [Goal(name) for name in minimize or []] + [Goal(name, maximize=True) for name in maximize or []]
    problem = Problem(tuple(goals), tuple(map(parse_limit, limits or [])), margin)
    opened = Study.open(study)
    model = open_metrics(opened, problem.metrics)
    with progress_bar("Solving") as progress:
        found = optimum_of(model, problem, verify=verify, refine=refine, progress=progress)
    if not (verify or refine) and (warning := beyond_cases(opened, found.design)):
        note(f"Warning: {warning}")
    for limit in broken_limits(problem, found.metrics):
        note(f"Warning: the solver's result breaks {limit}.")
    if as_json:
        print_json(found)
        return
    for pick in found.front:
        values = ", ".join(f"{goal.metric} = {number(pick.metrics[goal.metric].value)}" for goal in goals)
        print(f"{values} at {design_text(opened.description, pick.design)}")
    print("\nBalanced:" if found.front else "Best:", design_text(opened.description, found.design))
    for row in metrics_table(model, {"Estimate": found.metrics}):
        print(f"  {row['Metric']:<32} {row['Estimate']}")
    print("In brackets: 90 % intervals.")


@commands.command()
def suggest(
    study: StudyFolder = BUNDLED_STUDY,
    count: Annotated[int, typer.Option("-n", "--count", metavar="N", help="How many runs.")] = 4,
    as_json: AsJson = False,
) -> None:
    """Choose the next high-fidelity runs, and print them as CSV, best first."""
    from flamelens.study.store import Study
    from flamelens.workflows.design.suggest import suggest

    opened = Study.open(study)
    suggestion = suggest(opened, count)
    if as_json:
        print_json(suggestion)
    else:
        print(suggestion.csv(opened.description), end="")


@commands.command()
def report(
    output: Annotated[Path, typer.Option("--output", "-o", help="An .html file.")],
    study: StudyFolder = BUNDLED_STUDY,
    settings: Settings = None,
    others: Annotated[
        Names,
        typer.Option(
            "--compare", metavar="NAME=VALUE,...", help="A further design, by how it differs from the first."
        ),
    ] = None,
    further: Annotated[
        Names, typer.Option("--metric", metavar="FIELD:STATISTIC[:REGION]", help="A further metric.")
    ] = None,
) -> None:
    """Write a design review: one HTML file that opens offline."""
    from flamelens.study.store import Study
    from flamelens.workflows.design.report import write_report

    opened, first = Study.open(study), parse_settings(settings)
    designs = [first, *(first | parse_settings(each.split(","), option="--compare") for each in others or [])]
    write_report(opened, designs, output, further=further or [])
    if any(opened.description.outside_range(opened.description.design(each)) for each in designs):
        note("Warning: a design lies outside the study's ranges. The report marks it as an extrapolation.")
    note(f"Wrote {output}")
