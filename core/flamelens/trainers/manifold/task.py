"""A source with abundant data, a target with little, and the fits that carry one to the other."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from flamelens.analysis.manifold.errors import nrmse
from flamelens.arrays import Floats
from flamelens.models.manifold.autoencoder import Autoencoder, Prior
from flamelens.models.manifold.moments import Moments, cumulative_variance, principal_components
from flamelens.trainers.manifold.closed_form import Fit, Problem, fit_closed_form, fit_penalised
from flamelens.trainers.manifold.morph import can_morph, morph_flames, past_the_ends
from flamelens.trainers.manifold.settings import Method


@dataclass(frozen=True, eq=False)
class Source:
    """Flames as scaled rows, each (points, D), and how many modes to learn from them."""

    flames: Sequence[Floats]
    moments: Moments
    modes: int

    @classmethod
    def of(cls, flames: Sequence[Floats], modes: int) -> "Source":
        return cls(flames, Moments.of(np.concatenate(flames)), modes)

    @classmethod
    def keeping(cls, flames: Sequence[Floats], variance: float) -> "Source":
        """With the fewest modes that hold this share of the variance, and always fewer than the scalars."""
        moments = Moments.of(np.concatenate(flames))
        return cls(
            flames, moments, 1 + int(np.searchsorted(cumulative_variance(moments.scatter)[:-2], variance))
        )

    @cached_property
    def components(self) -> Floats:
        return pca(self.moments, self.modes).weights

    @cached_property
    def posterior(self) -> Autoencoder:
        """Fitted under a unit normal prior, with sigma inferred."""
        spread = math.sqrt(self.moments.scatter.diagonal().mean() / self.moments.count)
        noise = spread * max(nrmse(Autoencoder.exact(self.moments.mean, self.components), self.moments), 1e-2)
        return fit_closed_form(Problem(self.moments, Prior.unit(self.components.shape), noise, True)).model


def pca(data: Moments, modes: int) -> Autoencoder:
    """Components beyond the data's rank are zero, not arbitrary."""
    variances, components = principal_components(data.scatter)
    return Autoencoder.exact(data.mean, (components * (variances > 1e-14 * variances[0]))[:, :modes])


@dataclass(frozen=True, eq=False)
class Task:
    """Holds no test data, so nothing chosen from it can depend on any. Fits are kept once made."""

    source: Source
    target: Sequence[Floats]
    _fits: dict[tuple[float, Method], Fit] = field(default_factory=dict, init=False, repr=False)

    @cached_property
    def data(self) -> Moments:
        return Moments.of(np.concatenate(self.target))

    @cached_property
    def morphable(self) -> bool:
        return can_morph(self.source.flames, self.target)

    def stand_in(self, method: Method) -> Source:
        """The best guess at the whole target: the source morphed to it, or failing that, pooled with it.

        A method that learns from the guess gets it with a hedge.
        """
        return self._hedged if method.morph and self.morphable else self._guess

    @cached_property
    def _guess(self) -> Source:
        source = self.source.flames
        flames = morph_flames(source, self.target) if self.morphable else [*source, *self.target]
        return Source.of(flames, self.source.modes)

    @cached_property
    def _hedged(self) -> Source:
        flames = self._guess.flames
        return Source.of(
            [*flames, *past_the_ends(flames, self.source.flames, self.target)], self.source.modes
        )

    def problem(self, beta: float, method: Method) -> Problem:
        if beta == 0:  # nothing comes from the source: not its weights, and not its sigma
            prior = Prior.unit(self.source.components.shape)
            return Problem(self.data, prior, self.source.posterior.noise, infer_noise=True)
        morph = method.morph and self.morphable
        data, learnt = self.data, (self._hedged if morph else self.source).posterior
        if morph:  # the stand-in also knows the whole target's mean better than a sample does
            data = Moments(data.count, learnt.centre, data.scatter_about(learnt.centre))
        prior = learnt.tempered(beta, last_modes=method.last_modes)
        return Problem(data, prior, learnt.noise, method.infer_noise)

    def fit(self, beta: float, method: Method) -> Fit:
        key = (beta, method if beta else Method())
        if key not in self._fits:
            self._fits[key] = fit_closed_form(self.problem(beta, method))
        return self._fits[key]

    def fit_with_penalty(self, alpha: float) -> Autoencoder:
        return fit_penalised(self.data, self.source.components, alpha, self.source.posterior.noise)

    def source_pca(self) -> Autoencoder:
        return Autoencoder.exact(self.data.mean, self.source.components)
