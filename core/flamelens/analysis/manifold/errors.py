"""The reconstruction error of Eq. 15, on scaled states, from their moments alone."""

import math

import numpy as np

from flamelens.arrays import Floats
from flamelens.models.manifold.autoencoder import Autoencoder
from flamelens.models.manifold.moments import Moments
from flamelens.models.manifold.threads import one_thread


@one_thread
def squared_errors(model: Autoencoder, test: Moments) -> Floats:
    """(D,): each scalar's squared error, summed over the test rows."""
    leftover = np.eye(len(model.centre)) - model.weights @ model.weights.T
    return ((leftover @ test.scatter_about(model.centre)) * leftover).sum(axis=1).clip(0)


def nrmse(model: Autoencoder, test: Moments, *, about: Floats | None = None) -> float:
    """The error over the test rows' distance from `about`, which is their own mean by default.

    The default is one denominator for every method and sample. The paper's is about the sparse sample's mean.
    """
    spread = test.scatter_about(test.mean if about is None else about).trace()
    return math.sqrt(squared_errors(model, test).sum() / spread)


def variance_mismatch(model: Autoencoder, reference: Autoencoder, share: float) -> float:
    """The relative difference within which this share of the weights' variances agree."""
    return float(np.quantile(np.abs(model.variances / reference.variances - 1), share))
