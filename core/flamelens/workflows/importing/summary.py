"""An imported study in a few lines."""

from collections import Counter

from flamelens.analysis.comparison import FIDELITIES
from flamelens.models.alignment import form_for
from flamelens.study.store import Study


def summary_of(study: Study) -> list[str]:
    description, geometry = study.description, study.description.geometry
    groups = Counter(case.group for case in study.cases)
    forms = [
        f"{fidelity} fidelity {form_for(geometry, cases).METHOD}"
        for fidelity in FIDELITIES
        if (cases := study.select(fidelity, "train"))
    ]
    spans = (
        f"{axis.header} {axis.extent[0]:.4g} to {axis.extent[1]:.4g}" for axis in (geometry.x, geometry.y)
    )
    return [
        f"Cases: {', '.join(f'{count} {group}' for group, count in sorted(groups.items()))}.",
        f"Parameters: {', '.join(f'{p.header} {p.low:g} to {p.high:g}' for p in description.parameters)}.",
        f"Fields: {', '.join(field.header for field in description.fields)}.",
        f"Geometry: {'axisymmetric' if geometry.axisymmetric else 'planar'}, {', '.join(spans)}.",
        f"Aligned: {', '.join(forms)}.",
    ]
