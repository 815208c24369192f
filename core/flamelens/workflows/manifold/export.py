"""A manifold as an `.npz` file that needs no flamelens, and no pickle, to use."""

import io
from dataclasses import asdict

import numpy as np

from flamelens.analysis.manifold.scaling import columns
from flamelens.analysis.manifold.transport import PcTerms
from flamelens.models.manifold.autoencoder import Autoencoder
from flamelens.trainers.manifold.trial import Trial


def manifold_npz(trial: Trial, model: Autoencoder, beta: float, terms: PcTerms | None = None) -> bytes:
    """A state x is rebuilt as `mean + scale * (((x - mean) / scale) @ weights @ weights.T)`."""
    scaling = trial.scaling
    constants = np.concatenate([columns(flame, scaling.constants) for flame in trial.target])
    file = io.BytesIO()
    np.savez(
        file,
        allow_pickle=False,
        names=np.array(scaling.names),
        mean=model.centre * scaling.scale,
        scale=scaling.scale,
        weights=model.weights,
        variances=model.variances,
        beta=beta,
        sigma=model.noise,
        constant_names=np.array(scaling.constants, dtype=str),
        constant_values=constants.mean(axis=0),
        **{f"pc_{name}": values for name, values in (asdict(terms) if terms else {}).items()},
    )
    return file.getvalue()
