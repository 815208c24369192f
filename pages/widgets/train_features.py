"""Whether the features that the source network leans on still matter after transfer."""

from pathlib import Path

import streamlit as st

from flamelens.analysis.unet_features import FeaturePreservation
from flamelens.figures.unet_features import gradient_histograms, joint_histogram, layer_correlations
from flamelens.study.description import Field
from flamelens.workflows.unet_tuning import Transfer
from pages.widgets.live import live_view
from pages.widgets.study import Version, version_of
from pages.widgets.train_run import own_run

_HEIGHT = 390
_WAITING = "Differentiating both networks at every training design"


def show_features(transfer: Transfer, field: Field) -> None:
    run = own_run()
    has_own = run is not None and run.model is not None and run.field == field
    with st.container(horizontal=True, vertical_alignment="center"):
        own = st.toggle("Use my network", disabled=not has_own, help="Needs a finished run for this field.")
        if run and has_own and own:
            with st.spinner(_WAITING):
                preservation = run.preservation
        else:
            folder = transfer.study.folder
            preservation = _stored(transfer, folder, version_of(folder), field)
        st.text(
            f"Correlation {preservation.correlation:.2f}, over {preservation.features:,} features "
            f"at {preservation.designs} training designs."
        )
    panels = {
        "histograms": gradient_histograms(preservation, height=_HEIGHT),
        "joint": joint_histogram(preservation, height=_HEIGHT),
        "layers": layer_correlations(preservation, height=_HEIGHT),
    }
    live_view("features", lambda _: panels, rows=[list(panels)])
    st.caption(
        "How the field's mean responds to each encoder feature, in the low-fidelity network (source) and the "
        "fine-tuned one (target). Density along the dotted diagonal means that the same features matter."
    )


@st.cache_resource(max_entries=16, show_spinner=_WAITING)
def _stored(_transfer: Transfer, folder: Path, version: Version, field: Field) -> FeaturePreservation:
    return _transfer.feature_preservation(field)
