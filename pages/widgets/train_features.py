"""Whether the features that the source network leans on still matter after transfer."""

from functools import partial

import streamlit as st

from flamelens.figures.unet_features import gradient_histograms, joint_histogram, layer_correlations
from flamelens.study.description import Field
from flamelens.workflows.unet_tuning import Transfer
from pages.widgets.live import live_view
from pages.widgets.study import computed
from pages.widgets.train_run import own_run
from pages.widgets.waiting import needed

_HEIGHT = 390
_WAITING = "Differentiating both networks at every training design"


def show_features(transfer: Transfer, field: Field) -> None:
    run = own_run()
    has_own = run is not None and run.model is not None and run.field == field
    with st.container(horizontal=True, vertical_alignment="center"):
        own = st.toggle("Use my network", disabled=not has_own, help="Needs a finished run for this field.")
        summary = st.container()
    if run and has_own and own:
        preservation = needed(
            "features", run, _WAITING, partial(transfer.feature_preservation, field, run.model)
        )
    else:
        preservation = computed(_WAITING, field, partial(transfer.feature_preservation, field, None))
    with summary:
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
