"""Why does tempering work? Eq. 13 with one weight."""

import streamlit as st

from flamelens.analysis.manifold.toy import Gaussian, tempered_posterior
from flamelens.figures.manifold.toy import two_gaussians
from flamelens.trainers.manifold.settings import FINE_BETA_GRID
from pages.widgets.live import Frame, Slider, live_view
from pages.widgets.transfer.controls import View, linked_number

SOURCE = Gaussian(mean=0.0, spread=0.15)
BETAS = (0.0, *(beta for beta in FINE_BETA_GRID if beta >= 1e-4))


def show(view: View) -> None:
    def slider(
        name: str, label: str, low: float, high: float, step: float, default: float, **more: list[str]
    ) -> Slider:
        return Slider(name, label, low, high, step, linked_number(name, low, high, default), "", **more)

    def draw(values: dict[str, float]) -> Frame:
        beta, target = BETAS[round(values["toy_stop"])], Gaussian(values["toy_mean"], values["toy_spread"])
        posterior = tempered_posterior(SOURCE, target, beta)
        return {
            "posterior": f"The posterior is {posterior.mean:.2f} ± {posterior.spread:.2f}.",
            "bells": two_gaussians(SOURCE, target, beta),
        }

    sliders = [
        slider(
            "toy_stop", "β", 0, len(BETAS) - 1, 1, BETAS.index(0.1), stops=[f"{beta:.2g}" for beta in BETAS]
        ),
        slider("toy_mean", "Target's mean (unlike the source)", 0.0, 3.0, 0.01, 2.0),
        slider("toy_spread", "Target's spread (less data)", 0.15, 1.5, 0.01, 0.6),
    ]
    live_view(
        "toy",
        draw,
        rows=[["posterior"], ["bells"]],
        sliders=sliders,
        on_release=lambda values: st.query_params.update(
            {name: f"{value:g}" for name, value in values.items()}
        ),
    )
    st.caption(
        "No flames here: two Gaussians. The source has much data and a narrow opinion, which β discounts. "
        "Guess first: how small must β be before the posterior sits halfway?"
    )
