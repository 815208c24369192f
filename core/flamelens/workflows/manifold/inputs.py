"""A user's folders of flames, checked against each other and made into a trial."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from flamelens.analysis.manifold.scaling import (
    LEAST_RANGE,
    Scaling,
    columns,
    common_basis,
    keep_scalars,
    shared_scalars,
)
from flamelens.analysis.manifold.sparsity import probe, spread_flames
from flamelens.errors import FlamelensError
from flamelens.readers.flames import read_flames
from flamelens.study.flame import Basis, Flame
from flamelens.trainers.manifold.task import Source, Task
from flamelens.trainers.manifold.trial import Trial

# Target ranges beyond this many of the source's suggest other units, or a species lost in round-off there.
SUSPECT_RANGE = 100


@dataclass(frozen=True)
class Inputs:
    """`notes` say what was left out or assumed. The trial's `test` is empty without test flames."""

    trial: Trial
    basis: Basis | None
    notes: list[str]


def read_inputs(
    source: Path,
    target: Path,
    test: Path | None,
    *,
    variance: float,
    fractions: Basis | None = None,
    flames: int | None = None,
    probes: int | None = None,
) -> Inputs:
    """`flames` and `probes` thin the target on purpose, to see what less data would do."""
    if not 0 < variance < 1:
        raise FlamelensError(f"--variance is {variance:g}. Give a share between 0 and 1, such as 0.999.")
    sides = {"source": read_flames(source), "target": _thinned(read_flames(target), flames, probes)}
    sides["test"] = read_flames(test) if test else []
    everything = [flame for side in sides.values() for flame in side]
    basis = common_basis(everything, fractions)
    names, lacking = shared_scalars(everything)
    notes = _left_out(lacking, sides)
    if basis is None:
        notes.append("No file says whether it holds mass or mole fractions. All are taken to hold the same.")
    sides = {side: keep_scalars(members, names) for side, members in sides.items()}
    scaling = Scaling.of(sides["source"])
    if len(scaling.names) < 2:
        raise FlamelensError(
            f"Fewer than two of the scalars that all flames share vary in {source}. "
            "Give whole flames, with the same species names on both sides."
        )
    rows = {side: [scaling.rows(flame) for flame in members] for side, members in sides.items()}
    for side, folder in (("target", target), ("test", test)):
        if rows[side] and not np.ptp(np.concatenate(rows[side]), axis=0).any():
            raise FlamelensError(f"Every row in {folder} is the same state. Give at least two that differ.")
    task = Task(Source.keeping(rows["source"], variance), rows["target"])
    if not task.morphable:
        notes.append(
            "Not every file runs once, in order, through a whole premixed flame. So the source is not "
            "morphed, and an automatic beta is rougher. One flame a file usually gives a better manifold."
        )
    trial = Trial(scaling, task, sides["source"], sides["target"], sides["test"])
    return Inputs(trial, basis, notes + _out_of_scale(scaling, sides["target"]))


def _thinned(target: list[Flame], flames: int | None, probes: int | None) -> list[Flame]:
    if flames is not None:
        if not 1 <= flames <= len(target):
            raise FlamelensError(
                f"--flames is {flames}, and the target has {len(target)}. Ask for 1 to that."
            )
        target = spread_flames(target, flames)
    if probes is None:
        return target
    if probes < 2:
        raise FlamelensError(f"--probes is {probes}. Ask for at least 2.")
    for flame in target:
        if not flame.has_front:
            raise FlamelensError(
                f"--probes needs a whole flame along a rising position, which {flame.label} is not. "
                "Give it a column named grid, or leave out --probes."
            )
    return [probe(flame, probes) for flame in target]


def _left_out(lacking: Mapping[str, list[str]], sides: Mapping[str, Sequence[Flame]]) -> list[str]:
    """One note for each set of files that lacks some species."""
    by_culprit: dict[str, list[str]] = {}
    for name, labels in lacking.items():
        whole = [side for side, flames in sides.items() if flames and all(f.label in labels for f in flames)]
        by_culprit.setdefault(f"the {' and the '.join(whole)}" if whole else labels[0], []).append(name)
    return [
        f"Left out, as missing from {culprit}: {', '.join(names)}." for culprit, names in by_culprit.items()
    ]


def _out_of_scale(scaling: Scaling, target: Sequence[Flame]) -> list[str]:
    def ranges(names: Sequence[str]) -> np.ndarray:
        return np.ptp(np.concatenate([columns(flame, names) for flame in target]), axis=0)

    unseen = np.array(scaling.constants)[ranges(scaling.constants) > SUSPECT_RANGE * LEAST_RANGE]
    huge = np.array(scaling.names)[ranges(scaling.names) > SUSPECT_RANGE * scaling.scale]
    found = {
        "Set aside, as constant in the source, although they vary in the target": unseen,
        f"These vary over {SUSPECT_RANGE} times more in the target than in the source, and so dominate": huge,
    }
    return [f"{what}: {', '.join(names)}." for what, names in found.items() if len(names)]
