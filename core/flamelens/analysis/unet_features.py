"""Do the features that mattered to the source network still matter after transfer? (The paper's Fig. 13.)"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch

from flamelens.arrays import Floats, Mask
from flamelens.jobs.progress import Progress, silent
from flamelens.models.unet.field import FieldNetwork
from flamelens.models.unet.network import SKIPS
from flamelens.study.geometry import Design, Geometry
from flamelens.study.resampling import raster

_BINS = 101
_DEVIATIONS_SHOWN = 3.0


@dataclass(frozen=True)
class FeaturePreservation:
    """Statistics of the gradients over every feature and design. Pairs are (source, target).

    `edges` bin the gradients, less their mean and over their deviation. `joint` is the density on those
    bins, source along its first axis. `marginals` are the densities of the raw gradients on `raw_edges`.
    """

    designs: int
    features: int
    deviations: tuple[float, float]
    correlation: float
    layer_correlations: tuple[float, ...]
    edges: Floats
    joint: Floats
    raw_edges: Floats
    marginals: tuple[Floats, Floats]


def feature_gradients(trained: FieldNetwork, design: Design, fluid: Mask) -> list[Floats]:
    """Of the fluid's mean normalised output, by each feature of the first six encoder blocks (Eq. 11)."""
    features = trained.fast.encode(trained.scaling.inputs([design], fluid[None]), stop=1)
    features += trained.fast.encode(features[0].requires_grad_(), start=1)
    mean = trained.fast.decode(features)[0][torch.from_numpy(fluid)].mean()
    return [gradient.flatten().numpy() for gradient in torch.autograd.grad(mean, features[:SKIPS])]


def feature_preservation(
    source: FieldNetwork,
    target: FieldNetwork,
    geometry: Geometry,
    designs: Sequence[Design],
    progress: Progress = silent,
) -> FeaturePreservation:
    """Holds 1.8 MB of gradients a design."""
    blocks = []  # for each design, for each layer: (source and target, features)
    for design in designs:
        fluid = raster(geometry, design).fluid
        pairs = zip(*(feature_gradients(each, design, fluid) for each in (source, target)), strict=True)
        blocks.append([np.stack(pair) for pair in pairs])
        progress(len(blocks), len(designs))
    layer_sums = np.sum([[_sums(block) for block in layers] for layers in blocks], axis=0)
    means, deviations, correlation = _statistics(layer_sums.sum(axis=0))

    edges = np.linspace(-_DEVIATIONS_SHOWN, _DEVIATIONS_SHOWN, _BINS + 1)
    raw_edges = edges * deviations.max()
    joint, marginals = np.zeros((_BINS, _BINS)), np.zeros((2, _BINS))
    for layers in blocks:
        gradients = np.concatenate(layers, axis=1)
        joint += _joint_counts((gradients - means[:, None]) / deviations[:, None], edges)
        marginals += [np.histogram(side, _BINS, (raw_edges[0], raw_edges[-1]))[0] for side in gradients]
    count = layer_sums[:, 0, 0].sum()
    marginals /= count * np.diff(raw_edges)
    return FeaturePreservation(
        designs=len(designs),
        features=int(count) // len(designs),
        deviations=(float(deviations[0]), float(deviations[1])),
        correlation=correlation,
        layer_correlations=tuple(_statistics(sums)[2] for sums in layer_sums),
        edges=edges,
        joint=joint / (count * np.diff(edges) ** 2),
        raw_edges=raw_edges,
        marginals=(marginals[0], marginals[1]),
    )


def _sums(gradients: Floats) -> Floats:
    """(3, 3): the sums of products of 1, source and target, which add up across blocks."""
    rows = np.vstack([np.ones(gradients.shape[1]), gradients])
    return rows @ rows.T


def _statistics(sums: Floats) -> tuple[Floats, Floats, float]:
    """Both means, both deviations and the correlation. A network that ignores its features has none."""
    means = sums[0, 1:] / sums[0, 0]
    covariance = sums[1:, 1:] / sums[0, 0] - np.outer(means, means)
    deviations = np.sqrt(covariance.diagonal())
    deviations[deviations == 0] = 1.0
    return means, deviations, float(covariance[0, 1] / deviations.prod())


def _joint_counts(pairs: Floats, edges: Floats) -> Floats:
    """`np.histogram2d` for equal bins, without its slow search."""
    bins = np.floor((pairs - edges[0]) / (edges[1] - edges[0]))
    i, j = bins[:, ((bins >= 0) & (bins < _BINS)).all(axis=0)].astype(np.intp)
    return np.bincount(i * _BINS + j, minlength=_BINS**2).reshape(_BINS, _BINS).astype(float)
