"""The study on show and its models: the served one, shared by all, or one that this visitor imported."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import streamlit as st

from flamelens.jobs.background import Job
from flamelens.models.protocol import FieldModel
from flamelens.study.description import Field
from flamelens.study.store import Study
from flamelens.workflows.dashboard import served_study
from flamelens.workflows.models import ModelKind, open_model, trained_models
from pages.widgets.text import literal

if TYPE_CHECKING:  # importing brings pandas, which the first page does without
    from flamelens.workflows.importing.study import Imported
    from flamelens.workflows.importing.upload import Upload

Version = tuple[tuple[str, int], ...]
_MOST_BUTTONS = 8


@dataclass(frozen=True)
class OwnStudy:
    """The study's files last as long as `upload` does."""

    upload: "Upload"
    imported: "Imported"


def version_of(folder: Path) -> Version:
    """Changes when a case is added or a model is trained."""
    files = [*folder.glob("study.json"), *folder.glob("models/[!.]*.safetensors")]
    return tuple(sorted((file.name, file.stat().st_mtime_ns) for file in files))


@st.cache_resource(max_entries=4, show_spinner=False)
def _study(folder: Path, version: Version) -> Study:
    return Study.open(folder)


@st.cache_resource(max_entries=4, show_spinner=False)
def _kinds(folder: Path, version: Version) -> list[ModelKind]:
    return trained_models(_study(folder, version))


@st.cache_resource(max_entries=12, show_spinner="Loading the model")
def _model(folder: Path, version: Version, name: str) -> FieldModel:
    return open_model(_study(folder, version), name)


def own_study() -> OwnStudy | None:
    return st.session_state.get("own_study")


def use_study(own: OwnStudy | None) -> None:
    """Forgets the design, models, choices and jobs that belonged to the study before."""
    for key in [key for key in st.session_state if not str(key).startswith(("import.", "$$"))]:
        dropped = st.session_state.pop(key)
        for held in dropped if isinstance(dropped, tuple) else (dropped,):
            if isinstance(held, Job):
                held.cancel()
    st.query_params.clear()
    st.session_state["own_study"] = own


def current_study() -> Study:
    folder = own.imported.study.folder if (own := own_study()) else served_study()
    return _study(folder, version_of(folder))


def own_models() -> dict[str, tuple[ModelKind, FieldModel]]:
    """The models that this visitor trained. Nobody else sees them."""
    return st.session_state.setdefault("own_models", {})


def pick_model(study: Study) -> tuple[ModelKind, FieldModel]:
    version = version_of(study.folder)
    own = own_models()
    kinds = {kind.name: kind for kind in _kinds(study.folder, version)} | {name: own[name][0] for name in own}
    name = st.selectbox(
        "Model",
        kinds,
        format_func=lambda name: kinds[name].label,
        key="model",
        bind="query-params",
        label_visibility="collapsed",
        width=220,
    )
    return own.get(name) or (kinds[name], _model(study.folder, version, name))


def pick_field(study: Study) -> Field:
    names = [field.name for field in study.description.fields]
    if len(names) > _MOST_BUTTONS:
        chosen = st.selectbox(
            "Field", names, key="field", bind="query-params", label_visibility="collapsed", width=220
        )
        return study.description.field(chosen)
    name = st.segmented_control(
        "Field",
        names,
        format_func=literal,
        default=names[0],
        required=True,
        key="field",
        bind="query-params",
        label_visibility="collapsed",
    )
    return study.description.field(name)
