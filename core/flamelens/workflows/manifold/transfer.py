"""Learning a manifold for a target with few flames, from a source with many."""

from dataclasses import asdict, dataclass, replace
from itertools import count
from pathlib import Path
from typing import Any, Literal

from flamelens.analysis.manifold.errors import nrmse
from flamelens.analysis.manifold.transport import ONE_ATMOSPHERE, PcTerms, PcTransport, TransportCheck
from flamelens.errors import FlamelensError
from flamelens.files import atomic_path
from flamelens.jobs.progress import Progress, silent
from flamelens.simulation.fuels import load_mechanism
from flamelens.study.flame import Basis
from flamelens.trainers.manifold.closed_form import Fit
from flamelens.trainers.manifold.settings import MORPHED, VARIANCE_KEPT, Method, SviSettings
from flamelens.trainers.manifold.trial import Trial
from flamelens.workflows.manifold.export import manifold_npz
from flamelens.workflows.manifold.inputs import Inputs, read_inputs
from flamelens.workflows.watched import fit_with_pyro


@dataclass(frozen=True)
class Transfer:
    """A fitted manifold. `fit.model` works on states over `trial.scaling.scale`.

    With a mechanism, `terms` are at the target's states, and `transport` is checked on the test's, if any.
    """

    trial: Trial
    method: Method
    beta: float
    automatic: bool
    engine: Literal["closed-form", "pyro"]
    fit: Fit
    notes: list[str]
    terms: PcTerms | None
    transport: TransportCheck | None

    def save(self, path: Path) -> None:
        with atomic_path(path) as partial:
            partial.write_bytes(manifold_npz(self.trial, self.fit.model, self.beta, self.terms))

    def summary(self) -> dict[str, Any]:
        """What `flamelens transfer --json` prints. `nrmse` and `test` are None without test flames."""
        trial, model = self.trial, self.fit.model
        checked = ("source_error", "heating_error", "negative", "notably_negative", "states_with_negative")
        return {
            "beta": self.beta,
            "beta_is_automatic": self.automatic,
            "method": asdict(self.method),
            "engine": self.engine,
            "converged": self.fit.converged,
            "elbo": self.fit.elbo,
            "sigma": model.noise,
            "modes": trial.task.source.modes,
            "names": trial.scaling.names,
            "set_aside": trial.scaling.constants,
            "source": {"flames": len(trial.source), "rows": trial.task.source.moments.count},
            "target": {"flames": len(trial.target), "rows": trial.task.data.count},
            "nrmse": trial.error(model) if trial.test else None,
            "test": self._test_summary() if trial.test else None,
            "transport": self.transport and {name: getattr(self.transport, name) for name in checked},
            "notes": self.notes,
        }

    def _test_summary(self) -> dict[str, Any]:
        trial, curve = self.trial, self.trial.curve(self.method)
        return {
            "flames": len(trial.test),
            "rows": trial.test_moments.count,
            "nrmse_about_sample_mean": nrmse(self.fit.model, trial.test_moments, about=trial.task.data.mean),
            "closed_form": trial.error_at(self.beta, self.method),
            "best_beta": curve.best_beta,
            "at_best_beta": curve.best_error,
            **asdict(trial.baselines),
        }


def transfer(
    source: Path,
    target: Path,
    test: Path | None = None,
    *,
    beta: float | None = None,
    method: Method = MORPHED,
    variance: float = VARIANCE_KEPT,
    fractions: Basis | None = None,
    flames: int | None = None,
    probes: int | None = None,
    pyro: SviSettings | None = None,
    mechanism: str | None = None,
    phase: str | None = None,
    pressure: float = ONE_ATMOSPHERE,
    progress: Progress = silent,
) -> Transfer:
    """Fits the manifold of the flames in `target`, helped by those in `source`. `test` only scores it.

    Beta is chosen automatically unless given. With `pyro`, the paper's engine makes the final fit.
    """
    if beta is not None and not 0 <= beta <= 1:
        raise FlamelensError(f"--beta is {beta:g}. Give auto, or a number from 0 to 1.")
    inputs = read_inputs(
        source, target, test, variance=variance, fractions=fractions, flames=flames, probes=probes
    )
    trial, modes = inputs.trial, inputs.trial.task.source.modes
    if method.last_modes is not None and not 1 <= method.last_modes <= modes:
        raise FlamelensError(
            f"--last-modes is {method.last_modes}. There are {modes} modes: give 1 to {modes}."
        )
    method = replace(method, morph=method.morph and trial.task.morphable)
    transport = _transport(inputs, mechanism, phase, pressure) if mechanism else None
    chosen = trial.auto_beta(method) if beta is None else beta
    if pyro is None:
        fit = trial.task.fit(chosen, method)
    else:
        steps = count(1)
        fit = fit_with_pyro(
            trial.task.problem(chosen, method), pyro, lambda _: progress(next(steps), pyro.steps)
        )
    remedy = "Raise --steps." if pyro else "Hold sigma, or try a larger beta."
    return Transfer(
        trial=trial,
        method=method,
        beta=chosen,
        automatic=beta is None,
        engine="pyro" if pyro else "closed-form",
        fit=fit,
        notes=inputs.notes + ([] if fit.converged else [f"The ELBO was still rising at the end. {remedy}"]),
        terms=transport.terms(fit.model, trial.target) if transport else None,
        transport=transport.check(fit.model, trial.test or trial.target) if transport else None,
    )


def _transport(inputs: Inputs, mechanism: str, phase: str | None, pressure: float) -> PcTransport:
    if inputs.basis != "mass":
        raise FlamelensError(
            "--mechanism needs mass fractions. Save the flames with basis='mass'; "
            "if their headers only fail to say so, add --fractions mass."
        )
    if not 0 < pressure < float("inf"):
        raise FlamelensError(f"--pressure is {pressure:g}. Give the flames' pressure in Pa.")
    return PcTransport(load_mechanism(mechanism, phase), inputs.trial.scaling, pressure)
