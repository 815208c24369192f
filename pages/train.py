"""Train: fine-tune a low-fidelity U-Net on a few good cases, and see what it keeps."""

import streamlit as st

from flamelens.models.storage import is_current
from flamelens.workflows.unet_tuning import Transfer
from pages.widgets.study import computed, current_study, own_study, pick_field
from pages.widgets.text import plain_caption
from pages.widgets.train_controls import show_controls
from pages.widgets.train_features import show_features
from pages.widgets.train_run import own_run, show_run, show_starting_point

study = current_study()
if own_study() and not is_current(study, "unet"):
    st.info("Your study has no U-Net yet. *Train the U-Net too*, on the Import page, makes one.")
    st.stop()
transfer = computed("Loading the networks", None, lambda _: Transfer.open(study))
field = pick_field(study)
tuning, features = st.tabs(
    ["Fine-tune", "Are the features preserved?"], key="train_tab", on_change="rerun", bind="query-params"
)

if tuning.open:
    with tuning:
        controls, results = st.columns([1, 2.4], gap="medium")
        with controls:
            chosen = show_controls(transfer, field)
        with results:
            if run := own_run():
                show_run(run)
            else:
                show_starting_point(transfer, field, chosen)
            st.caption(
                "Held-out cases are the training cases that you left out; no test case is used. The result "
                "replaces this one field of the transferred U-Net, for you alone, until you reload."
            )

if features.open:
    with features:
        show_features(transfer, field)

plain_caption(study.description.truth)
with st.expander("Method"):
    st.markdown(
        r"""
One U-Net a field maps the design parameters and the fluid mask to that field (Zapata Usandivaras et al.,
2025). It is trained on the low-fidelity cases. Fine-tuning then moves only the chosen layers, with Adam and
an exponentially decaying rate, and keeps the low-fidelity statistics that normalise inputs and outputs.

With $e$ the normalised prediction minus truth, $\Delta$ the difference between neighbouring fluid cells, and
$\langle\cdot\rangle_w$ the mean over the fluid under the region weights, the loss is

$$\mathcal L = \alpha_\text{MSE}\,\langle e^2\rangle_w
+ \alpha_\text{GDL}\,\langle (\Delta_x e)^2 + (\Delta_y e)^2\rangle_w$$

**Feature preservation** (the paper's Fig. 13) takes $\bar y$, the mean output over the fluid, and its
gradient $\partial \bar y / \partial h_i$ by each output $h_i$ of the first six encoder layers, in both
networks. The target starts as a copy of the source, so a run that changed little also correlates well: read
the correlation beside the errors.
"""
    )
