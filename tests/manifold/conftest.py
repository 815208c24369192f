import numpy as np
import pytest

from flamelens.models.manifold.moments import Moments


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def small(rng):
    """A source and a sparse target of six scalars, near two slightly different planes."""
    plane = rng.normal(size=(2, 6))

    def rows(count, tilt):
        latent = rng.normal(size=(count, 2)) * [1.0, 0.4]
        return latent @ (plane + tilt * rng.normal(size=(2, 6))) + 0.05 * rng.normal(size=(count, 6))

    source, target = rows(300, 0.0), rows(12, 0.2)
    return source, target, Moments.of(target)
