"""A stand-in for the target flames that were never solved: the source's, bent to match those that were.

Each target flame is laid against the source flame of the same unburnt mixture. Their ratio, scalar by scalar
along the flame, is carried to every source flame, interpolated between the target flames by mixture.
All arrays are scaled rows with the temperature first.
"""

from collections.abc import Sequence

import numpy as np

from flamelens.arrays import Floats, Mask
from flamelens.models.manifold.moments import Moments, principal_components
from flamelens.models.manifold.threads import one_thread

# Added before taking a ratio, in units of the source's range: a trace amount shifts rather than multiplies.
CUSHION = 0.1
# With fewer points a flame misses its peaks, and its own ranges say nothing about its shape.
RESOLVED_POINTS = 50
MOST_POINTS = 1000
FARTHEST_PAST_THE_END = 1 / 12  # of the source's span of mixtures
HEDGE_STRIDE = 5  # so that a guessed flame weighs a fifth of a known one


def can_morph(source: Sequence[Floats], target: Sequence[Floats]) -> bool:
    """Whether every array runs once, in order, through most of a flame. Merged or partial ones do not."""
    usual_rise = np.median([np.ptp(rows[:, 0]) for rows in source])
    return all(
        usual_rise / 2 < np.ptp(heat) > np.abs(np.diff(heat)).sum() / 1.5 and heat.min() < heat.max() / 2
        for heat in (_thinned(rows)[:, 0] for rows in (*source, *target))
    )


def within_reach(source: Sequence[Floats], target: Sequence[Floats]) -> Mask:
    """The source flames whose mixture is no farther from the target's than a held-out flame would be."""
    along_source, along_target = _mixture_coordinates(source, target)
    to_neighbour = np.sort(np.abs(along_target - along_target[:, None]))[:, 1]
    return np.abs(along_target - along_source[:, None]).min(axis=1) <= 1.01 * to_neighbour.max()


@one_thread
def morph_flames(source: Sequence[Floats], target: Sequence[Floats]) -> list[Floats]:
    """One flame for each source flame, on its points."""
    source, target = [_thinned(rows) for rows in source], [_thinned(rows) for rows in target]
    along_source, along_target = _mixture_coordinates(source, target)
    changes = [
        _change(flame, source, shares)
        for flame, shares in zip(target, _shares(along_target, along_source), strict=True)
    ]
    morphed = []
    for flame, shares in zip(source, _shares(along_source, along_target), strict=True):
        growth = sum(
            share * _at(change, _locate(flame, counterpart))
            for share, (counterpart, change) in zip(shares, changes, strict=True)
            if share
        )
        morphed.append(_grown(flame, growth))
    return morphed


@one_thread
def past_the_ends(
    flames: Sequence[Floats], source: Sequence[Floats], target: Sequence[Floats]
) -> list[Floats]:
    """A hedge: at each end of the mixtures that the target lacks, the morphed `flames` carried a step on.

    Near a flammability limit some species grow severalfold from flame to flame, as soot precursors do,
    and a new condition moves that limit. No flame in the middle shows it.
    """
    along, seen = _mixture_coordinates(source, target)
    _, distinct = np.unique(along.round(4), return_index=True)
    if len(distinct) < 3:
        return []
    extra = []
    for last, before in (distinct[:2], distinct[:-3:-1]):
        step = abs(along[last] - along[before])
        if np.abs(seen - along[last]).min() > step / 2:
            rows = flames[last]
            trend = _log_ratio(rows, _at(flames[before], _locate(rows, flames[before])))
            reach = min(1.0, FARTHEST_PAST_THE_END * np.ptp(along) / step)
            extra.append(_grown(rows, reach * trend)[::HEDGE_STRIDE])
    return extra


def _log_ratio(rows: Floats, reference: Floats) -> Floats:
    return np.log((rows.clip(0) + CUSHION) / (reference.clip(0) + CUSHION))


def _grown(rows: Floats, log_ratio: Floats | float) -> Floats:
    return (rows + CUSHION) * np.exp(log_ratio) - CUSHION


def _thinned(rows: Floats) -> Floats:
    return rows[:: -(-len(rows) // MOST_POINTS)]


def _mixture_coordinates(source: Sequence[Floats], target: Sequence[Floats]) -> tuple[Floats, Floats]:
    """Each flame's coldest composition, along the line on which those of the source differ."""
    of_source, of_target = (
        np.array([rows[rows[:, 0].argmin(), 1:] for rows in flames]) for flames in (source, target)
    )
    line = principal_components(Moments.of(of_source).scatter)[1][:, 0]
    return of_source @ line, of_target @ line


def _shares(at: Floats, knots: Floats) -> Floats:
    """(len(at), len(knots)): the weights of linear interpolation. Knots that coincide share theirs."""
    distinct, which, repeats = np.unique(knots.round(4), return_inverse=True, return_counts=True)
    return _interpolate(at.round(4), distinct, np.eye(len(distinct)))[:, which] / repeats[which]


def _change(flame: Floats, source: Sequence[Floats], shares: Floats) -> tuple[Floats, Floats]:
    """The source flame nearest to this target flame, and on its points the log ratio of target to source."""
    expected = sum(
        share * _at(rows, _locate(flame, rows)) for share, rows in zip(shares, source, strict=True) if share
    )
    ratio = _log_ratio(flame, np.asarray(expected))
    nearest = source[int(shares.argmax())]
    arc = np.r_[0.0, np.linalg.norm(np.diff(nearest, axis=0), axis=1).cumsum()]
    seen = _at(arc[:, None], _locate(flame, nearest))[:, 0]
    order = seen.argsort()
    return nearest, _interpolate(arc, seen[order], ratio[order])


def _locate(points: Floats, path: Floats) -> Floats:
    """For each point, the fractional index of the nearest place on the path, comparing shapes if it can."""
    if len(path) == 1:
        return np.zeros(len(points))
    if min(len(points), len(path)) >= RESOLVED_POINTS:
        points, path = _shape(points), _shape(path)
    starts, spans = path[:-1], np.diff(path, axis=0)
    lengths = (spans**2).sum(axis=1) + np.finfo(float).eps
    ahead = points @ spans.T - (starts * spans).sum(axis=1)
    fraction = (ahead / lengths).clip(0, 1)
    distance = (starts**2).sum(axis=1) - 2 * points @ starts.T + fraction * (fraction * lengths - 2 * ahead)
    segment = distance.argmin(axis=1)
    return segment + fraction[np.arange(len(points)), segment]


def _shape(rows: Floats) -> Floats:
    return (rows - rows.min(axis=0)) / np.maximum(np.ptp(rows, axis=0), 1e-3)


def _at(rows: Floats, index: Floats) -> Floats:
    return _interpolate(index, np.arange(len(rows), dtype=float), rows)


def _interpolate(at: Floats, knots: Floats, rows: Floats) -> Floats:
    return np.column_stack([np.interp(at, knots, column) for column in rows.T])
