"""The evidence for the solver: reading the bundled record, and computing it again."""

from pathlib import Path

import msgspec

from flamelens.errors import FlamelensError
from flamelens.files import atomic_path
from flamelens.jobs.progress import Progress, silent
from flamelens.paths import ASSETS
from flamelens.simulation.validation.records import Validation

BUNDLED_VALIDATION = ASSETS / "validation.json"


def load_validation(path: Path = BUNDLED_VALIDATION) -> Validation:
    try:
        return msgspec.json.decode(path.read_bytes(), type=Validation)
    except (OSError, msgspec.DecodeError) as error:
        raise FlamelensError(
            f"{path} is missing or damaged. Rebuild it with `flamelens validate`."
        ) from error


def save_validation(path: Path, validation: Validation) -> None:
    """Numbers keep four significant figures."""
    encoded = msgspec.json.encode(validation)
    rounded = msgspec.json.Decoder(float_hook=lambda text: float(f"{float(text):.4g}")).decode(encoded)
    with atomic_path(path) as partial:
        partial.write_bytes(msgspec.json.encode(rounded) + b"\n")


def validate(
    data: Path,
    *,
    designs: int = 200,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress = silent,
) -> Validation:
    """Runs every comparison, and solves `designs` random designs and the corners at both fidelities.

    `data` is a folder of outside data, laid out as docs/validation.md says.
    """
    # Deferred: showing the record needs no solver.
    from flamelens.jobs.executor import open_executor, run_tasks
    from flamelens.simulation.injector import ORIGIN, SETUPS
    from flamelens.simulation.validation import inside, outside, pipes
    from flamelens.simulation.validation.measurements import read_flame_d, read_rows

    traverses = read_flame_d(data / "sandia_flame_d")
    expansion = read_rows(data / "pipe_expansion" / "openfoam.csv", columns=3)
    friction = read_rows(data / "pipe_friction.csv", columns=3)
    tasks = [(design, fidelity) for design in inside.trial_designs(designs) for fidelity in SETUPS]
    with open_executor(workers=workers, scheduler=scheduler) as executor:
        pipe_expansion = executor.submit(outside.compare_pipe_expansion, expansion)
        pipe_friction = executor.submit(outside.compare_pipe_friction, friction)
        flame_d = executor.submit(outside.compare_flame_d, traverses)
        grid_convergence = executor.submit(inside.grid_convergence)
        sensitivity = executor.submit(inside.sensitivity)
        continuity = {fidelity: executor.submit(inside.continuity, fidelity) for fidelity in SETUPS}
        trials = list(run_tasks(executor, inside.run_trial, tasks, progress))
        return Validation(
            origin=ORIGIN,
            pipe_expansion=pipe_expansion.result(),
            flame_d=flame_d.result(),
            pipe_friction=pipe_friction.result(),
            order={
                fidelity: pipes.observed_order(second_order=setup.model.second_order)
                for fidelity, setup in SETUPS.items()
            },
            grid_convergence=grid_convergence.result(),
            sensitivity=sensitivity.result(),
            continuity={fidelity: future.result() for fidelity, future in continuity.items()},
            robustness={
                fidelity: inside.robustness([(task[0], end) for task, end in trials if task[1] == fidelity])
                for fidelity in SETUPS
            },
        )
