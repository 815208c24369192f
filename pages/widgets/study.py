"""The served study and its models, shared by every visitor until their files change."""

from pathlib import Path

import streamlit as st

from flamelens.models.protocol import FieldModel
from flamelens.study.description import Field
from flamelens.study.store import Study
from flamelens.workflows.dashboard import served_study
from flamelens.workflows.models import ModelKind, open_model, trained_models

Version = tuple[tuple[str, int], ...]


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


def current_study() -> Study:
    folder = served_study()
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
    name = st.segmented_control(
        "Field",
        names,
        default=names[0],
        required=True,
        key="field",
        bind="query-params",
        label_visibility="collapsed",
    )
    return study.description.field(name)
