"""The study on show and its models: the served one, shared by all, or one that this visitor imported."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import streamlit as st

from flamelens.jobs.memo import Memo
from flamelens.jobs.progress import Progress, silent, standing_at
from flamelens.models.protocol import FieldModel
from flamelens.study.description import Field
from flamelens.study.store import Study
from flamelens.workflows.dashboard import served_study
from flamelens.workflows.models import ModelKind, open_model, trained_models
from pages.widgets.jobs import drop_jobs
from pages.widgets.remembering import remembered
from pages.widgets.text import literal
from pages.widgets.waiting import needed

if TYPE_CHECKING:  # importing brings pandas, which the first page does without
    from flamelens.workflows.importing.study import Imported
    from flamelens.workflows.importing.upload import Upload

Result = TypeVar("Result")
_KEPT_RESULTS = 200
_MOST_BUTTONS = 8


@dataclass(frozen=True)
class OwnStudy:
    """The study's files last as long as `upload` does."""

    upload: "Upload"
    imported: "Imported"


@dataclass(frozen=True, eq=False)
class _Opened:
    """A study, and what has been computed from it. Both are replaced when its files change."""

    study: Study
    memo: Memo = field(default_factory=lambda: Memo(_KEPT_RESULTS))


@st.cache_resource(max_entries=2, show_spinner=False)
def _opened_for_all(folder: Path, version: Hashable) -> _Opened:
    return _Opened(Study.open(folder))


def _version_of(folder: Path) -> Hashable:
    """Changes when a case is added or a model is trained."""
    files = [folder / "study.json", *folder.glob("models/[!.]*.safetensors")]
    return tuple(sorted((file.name, file.stat().st_mtime_ns) for file in files if file.exists()))


def own_study() -> OwnStudy | None:
    return st.session_state.get("own_study")


def use_study(own: OwnStudy | None) -> None:
    """Forgets the design, models, choices and jobs that belonged to the study before."""
    drop_jobs()
    for key in [key for key in st.session_state if not str(key).startswith(("import.", "$$"))]:
        del st.session_state[key]
    st.query_params.clear()
    st.session_state["own_study"] = own


def current_study(folder: Path | None = None) -> Study:
    """The study that this run of the page is about: the visitor's own or the served one, unless named."""
    if folder is None and (own := own_study()):
        mine = own.imported.study.folder
        opened = remembered("own_study.opened", _version_of(mine), lambda: _Opened(Study.open(mine)))
    else:
        folder = (folder or served_study()).resolve()
        opened = _opened_for_all(folder, _version_of(folder))
    st.session_state["opened"] = opened
    return opened.study


def kept(key: Hashable, compute: Callable[[], Result]) -> Result:
    """Something quick that depends only on the current study and `key`. All who see the study share it."""
    return st.session_state["opened"].memo.get(key, compute)


def computed(title: str, key: Hashable, work: Callable[[Progress], Result]) -> Result:
    """Like `kept`, for what may take long: it shows its progress under `title`, and can be cancelled."""
    memo, key = st.session_state["opened"].memo, (title, key)
    if key in memo:
        st.empty()  # where the progress would be, so that what follows keeps its place
        return memo.get(key, lambda: work(silent))
    return needed(
        title,
        (memo, key),
        title,
        lambda progress: memo.get(key, lambda: work(progress), standing_at(progress, 0, 1)),
    )


def own_models() -> dict[str, tuple[ModelKind, FieldModel]]:
    """The models that this visitor trained. Nobody else sees them."""
    return st.session_state.setdefault("own_models", {})


def stored_model(study: Study, name: str) -> FieldModel:
    return computed("Loading the model", name, lambda _: open_model(study, name))


def pick_model(study: Study) -> tuple[ModelKind, FieldModel]:
    own = own_models()
    stored = kept("model kinds", lambda: trained_models(study))
    kinds = {kind.name: kind for kind in stored} | {name: own[name][0] for name in own}
    name = st.selectbox(
        "Model",
        kinds,
        format_func=lambda name: kinds[name].label,
        key="model",
        bind="query-params",
        label_visibility="collapsed",
        width=220,
    )
    return own.get(name) or (kinds[name], stored_model(study, name))


def pick_field(study: Study) -> Field:
    names = [each.name for each in study.description.fields]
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
