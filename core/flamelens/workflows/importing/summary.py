"""An imported study in a few lines."""

from collections import Counter
from collections.abc import Iterator
from itertools import compress

from flamelens.analysis.comparison import FIDELITIES
from flamelens.models.alignment import MaskedAlignment, ScaledAlignment, form_for
from flamelens.study.store import Study


def summary_of(study: Study) -> list[str]:
    description, geometry = study.description, study.description.geometry
    groups = Counter(case.group for case in study.cases)
    spans = (
        f"{axis.header} {axis.extent[0]:.4g} to {axis.extent[1]:.4g}" for axis in (geometry.x, geometry.y)
    )
    return [
        f"Cases: {', '.join(f'{count} {group}' for group, count in sorted(groups.items()))}.",
        f"Parameters: {', '.join(f'{p.header} {p.low:g} to {p.high:g}' for p in description.parameters)}.",
        f"Fields: {', '.join(field.header for field in description.fields)}.",
        f"Geometry: {'axisymmetric' if geometry.axisymmetric else 'planar'}, {', '.join(spans)}.",
        f"Aligned: {', '.join(_alignments(study))}.",
    ]


def _alignments(study: Study) -> Iterator[str]:
    from flamelens.trainers.kriging.levels import scaled_axes  # deferred: it loads SciPy

    geometry = study.description.geometry
    scaled = " and ".join(compress((geometry.x.name, geometry.y.name), scaled_axes(study)))
    for fidelity in FIDELITIES:
        if cases := study.select(fidelity, "train"):
            form = form_for(geometry, cases)
            method = (
                f"{ScaledAlignment.METHOD} in {scaled}" if form is MaskedAlignment and scaled else form.METHOD
            )
            yield f"{fidelity} fidelity {method}"
