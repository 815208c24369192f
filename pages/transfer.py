"""Transfer: learning a flame manifold from little data, with help from another condition."""

import streamlit as st

from pages.widgets.text import plain_caption
from pages.widgets.transfer import (
    data_saved,
    engines,
    how_much,
    how_sure,
    toy,
    transport,
    where_wrong,
    which_modes,
)
from pages.widgets.transfer.controls import pick_view

QUESTIONS = {
    "How much to transfer?": how_much.show,
    "What data is saved?": data_saved.show,
    "Where does it fail?": where_wrong.show,
    "Which modes?": which_modes.show,
    "How sure is it?": how_sure.show,
    "Does Pyro agree?": engines.show,
    "Can a solver use it?": transport.show,
    "Why does it work?": toy.show,
}

view = pick_view()
tabs = st.tabs(list(QUESTIONS), key="question", on_change="rerun", bind="query-params")
for tab, show in zip(tabs, QUESTIONS.values(), strict=True):
    if tab.open:
        with tab:
            show(view)

plain_caption(view.experiment.provenance())
with st.expander("Method"):
    st.markdown(
        r"""
A state $x$ holds the temperature and mass fractions, less the target's mean and over the source's range. It
is rebuilt as $x W W^\top$ plus noise $\sigma$, with independent Gaussian weights $W$ (scalars by modes).
The source's posterior, its variances divided by $\beta$, is the target's prior (arXiv 2405.10944, Eq. 12):

$$p(W \mid D_T) \propto p(D_T \mid W)\, p(W \mid D_S)^\beta$$

**NRMSE** is the root of the squared error over the squared distance from the mean, on all rows of the
target condition, including the few that were fitted. The paper measures that distance from the sparse
sample's mean.

**No transfer**, $\beta = 0$, takes neither weights nor $\sigma$ from the source. Any $\beta > 0$ is still
centred on the source's weights and starts from them where the target has fewer rows than modes, as the
paper's $\beta \to 0$ does. With $\sigma$ held, modes that the sparse target barely supports shrink away, so
a tiny $\beta$ can be worse than none.

**Morphing** lays each target flame against the source flame of the same mixture, and applies their ratio to
every source flame. The result stands in for the flames that were never solved. The **automatic** $\beta$ is
the one that rebuilds this stand-in best, lowered if held-out target flames call for less.

With one weight, precisions add (Eq. 13): $1/v = \beta/v_S + 1/v_T$ and $m = v\,(\beta\, m_S/v_S +
m_T/v_T)$.
"""
    )
