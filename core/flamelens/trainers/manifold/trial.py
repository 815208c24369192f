"""A transfer task beside flames to judge it on. Judging happens only here, after every choice is made."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from scipy.optimize import minimize_scalar

from flamelens.analysis.manifold.errors import nrmse
from flamelens.analysis.manifold.scaling import Scaling
from flamelens.arrays import Floats
from flamelens.jobs.progress import Progress, silent
from flamelens.models.manifold.autoencoder import Autoencoder
from flamelens.models.manifold.moments import Moments
from flamelens.study.flame import Flame
from flamelens.trainers.manifold.auto_beta import auto_beta
from flamelens.trainers.manifold.settings import BETA_GRID, PAPER, Method
from flamelens.trainers.manifold.task import Task, pca

LOG_ALPHAS = np.arange(-10.0, 1.1, 0.5)


@dataclass(frozen=True)
class Baselines:
    """NRMSE at beta = 0, and of PCA on the sparse target, on the source, and on the test flames."""

    no_transfer: float
    target_pca: float
    source_pca: float
    all_data_pca: float


@dataclass(frozen=True, eq=False)
class BetaCurve:
    """The test NRMSE and the sigma of a real fit at each of `betas`."""

    betas: Sequence[float]
    errors: Floats
    noises: Floats

    @property
    def best_beta(self) -> float:
        return self.betas[int(self.errors.argmin())]

    @property
    def best_error(self) -> float:
        return float(self.errors.min())


@dataclass(frozen=True, eq=False)
class Trial:
    scaling: Scaling
    task: Task
    source: Sequence[Flame]
    target: Sequence[Flame]
    test: Sequence[Flame]
    origin: str = "Cantera"
    _chosen: dict[Method, float] = field(default_factory=dict, init=False, repr=False)

    @cached_property
    def test_moments(self) -> Moments:
        return Moments.of(np.concatenate([self.scaling.rows(flame) for flame in self.test]))

    def error(self, model: Autoencoder) -> float:
        return nrmse(model, self.test_moments)

    def error_at(self, beta: float, method: Method) -> float:
        return self.error(self.task.fit(beta, method).model)

    def auto_beta(self, method: Method, progress: Progress = silent) -> float:
        if method not in self._chosen:
            self._chosen[method] = auto_beta(self.task, method, progress)
        return self._chosen[method]

    @cached_property
    def all_data_pca(self) -> Autoencoder:
        return pca(self.test_moments, self.task.source.modes)

    @cached_property
    def baselines(self) -> Baselines:
        return Baselines(
            no_transfer=self.error_at(0.0, PAPER),
            target_pca=self.error(pca(self.task.data, self.task.source.modes)),
            source_pca=self.error(self.task.source_pca()),
            all_data_pca=self.error(self.all_data_pca),
        )

    def curve(
        self, method: Method, betas: Sequence[float] = BETA_GRID, progress: Progress = silent
    ) -> BetaCurve:
        models = []
        for beta in betas:
            models.append(self.task.fit(beta, method).model)
            progress(len(models), len(betas))
        return BetaCurve(
            betas, np.array([self.error(m) for m in models]), np.array([m.noise for m in models])
        )

    @cached_property
    def best_penalty(self) -> float:
        """The deterministic method's NRMSE at its best alpha: like the best beta, found in hindsight."""

        def error(log_alpha: float) -> float:
            return self.error(self.task.fit_with_penalty(10**log_alpha))

        errors = [error(log_alpha) for log_alpha in LOG_ALPHAS]
        near = LOG_ALPHAS[int(np.argmin(errors))]
        refined = minimize_scalar(error, bounds=(near - 0.5, near + 0.5), options={"xatol": 0.1})
        return min(*errors, float(refined.fun))
