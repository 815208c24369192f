"""How much target data does transfer save?"""

import streamlit as st

from flamelens.figures.manifold.beta import error_curves
from flamelens.figures.manifold.sample_sizes import beta_by_size, error_by_size
from flamelens.trainers.manifold.sample_sizes import compare_sizes, size_without_transfer
from pages.widgets.live import live_view
from pages.widgets.transfer.controls import View
from pages.widgets.waiting import awaited


def show(view: View) -> None:
    experiment, method = view.experiment, view.method
    results = awaited(
        "sizes",
        (experiment.at_size(0), method),
        "Fitting every sample size at every β",
        lambda progress: compare_sizes(experiment.at_every_size(), method, progress),
    )
    if results is None:
        return
    chosen = next(result for result in results if result.size == experiment.size)
    needed = size_without_transfer(results, chosen.curve.best_error)
    without = f"takes {view.sample(needed)}" if needed else f"takes more than {view.sample(results[-1].size)}"
    curves = {view.sample(result.size): result.curve for result in results}
    frame = {
        "saved": f"With {view.sample(chosen.size)}, the best β reaches an NRMSE of "
        f"{chosen.curve.best_error:.4f}. Without transfer, that {without}. "
        f"The L2 penalty at its best reaches {chosen.best_penalty:.4f}.",
        "by-size": error_by_size(results, method, experiment.sparsity),
        "by-beta": error_curves("Error against β", curves, chosen.baselines.all_data_pca),
        "best-beta": beta_by_size(results, method, experiment.sparsity),
    }
    live_view("data-saved", lambda _: frame, rows=[["saved"], ["by-size", "by-beta", "best-beta"]])
    st.caption(
        "The L2 penalty is the paper's deterministic rival: the same autoencoder, pulled towards the "
        "source's PCA by one strength. Like the best β, that strength is tuned on the test flames."
    )
