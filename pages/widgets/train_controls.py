"""The choices of a fine-tuning run, and the button that starts it."""

from dataclasses import replace
from typing import Any

import streamlit as st

from flamelens.errors import FlamelensError
from flamelens.study.cases import Case
from flamelens.study.description import Field
from flamelens.trainers.unet.recipe import LAYER_SETS, Recipe
from flamelens.trainers.unet.stages import FINE_TUNING
from flamelens.workflows.unet_tuning import Transfer
from pages.widgets.text import literal
from pages.widgets.train_run import own_run, start_run

# The paper's limit.
_MOST_EPOCHS = 1000


def show_controls(transfer: Transfer, field: Field) -> list[Case]:
    """Returns the chosen cases."""
    chosen = _pick_cases(transfer)
    usual = FINE_TUNING.recipe_for(len(transfer.cases))
    network = transfer.source.networks[field.name].network
    layers = st.selectbox(
        "Layers that learn",
        LAYER_SETS,
        list(LAYER_SETS).index(usual.layers),
        format_func=lambda name: f"{LAYER_SETS[name].label} ({LAYER_SETS[name].size(network):,} weights)",
        **_kept("layers"),
    )
    numbers, region_weights = _pick_numbers(usual), _pick_region_weights(transfer)
    try:
        recipe = replace(usual, layers=layers, region_weights=region_weights, **numbers)
        transfer.held_out(chosen)
    except FlamelensError as error:
        st.warning(str(error))
        return chosen
    run = own_run()
    st.button(
        "Fine-tune",
        icon=":material/play_arrow:",
        type="primary",
        width="stretch",
        disabled=run is not None and run.job.active,
        on_click=start_run,
        args=(transfer, field, chosen, recipe),
    )
    return chosen


def _pick_cases(transfer: Transfer) -> list[Case]:
    numbers = range(1, len(transfer.cases) + 1)
    cases = dict(zip(numbers, transfer.cases, strict=True))
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(":small[High-fidelity cases to learn from]", width="stretch")
        with st.popover("Designs", type="tertiary"):
            parameters = transfer.study.description.parameters
            st.dataframe(
                [
                    {"Number": number, "Case": case.name}
                    | {p.header: case.design[p.name] for p in parameters}
                    for number, case in cases.items()
                ],
                hide_index=True,
                width="content",
            )
    usual = transfer.usual_cases()
    picked = st.pills(
        "Cases",
        numbers,
        default=[number for number, case in cases.items() if case in usual],
        selection_mode="multi",
        wrap=True,
        label_visibility="collapsed",
        **_kept("cases"),
    )
    return [cases[number] for number in sorted(picked)]


def _pick_numbers(usual: Recipe) -> dict[str, Any]:
    epochs, squared, gradient = st.columns(3)
    return {
        "epochs": epochs.number_input("Epochs", 1, _MOST_EPOCHS, usual.epochs, 10, **_kept("epochs")),
        "mse_weight": squared.number_input(
            "MSE weight", 0.0, 100.0, usual.mse_weight, 0.5, "%g", **_kept("mse_weight")
        ),
        "gradient_weight": gradient.number_input(
            "Gradient weight", 0.0, 100.0, usual.gradient_weight, 0.5, "%g", **_kept("gradient_weight")
        ),
    }


def _pick_region_weights(transfer: Transfer) -> dict[str, float]:
    regions = transfer.study.description.regions
    if not regions:
        return {}
    st.markdown(":small[Loss weight by region]")
    with st.container(horizontal=True):
        return {
            region.name: st.number_input(
                literal(region.name), 0.1, 100.0, 1.0, 1.0, "%g", width=78, **_kept(f"region_{index}")
            )
            for index, region in enumerate(regions)
        }


def _kept(name: str) -> dict[str, Any]:
    """A choice outlives a visit to another tab or page, as its run does."""
    return {"key": f"train_{name}", "persist_state": "session"}
