"""The Transfer page's controls. Their values live in the URL."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import streamlit as st

from flamelens.figures.manifold.charts import method_style
from flamelens.models.manifold.autoencoder import Autoencoder
from flamelens.simulation.fuels import FUELS
from flamelens.study.flame import Flame
from flamelens.trainers.manifold.settings import FINE_BETA_GRID, VARIANCE_KEPT, Method, nearest_beta
from flamelens.trainers.manifold.trial import Trial
from flamelens.workflows.manifold.bundled import SIZES, TARGET_TEMPERATURES, Experiment, Sparsity
from flamelens.workflows.manifold.own import OwnExperiment
from pages.widgets.live import Frame, Slider, live_view
from pages.widgets.transfer.own import pick_own_experiment
from pages.widgets.waiting import needed

OWN = "your own"
SPARSITIES: tuple[Sparsity, ...] = ("flames", "probes")
VARIANCES = (0.9, 0.99, 0.995, VARIANCE_KEPT, 0.9995, 0.9999)


@dataclass(frozen=True)
class View:
    """What the visitor has chosen above the tabs."""

    experiment: Experiment | OwnExperiment
    method: Method

    @property
    def trial(self) -> Trial:
        return self.experiment.trial()

    @property
    def style(self) -> tuple[str, str]:
        return method_style(self.method)

    def model(self, beta: float) -> Autoencoder:
        return self.trial.task.fit(beta, self.method).model

    def sample(self, size: int) -> str:
        return f"{size} {self.experiment.sparsity.removesuffix('s' if size == 1 else '')}"


def pick_view() -> View:
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        fuel = st.selectbox(
            "Fuel", [*FUELS, OWN], format_func=str.capitalize, key="fuel", bind="query-params", width=140
        )
        bundled = None if fuel == OWN else _pick_bundled(fuel)
        source = st.segmented_control(
            "Source flames",
            ["as solved", "morphed"],
            default="as solved",
            required=True,
            key="source",
            bind="query-params",
            help="The paper learns the source as it is. `flamelens transfer` by default first bends it "
            "towards the target's few flames, which usually lowers the error.",
        )
        variance = st.selectbox(
            "Variance kept",
            VARIANCES,
            index=VARIANCES.index(VARIANCE_KEPT),
            format_func=lambda share: f"{100 * share:g} %",
            key="variance",
            bind="query-params",
            width=120,
        )
        infer = st.toggle(
            "Infer noise",
            key="infer",
            bind="query-params",
            help="Off: the noise level is held at the source's.",
        )
    experiment = replace(bundled, variance=variance) if bundled else pick_own_experiment(variance)
    view = View(experiment, Method(source == "morphed", infer))
    needed("automatic beta", view, "Choosing β", lambda progress: view.trial.auto_beta(view.method, progress))
    return view


def _pick_bundled(fuel: str) -> Experiment:
    temperature = st.selectbox(
        "Target inlet [K]", TARGET_TEMPERATURES, key="inlet", bind="query-params", width=120
    )
    sparsity = st.segmented_control(
        "Target has few", SPARSITIES, default="flames", required=True, key="few", bind="query-params"
    )
    size = st.selectbox(f"Target {sparsity}", SIZES[sparsity], key=sparsity, bind="query-params", width=120)
    return Experiment(fuel, sparsity, size, temperature)


def pick_scalar(view: View) -> str:
    names, fuel = view.trial.scaling.names, view.experiment.fuel
    marker = FUELS[fuel].marker if fuel else "OH"
    index = names.index(marker) if marker in names else 0
    return st.selectbox("Species", names, index=index, key="species", bind="query-params", width=150)


def pick_flame(view: View) -> Flame:
    """By default a flame that was not fitted on, if there is one."""
    trial = view.trial
    if len(trial.test) == 1:
        return trial.test[0]
    flames = {flame.title.removeprefix("φ = "): flame for flame in trial.test}
    index = next((k for k, flame in enumerate(flames.values()) if k > 1 and flame not in trial.target), 0)
    label, width = ("Flame φ", 110) if view.experiment.fuel else ("Flame", 220)
    return flames[st.selectbox(label, flames, index=index, key="phi", bind="query-params", width=width)]


def pick_mode(view: View, label: str) -> int:
    modes = range(1, view.trial.task.source.modes + 1)
    return st.selectbox(label, modes, key="mode", bind="query-params", width=110)


def linked_number(name: str, low: float, high: float, default: float) -> float:
    """The link's value, if it is a number in this range."""
    with suppress(KeyError, ValueError):
        if low <= (value := float(st.query_params[name])) <= high:
            return value
    return default


def current_beta(view: View) -> float:
    """The link's beta, or the automatic one."""
    return nearest_beta(linked_number("beta", 0, 1, view.trial.auto_beta(view.method)))


def automatic_button() -> None:
    def forget() -> None:
        st.query_params.pop("beta", None)

    st.button("Automatic β", on_click=forget, disabled="beta" not in st.query_params)


def beta_view(key: str, view: View, draw: Callable[[float], Frame], rows: Sequence[Sequence[str]]) -> None:
    """Panels that follow the beta slider while it is dragged."""

    def beta_of(values: dict[str, float]) -> float:
        return FINE_BETA_GRID[round(values["beta"])]

    stops = [f"{beta:.2g}" for beta in FINE_BETA_GRID]
    at = FINE_BETA_GRID.index(current_beta(view))
    live_view(
        key,
        lambda values: draw(beta_of(values)),
        rows=rows,
        sliders=[Slider("beta", "β, how far the source is believed", 0, len(stops) - 1, 1, at, stops=stops)],
        on_release=lambda values: st.query_params.update(beta=f"{beta_of(values):.2g}"),
    )
