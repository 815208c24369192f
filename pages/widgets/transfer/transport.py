"""Could a flow solver transport these components?"""

from functools import lru_cache

import streamlit as st

from flamelens.analysis.manifold.transport import PcTransport, TransportCheck
from flamelens.figures.manifold.transport import diffusion_map, source_parity
from flamelens.simulation.fuels import FUELS, load_mechanism
from flamelens.workflows.manifold.export import manifold_npz
from pages.widgets.live import live_view
from pages.widgets.transfer.controls import View, current_beta, pick_mode
from pages.widgets.waiting import needed

FORMATS = {
    "PC source error, over the true size": "{:.3g}",
    "Heat release error, likewise": "{:.3g}",
    "Negative mass fractions": "{:.1%}",
    "Negative by over 1 % of the range": "{:.1%}",
    "States with any negative": "{:.1%}",
}


def _transport(view: View) -> PcTransport:
    assert view.experiment.fuel
    return PcTransport(load_mechanism(FUELS[view.experiment.fuel].mechanism), view.trial.scaling)


@lru_cache(maxsize=8)
def _checks(view: View, beta: float) -> dict[str, TransportCheck]:
    trial, transport = view.trial, _transport(view)
    models = {
        view.style[0]: view.model(beta),
        "No transfer": view.model(0.0),
        "All-data PCA": trial.all_data_pca,
    }
    return {name: transport.check(model, trial.test) for name, model in models.items()}


def show(view: View) -> None:
    beta = current_beta(view)
    if view.experiment.fuel is None:
        st.download_button(
            f"Download the manifold at β = {beta:.2g}",
            lambda: manifold_npz(view.trial, view.model(beta), beta),
            "manifold.npz",
            icon=":material/download:",
            on_click="ignore",
        )
        st.info("Its source terms and diffusion need your mechanism: run `flamelens transfer --mechanism`.")
        return
    checks = needed("chemistry", (view, beta), "Evaluating the chemistry", lambda _: _checks(view, beta))
    model = view.model(beta)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        mode = pick_mode(view, "PC")
        st.download_button(
            f"Download the manifold at β = {beta:.2g}",
            lambda: manifold_npz(view.trial, model, beta, _transport(view).terms(model, view.trial.target)),
            file_name=f"{view.experiment.fuel}-manifold.npz",
            icon=":material/download:",
            on_click="ignore",
        )
        st.caption(
            "Cantera's rates and diffusivities on the whole target, projected on the manifold. Fast "
            "chemistry magnifies small errors in a state, so compare with all-data PCA, the best that a "
            "linear manifold fits."
        )
    rows = {
        name: (c.source_error, c.heating_error, c.negative, c.notably_negative, c.states_with_negative)
        for name, c in checks.items()
    }
    table = {
        name: {
            label: form.format(value) for (label, form), value in zip(FORMATS.items(), values, strict=True)
        }
        for name, values in rows.items()
    }
    check = checks[view.style[0]]
    frame = {"sources": source_parity(check, mode, view.style), "diffusion": diffusion_map(check)}
    figures, numbers = st.columns([3, 2])
    with figures:
        live_view("transport", lambda _: frame, rows=[list(frame)])
    numbers.table(table)
