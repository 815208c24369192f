"""A visitor's own fine-tuning run. It lives in their session, and never touches the study's files."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from flamelens.errors import FlamelensError
from flamelens.figures.unet_training import curves_figure, progress_maps
from flamelens.jobs.background import Job
from flamelens.models.unet.model import UNetModel
from flamelens.study.cases import Case
from flamelens.study.description import Field
from flamelens.trainers.unet.recipe import Recipe
from flamelens.trainers.unet.stages import FINE_TUNING
from flamelens.trainers.unet.watched import Epoch, Measurement
from flamelens.workflows.models import MODEL_KINDS
from flamelens.workflows.unet_tuning import Transfer
from pages.widgets.jobs import TRAINING, latest_job, start_job
from pages.widgets.live import Frame, live_view
from pages.widgets.live.frames import Panel
from pages.widgets.study import own_models
from pages.widgets.waiting import watch

OWN_MODEL = replace(MODEL_KINDS["unet"], name="unet-own", label="Your U-Net")
HEIGHT = 420
_JOB = "fine-tuning"


@dataclass(frozen=True, eq=False)
class OwnRun:
    transfer: Transfer
    field: Field
    held_out: Sequence[Case]
    recipe: Recipe
    job: Job[Epoch, UNetModel]

    @property
    def model(self) -> UNetModel | None:
        return self.job.result() if self.job.succeeded else None

    def measurements(self) -> dict[int, Measurement]:
        return {epoch.number: epoch.held_out for epoch in list(self.job.updates) if epoch.held_out}

    def frame(self) -> Frame:
        curves = curves_figure(list(self.job.updates), epochs=self.recipe.epochs, height=HEIGHT)
        if not (measured := self.measurements()):
            return {"curves": curves}
        epoch, latest = measured.popitem()
        study, shown = self.transfer.study, self.held_out[0]
        maps = progress_maps(study, self.field, shown, latest.picture, epoch=epoch, height=HEIGHT)
        return {"curves": curves, "progress": maps}


def own_run() -> OwnRun | None:
    return st.session_state.get("own_run")


def start_run(transfer: Transfer, field: Field, chosen: Sequence[Case], recipe: Recipe) -> None:
    # The job fills this itself, so that the model arrives whichever page the visitor is on.
    models = own_models()

    def keep(model: UNetModel) -> None:
        models[OWN_MODEL.name] = (OWN_MODEL, model)

    start_job(_JOB, None, partial(transfer.fine_tune, field, chosen, recipe), TRAINING, keep)
    if job := latest_job(_JOB):
        st.session_state["own_run"] = OwnRun(transfer, field, transfer.held_out(chosen), recipe, job)


def show_run(run: OwnRun) -> None:
    if run.job.active:
        watch(
            run.job,
            f"Fine-tuning for {run.recipe.epochs} epochs",
            share=lambda epochs: epochs[-1].number / run.recipe.epochs if epochs else 0.0,
            details=lambda _: _show_frame(run.frame),
        )
        return
    with _status_line():
        _show_outcome(run)
    _show_frame(run.frame)


def show_starting_point(transfer: Transfer, field: Field, chosen: Sequence[Case]) -> None:
    """What a run would start from."""
    panels: dict[str, Panel] = {"curves": curves_figure([], epochs=FINE_TUNING.recipe.epochs, height=HEIGHT)}
    if shown := next((case for case in transfer.cases if case not in chosen), None):
        predicted = transfer.source.predict(shown.design).fields[field.name]
        panels["progress"] = progress_maps(transfer.study, field, shown, predicted, epoch=0, height=HEIGHT)
    with _status_line():
        st.text("This network has seen only low-fidelity cases. Fine-tune it, and watch it close the gap.")
    _show_frame(lambda: panels)


def _status_line() -> DeltaGenerator:
    return st.container(horizontal=True, vertical_alignment="center", height=48, border=False)


def _show_frame(frame: Callable[[], Frame]) -> None:
    live_view("fine-tuning", lambda _: frame(), rows=[["curves", "progress"]])


def _show_outcome(run: OwnRun) -> None:
    if run.model is None and run.job.cancelled:
        st.text("Cancelled. This run's network was not kept.")
        return
    try:
        run.job.result()
    except FlamelensError as error:
        st.text(str(error))
        return
    first, *_, last = run.measurements().values()
    st.text(
        f"Done. The held-out error of {run.field.name} went from {first.error:.1f} % to {last.error:.1f} %."
    )
    st.space("stretch")
    st.page_link("pages/explore.py", label="Explore with it", query_params={"model": OWN_MODEL.label})
    st.page_link("pages/errors.py", label="See its errors", query_params={"field": run.field.name})
