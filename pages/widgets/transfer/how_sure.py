"""How sure is the fit, and how does more data change that?"""

from dataclasses import replace

import streamlit as st

from flamelens.figures.manifold.beta import noise_curves
from flamelens.figures.manifold.modes import variance_map, variance_range
from flamelens.jobs.progress import part_of
from flamelens.trainers.manifold.sample_sizes import compare_noise
from pages.widgets.live import live_view
from pages.widgets.transfer.controls import View
from pages.widgets.waiting import awaited, needed


def show(view: View) -> None:
    experiment, method = view.experiment, view.method
    sizes = experiment.sizes
    pair = (experiment.size if experiment.size != sizes[-1] else sizes[0], sizes[-1])
    trials = {size: experiment.at_size(size).trial() for size in sorted({*pair, sizes[0], sizes[:3][-1]})}
    betas = needed(
        "best betas",
        view,
        "Finding the best β",
        lambda progress: [
            trials[size].curve(method, progress=part_of(progress, index, len(pair))).best_beta
            for index, size in enumerate(pair)
        ],
    )
    models = [
        replace(view, experiment=experiment.at_size(n)).model(b) for n, b in zip(pair, betas, strict=True)
    ]
    limits = variance_range(models)
    frame = {
        panel: variance_map(view.trial.scaling.names, model, limits, f"{view.sample(size)}, β = {beta:.2g}")
        for panel, size, beta, model in zip(("fewer", "more"), pair, betas, models, strict=True)
    }
    figures = st.container()
    st.caption(
        "The variance of each weight at the best β, on one colour scale. On the right, the noise level is "
        "fitted too: few rows can be matched almost exactly, so it collapses (to a floor, 1 % of the source "
        "noise) unless the source holds the weights."
    )
    curves = awaited(
        "noise",
        view,
        "Inferring the noise at every β",
        lambda progress: compare_noise(trials, method, progress),
    )
    if curves:
        named = {view.sample(size): curve for size, curve in curves.items()}
        frame["noise"] = noise_curves(named, view.trial.task.source.posterior.noise)
    with figures:
        live_view("how-sure", lambda _: frame, rows=[list(frame)])
