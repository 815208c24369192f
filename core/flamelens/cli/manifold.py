"""The commands `flames` and `transfer`."""

from contextlib import nullcontext
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from flamelens.cli.terminal import AsJson, Scheduler, Workers, note, print_json, progress_bar
from flamelens.errors import FlamelensError
from flamelens.jobs.progress import silent
from flamelens.trainers.manifold.settings import VARIANCE_KEPT, Method, SviSettings

commands = typer.Typer()

Phase = Annotated[str | None, typer.Option(help="The mechanism's phase. Default: its first.")]
COMPARISONS = {
    "no_transfer": "no transfer",
    "source_pca": "PCA of the source",
    "all_data_pca": "PCA of the test flames (the floor)",
}


@commands.command()
def flames(
    mechanism: Annotated[str, typer.Option(help="A Cantera YAML file, or one that ships with Cantera.")],
    fuel: Annotated[str, typer.Option(metavar="MIX", help="By moles, as in CH4 or NH3:0.6,H2:0.4.")],
    temperature: Annotated[float, typer.Option(metavar="K", help="Of the unburnt gas.")],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="DIR", help="A rerun resumes here.")],
    phi: Annotated[
        list[float] | None, typer.Option(help="An equivalence ratio; repeat it. Default: 0.5 to 2 by 0.1.")
    ] = None,
    phase: Phase = None,
    compress: Annotated[bool, typer.Option("--compress", help="Write .csv.xz files.")] = False,
    workers: Workers = None,
    scheduler: Scheduler = None,
    as_json: AsJson = False,
) -> None:
    """Solve free flames in air at 1 atm, over equivalence ratios."""
    from flamelens.workflows.manifold.flames import EQUIVALENCE_RATIOS, solve_flames

    with progress_bar("Flames") as progress:
        sweep = solve_flames(
            output,
            mechanism=mechanism,
            fuel=fuel,
            temperature=temperature,
            equivalence_ratios=phi or EQUIVALENCE_RATIOS,
            phase=phase,
            compress=compress,
            workers=workers,
            scheduler=scheduler,
            progress=progress,
        )
    if estimated := sweep.record.species_with_estimated_transport:
        note(f"The mechanism has no transport data for {estimated} species, so theirs is estimated.")
    for failure in sweep.record.failures:
        note(f"The flame at phi = {failure.equivalence_ratio:g} failed: {failure.reason}")
    if not sweep.speeds:
        raise FlamelensError("No flame was solved. Try a higher --temperature, or --phi nearer 1.")
    if as_json:
        solved = [{"phi": ratio, "speed": speed} for ratio, speed in sweep.speeds.items()]
        print_json({"folder": str(output), "flames": solved, "failures": sweep.record.failures})
        return
    for ratio, speed in sweep.speeds.items():
        print(f"phi {ratio:<5g} {speed:.3f} m/s")
    print(f"{len(sweep.speeds)} flames in {output}, {len(sweep.record.failures)} failed.")


@commands.command()
def transfer(
    source: Annotated[Path, typer.Option(metavar="DIR", help="Many flames at a known condition.")],
    target: Annotated[Path, typer.Option(metavar="DIR", help="The few flames at the new condition.")],
    test: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Flames to score on, never to fit.")
    ] = None,
    beta: Annotated[str, typer.Option(metavar="X|auto", help="How much to transfer, from 0 to 1.")] = "auto",
    output: Annotated[Path | None, typer.Option("--output", "-o", metavar="F.npz")] = None,
    method: Annotated[
        Literal["morph", "paper"], typer.Option(help="Bend the source to the target first, or not.")
    ] = "morph",
    variance: Annotated[float, typer.Option(help="Share of the source's variance to keep.")] = VARIANCE_KEPT,
    last_modes: Annotated[int | None, typer.Option(help="Transfer only this many smallest modes.")] = None,
    infer_sigma: Annotated[bool, typer.Option("--infer-sigma", help="Fit the noise level too.")] = False,
    fractions: Annotated[
        Literal["mass", "mole"] | None, typer.Option(help="What files hold that do not say.")
    ] = None,
    flames: Annotated[
        int | None, typer.Option(help="Use only this many target flames, evenly spread.")
    ] = None,
    probes: Annotated[
        int | None, typer.Option(help="Use only this many points of each target flame.")
    ] = None,
    engine: Annotated[
        Literal["closed-form", "pyro"], typer.Option(help="pyro is the paper's.")
    ] = "closed-form",
    particles: Annotated[int, typer.Option(help="For the pyro engine.")] = SviSettings.particles,
    steps: Annotated[int, typer.Option(help="For the pyro engine.")] = SviSettings.steps,
    mechanism: Annotated[
        str | None, typer.Option(help="Also project its source terms and diffusion.")
    ] = None,
    phase: Phase = None,
    pressure: Annotated[float, typer.Option(metavar="PA", help="For --mechanism.")] = 101325.0,
    as_json: AsJson = False,
) -> None:
    """Learn a manifold for few target flames, helped by many source flames."""
    from flamelens.workflows.export import check_output
    from flamelens.workflows.manifold.transfer import transfer as run

    if output:
        check_output(output, (".npz",))
    pyro = SviSettings(particles, steps) if engine == "pyro" else None
    with progress_bar("Pyro") if pyro else nullcontext(silent) as progress:
        result = run(
            source,
            target,
            test,
            beta=_parse_beta(beta),
            method=Method(morph=method == "morph", infer_noise=infer_sigma, last_modes=last_modes),
            variance=variance,
            fractions=fractions,
            flames=flames,
            probes=probes,
            pyro=pyro,
            mechanism=mechanism,
            phase=phase,
            pressure=pressure,
            progress=progress,
        )
    summary = result.summary()
    if output:
        result.save(output)
    for remark in result.notes:
        note(remark)
    if as_json:
        print_json(summary)
    else:
        print("\n".join(_report(summary)))


def _parse_beta(text: str) -> float | None:
    try:
        return None if text.strip().lower() == "auto" else float(text)
    except ValueError:
        raise FlamelensError(
            f"--beta is {text!r}. Give auto, or a number from 0 to 1 such as 0.01."
        ) from None


def _report(summary: dict[str, Any]) -> list[str]:
    sizes = [
        f"{side} {summary[side]['flames']} ({summary[side]['rows']} rows)" for side in ("source", "target")
    ]
    lines = [
        f"Flames: {', '.join(sizes)}.",
        f"{summary['modes']} modes of {len(summary['names'])} scalars. "
        f"Constant, and set aside: {', '.join(summary['set_aside']) or 'none'}.",
        f"beta = {summary['beta']:.3g}{', chosen automatically' if summary['beta_is_automatic'] else ''}; "
        f"sigma = {summary['sigma']:.3g}; ELBO = {summary['elbo']:.1f}.",
    ]
    if test := summary["test"]:
        errors = {"this manifold": summary["nrmse"]}
        if summary["engine"] == "pyro":
            errors["the closed form at this beta"] = test["closed_form"]
        errors[f"best beta in hindsight, {test['best_beta']:.3g}"] = test["at_best_beta"]
        errors |= {label: test[key] for key, label in COMPARISONS.items()}
        lines += [f"NRMSE on {test['flames']} test flames:", *(f"  {e:.4f}  {n}" for n, e in errors.items())]
    if transport := summary["transport"]:
        lines.append(
            f"From reconstructed states, PC sources are off by {transport['source_error']:.3g} times "
            f"their size, and the heat release by {transport['heating_error']:.3g} times its. "
            f"{transport['negative']:.1%} of reconstructed mass fractions are negative."
        )
    return lines
