"""What can only be judged across cases. Each check yields its problems, so that all are listed at once."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from flamelens.analysis.comparison import FIDELITIES
from flamelens.readers.manifest import Manifest, Row
from flamelens.study.cases import Case
from flamelens.workflows.importing.options import ImportOptions
from flamelens.workflows.importing.staging import Staged

_LEAST_DESIGNS = 2
_SUSPECT_SCALE = 8  # centimetres beside millimetres are 10


def slot(case: Case) -> tuple[object, ...]:
    """A study holds one case for each design and fidelity."""
    return case.fidelity, *sorted(case.design.items())


def repeated_files(manifest: Manifest) -> Iterator[str]:
    first: dict[object, Row] = {}
    for row in manifest.rows:
        other = first.setdefault(row.path, row)
        if (other.design, other.fidelity) != (row.design, row.fidelity):
            yield f"{row.place}: {row.file} is also the file of another case ({other.place}). Mend one."


def conflicting_duplicates(staged: Sequence[Staged]) -> Iterator[str]:
    first: dict[object, Staged] = {}
    for each in staged:
        other = first.setdefault(slot(each.case), each)
        if (other.case.digest, other.case.split) != (each.case.digest, each.case.split):
            what = "other values" if other.case.digest != each.case.digest else "another split"
            yield (
                f"{each.place}: the same design and fidelity as {other.place}, with {what}. "
                "Keep one, or add the parameter in which they differ."
            )


def too_few(manifest: Manifest, kept: Sequence[Case]) -> Iterator[str]:
    """Counts the rows whose files have problems too, since those are reported already."""
    rows: list[Row | Case] = [*manifest.rows, *kept]
    training = [each for each in rows if each.split == "train"]
    counts = {
        fidelity: len({tuple(sorted(each.design.items())) for each in training if each.fidelity == fidelity})
        for fidelity in FIDELITIES
    }
    if not training and not manifest.problems:
        yield f"{manifest.path} has no training cases. Mark at least {_LEAST_DESIGNS} as train."
    for fidelity, count in counts.items():
        if 0 < count < _LEAST_DESIGNS and not manifest.problems:
            yield (
                f"{manifest.path} has too few cases: {count} {fidelity}-fidelity training design, "
                "where a model "
                f"needs {_LEAST_DESIGNS}. Add more, or leave that fidelity out."
            )


def other_scales(staged: Sequence[Staged]) -> Iterator[str]:
    """A file without a unit whose size is far from the others' is most likely in another one."""
    sizes = np.log([np.ptp(each.bounds, axis=0) for each in staged])
    stated = [index for index, each in enumerate(staged) if each.unit_stated]
    usual = np.quantile(sizes[stated] if stated else sizes, 0.5, axis=0, method="lower")
    for each, size in zip(staged, sizes, strict=True):
        if not each.unit_stated and np.abs(size - usual).min() > np.log(_SUSPECT_SCALE):
            yield (
                f"{each.place}: {each.case.name} is {np.exp(size - usual).mean():.3g} times the size of "
                "other cases, "
                "and gives no unit. State it in the headers, as in x [mm], or with --unit x=UNIT."
            )


def cut_short(staged: Sequence[Staged]) -> Iterator[str]:
    """A table that holds the first of the usual points, and stops where no line of the grid ends."""
    for fidelity in FIDELITIES:
        cases = [each for each in staged if each.case.fidelity == fidelity]
        uses = Counter(each.case.mesh for each in cases)
        usual = max(cases, key=lambda each: (uses[each.case.mesh], each.case.cells), default=None)
        for each in cases:
            if usual is None or (count := each.case.cells) >= usual.case.cells:
                continue
            whole, part = usual.mesh().points, each.mesh().points
            last, onward = np.diff(whole[count - 2 : count + 1], axis=0)
            if np.allclose(part, whole[:count], rtol=1e-6, atol=0) and last @ onward > 0:
                yield (
                    f"{each.place}: {each.case.name} stops after {count:,} of the {len(whole):,} points of "
                    f"{usual.case.name}. It is cut short: export it again."
                )


def mixed_geometries(staged: Sequence[Staged], options: ImportOptions) -> Iterator[str]:
    kinds = {each.axes[1] == "r": each for each in staged}
    if len(kinds) > 1 and options.geometry == "auto":
        yield (
            f"{kinds[True].place} is axisymmetric, and {kinds[False].place} looks planar. "
            "Say which they are with --geometry."
        )
    # Only a case that is kept from an earlier import can have escaped the option.
    if False in kinds and options.geometry == "axisymmetric":
        yield f"{kinds[False].place} was imported as planar. Import every case again, with --replace."


def missing_fields(
    staged: Sequence[Staged], options: ImportOptions, required: Sequence[str]
) -> Iterator[str]:
    """A field that one fidelity alone has is left out. Within a fidelity, a gap is a mistake."""
    for fidelity in FIDELITIES:
        cases = [each for each in staged if each.case.fidelity == fidelity]
        expected = dict.fromkeys([*required, *(name for each in cases for name in each.ranges)])
        for each in cases:
            if lacking := [name for name in required or expected if name not in each.ranges]:
                yield (
                    f"{each.place}: {each.case.name} lacks {', '.join(lacking)}, which other cases have. "
                    "Export it again, or leave that out with --ignore."
                )
    shared = {name.casefold() for name in shared_fields(staged)}
    if not shared:
        yield "No field is in every file. Give them the same names with --rename OLD=NEW."
    for name in options.fields:
        if shared and not {name.casefold(), f"{name.casefold()}_x"} & shared:
            yield f"The field {name} is not in every file. Choose from: {', '.join(shared_fields(staged))}."


def shared_fields(staged: Sequence[Staged]) -> list[str]:
    return [name for name in staged[0].ranges if all(name in each.ranges for each in staged)]
