"""A trained model on disk: safetensors under the study's `models/`, tied to its training data."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from flamelens.errors import FlamelensError
from flamelens.files import atomic_path
from flamelens.study.store import Study

FORMAT_VERSION = 1
Record = TypeVar("Record")


class StaleModelError(FlamelensError):
    """The model is missing, or was trained on other cases. Training mends it."""


@dataclass(frozen=True)
class StoredModel:
    tensors: Mapping[str, np.ndarray]
    settings: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def pack(cls, record: object) -> "StoredModel":
        """Nested dataclasses, with each array replaced by its tensor's name."""
        tensors: dict[str, np.ndarray] = {}

        def named(array: np.ndarray) -> str:
            name = str(len(tensors))
            tensors[name] = array
            return name

        return cls(tensors, msgspec.to_builtins(record, enc_hook=named))

    def unpack(self, kind: type[Record]) -> Record:
        try:
            return msgspec.convert(self.settings, kind, dec_hook=lambda _, name: self.tensors[name])
        except (msgspec.ValidationError, KeyError) as error:
            raise StaleModelError(f"A stored model is damaged ({error}).") from error


@dataclass(frozen=True)
class _Header:
    format: int
    training_digest: str
    settings: dict[str, Any]


def model_path(study: Study, name: str) -> Path:
    return study.folder / "models" / f"{name}.safetensors"


def write_model(study: Study, name: str, model: StoredModel) -> None:
    header = msgspec.json.encode(_Header(FORMAT_VERSION, study.training_digest(), model.settings)).decode()
    tensors = {key: np.asarray(tensor, order="C") for key, tensor in model.tensors.items()}
    with atomic_path(model_path(study, name)) as partial:
        partial.write_bytes(save(tensors, metadata={"flamelens": header}))


def is_current(study: Study, name: str) -> bool:
    path = model_path(study, name)
    return path.is_file() and _read_header(path).training_digest == study.training_digest()


def read_model(study: Study, name: str) -> StoredModel:
    path = model_path(study, name)
    if not path.is_file():
        raise StaleModelError(f"{study.folder} has no {name} model.")
    if not is_current(study, name):
        raise StaleModelError(f"The {name} model is out of date: the study's training cases have changed.")
    with safe_open(path, framework="numpy") as file:
        return StoredModel({key: file.get_tensor(key) for key in file.keys()}, _read_header(path).settings)  # noqa: SIM118


def _read_header(path: Path) -> _Header:
    try:
        with safe_open(path, framework="numpy") as file:
            header = msgspec.json.decode(file.metadata()["flamelens"], type=_Header)
    except (SafetensorError, msgspec.DecodeError, KeyError, TypeError) as error:
        raise FlamelensError(f"{path} is damaged. Run `flamelens train` again.") from error
    if header.format > FORMAT_VERSION:
        raise FlamelensError(f"{path} is from a newer flamelens. Upgrade, or run `flamelens train` again.")
    return header
