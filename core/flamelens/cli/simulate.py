"""Commands that run the RANS solver."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from flamelens.cli.terminal import (
    AsJson,
    Scheduler,
    Settings,
    Workers,
    note,
    parse_settings,
    print_json,
    progress_bar,
)
from flamelens.errors import FlamelensError
from flamelens.study.cases import FailedCase, Fidelity

commands = typer.Typer()


def _count(meaning: str) -> typer.models.OptionInfo:
    return typer.Option(min=0, metavar="N", help=meaning)


@commands.command()
def solve(
    output: Annotated[Path, typer.Option("--output", "-o", help="A .csv or .vtu file.")],
    settings: Settings = None,
    fidelity: Annotated[Fidelity, typer.Option(help="The coarse or the fine set-up.")] = "high",
) -> None:
    """Solve the injector at one design, by steady RANS."""
    from flamelens.study.injector import INJECTOR
    from flamelens.workflows.export import check_output, write_fields

    design = INJECTOR.design(parse_settings(settings))
    check_output(output)

    from rich.console import Console

    from flamelens.workflows.solve import solve

    with Console(stderr=True).status("Preparing the solver") as status:
        solution = solve(
            design,
            fidelity,
            monitor=lambda step, residuals: status.update(
                f"Iteration {step}, largest residual {max(residuals.values()):.1e}"
            ),
        )
    write_fields(output, solution, INJECTOR)
    for parameter in INJECTOR.outside_range(design):
        note(f"Note: {parameter.name} is outside the tested range, {parameter.low:g} to {parameter.high:g}.")
    note(f"Converged in {solution.iterations[-1]} iterations. Wrote {output}. {INJECTOR.truth}")


@commands.command()
def campaign(
    output: Annotated[Path, typer.Option("--output", "-o", metavar="STUDY", help="The study's folder.")],
    low: Annotated[int | None, _count("LF training designs. Default: 76.")] = None,
    high: Annotated[int | None, _count("HF training designs. Default: 12.")] = None,
    test: Annotated[int | None, _count("HF test designs. Default: 7.")] = None,
    low_test: Annotated[int | None, _count("LF test designs. Default: 16 to every 7 of --test.")] = None,
    further: Annotated[int | None, _count("Further HF test designs. Default: 0.")] = None,
    seed: Annotated[int | None, _count("Seed of all but the further designs. Default: 0.")] = None,
    further_seed: Annotated[int | None, _count("Seed of the further designs. Default: 0.")] = None,
    add: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Add this table's designs: one column a parameter.")
    ] = None,
    settings: Settings = None,
    fidelity: Annotated[Fidelity | None, typer.Option(help="Of added designs. Default: high.")] = None,
    split: Annotated[
        Literal["train", "test"] | None, typer.Option(help="Of added designs. Default: train.")
    ] = None,
    workers: Workers = None,
    scheduler: Scheduler = None,
) -> None:
    """Sample, solve and store a study of the injector. Run it again to finish an interrupted one.

    With --add or --set, solve chosen designs into an existing study instead.
    """
    from flamelens.workflows.campaign import (
        Sampling,
        add_designs,
        asks_for,
        failures_in,
        read_designs,
        run_campaign,
        was_sampled,
    )

    options = {"low": low, "high": high, "test": test, "low_test": low_test, "further": further}
    options |= {"seed": seed, "further_seed": further_seed}
    given = {name: value for name, value in options.items() if value is not None}
    designs = (read_designs(add) if add else []) + ([parse_settings(settings)] if settings else [])
    if designs and given:
        raise FlamelensError("--add and --set choose designs, so they take no counts or seeds.")
    if not designs and (fidelity or split):
        raise FlamelensError("--fidelity and --split describe added designs. Give --add or --set too.")
    fidelity, split = fidelity or "high", split or "train"
    failed_before = {case.name for case in failures_in(output)}
    with progress_bar("Solving") as progress:
        if designs:
            study = add_designs(
                output,
                designs,
                fidelity=fidelity,
                split=split,
                workers=workers,
                scheduler=scheduler,
                progress=progress,
            )
        else:
            sampling = Sampling(**given) if given else None
            study = run_campaign(output, sampling, workers=workers, scheduler=scheduler, progress=progress)
    note(f"{output} holds {len(study.cases)} cases. Fit its models with `flamelens train {output}`.")
    own = [
        case
        for case in study.failures
        if case.name not in failed_before
        or (asks_for(designs, fidelity, split, case) if designs else was_sampled(case))
    ]
    if others := [case for case in study.failures if case not in own]:
        note(f"Note: these cases of earlier runs still have no fields, and are not used:{_reasons(others)}")
    if own:
        raise FlamelensError(
            f"These cases failed, and are recorded in the study without fields:{_reasons(own)}"
        )


def _reasons(failures: list[FailedCase]) -> str:
    return "".join(f"\n  {case.name}: {case.reason}" for case in failures)


@commands.command()
def validate(
    data: Annotated[
        Path | None, typer.Argument(metavar="[DATA]", help="A folder of outside data, to compute afresh.")
    ] = None,
    output: Annotated[Path | None, typer.Option("--output", "-o", help="Store the record here.")] = None,
    designs: Annotated[int, _count("Random designs to solve at both fidelities.")] = 200,
    workers: Workers = None,
    scheduler: Scheduler = None,
    as_json: AsJson = False,
) -> None:
    """Show how the solver stands against outside evidence: the bundled record, or a fresh one from DATA."""
    from flamelens.workflows import validation
    from flamelens.workflows.export import check_output

    if output is not None:
        check_output(output, (".json",))
    if data is None:
        record = validation.load_validation()
    else:
        with progress_bar("Validating") as progress:
            record = validation.validate(
                data, designs=designs, workers=workers, scheduler=scheduler, progress=progress
            )
    if output is not None:
        validation.save_validation(output, record)
    if as_json:
        print_json(record)
        return
    for check in record.checks():
        verdict = "ok" if check.passed else "MISSED"
        print(f"{check.name:48}{check.value:10.3g}   {f'{check.low:g} to {check.high:g}':16}{verdict}")
