"""Training, listing and opening a study's models, whatever their kind."""

from dataclasses import dataclass, replace
from importlib import import_module

from flamelens.errors import FlamelensError
from flamelens.jobs.progress import Progress, silent
from flamelens.models.protocol import FieldModel
from flamelens.models.storage import StaleModelError, is_current, write_model
from flamelens.study.store import Study

DEFAULT_MODEL = "kriging"


@dataclass(frozen=True)
class ModelKind:
    """`family` names two modules, imported only when needed since some bring torch with them.

    `flamelens.models.<family>` has `load(study, name) -> FieldModel`.
    `flamelens.trainers.<family>` has `fit(study, progress) -> Mapping[name, StoredModel]`.
    """

    name: str
    family: str
    label: str
    uncertainty: str


_POSTERIOR = "one standard deviation"
_HELD_OUT = "RMS error on held-out cases"
MODEL_KINDS = {
    kind.name: kind
    for kind in (
        ModelKind("kriging", "kriging", "Multi-fidelity kriging", _POSTERIOR),
        ModelKind("kriging-high", "kriging", "Kriging, HF data only", _POSTERIOR),
        ModelKind(
            "kriging-low", "kriging", "Kriging, LF data only", "one standard deviation, about LF truth"
        ),
        ModelKind("unet", "unet", "Transferred U-Net", _HELD_OUT),
        ModelKind("unet-low", "unet", "U-Net, LF data only", _HELD_OUT),
    )
}
_ONE_FIDELITY_LABELS = {"kriging": "Kriging", "unet": "U-Net"}


def train(study: Study, model: str = DEFAULT_MODEL, *, progress: Progress = silent) -> list[str]:
    """Fits and stores the model with its single-fidelity forms, and returns their names."""
    fitted = import_module(f"flamelens.trainers.{_kind(model).family}").fit(study, progress)
    for name, stored in fitted.items():
        write_model(study, name, stored)
    return list(fitted)


def model_kinds(study: Study) -> list[ModelKind]:
    """With one fidelity, no label speaks of fusion or transfer."""
    if study.select("low", "train") and study.select("high", "train"):
        return list(MODEL_KINDS.values())
    return [
        replace(kind, label=_ONE_FIDELITY_LABELS.get(name, kind.label)) for name, kind in MODEL_KINDS.items()
    ]


def trained_models(study: Study) -> list[ModelKind]:
    """The models that match the study's present training cases, best first."""
    kinds = [kind for kind in model_kinds(study) if is_current(study, kind.name)]
    if not kinds:
        raise FlamelensError(f"No model matches the study's cases. Run `flamelens train {study.folder}`.")
    return kinds


def open_model(study: Study, model: str = DEFAULT_MODEL) -> FieldModel:
    family = _kind(model).family
    try:
        return import_module(f"flamelens.models.{family}").load(study, model)
    except StaleModelError as error:
        raise FlamelensError(f"{error} Run `flamelens train {study.folder} --model {family}`.") from error


def _kind(name: str) -> ModelKind:
    if name not in MODEL_KINDS:
        raise FlamelensError(f"Unknown model {name!r}. Choose from {', '.join(MODEL_KINDS)}.")
    return MODEL_KINDS[name]
