"""U-Nets as stored tensors. A transferred network is stored as its change from the source network."""

import copy
import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import msgspec
import numpy as np
import torch

from flamelens.arrays import Floats
from flamelens.models.storage import StaleModelError, StoredModel, read_model
from flamelens.models.unet.field import FieldNetwork, Scaling, finished
from flamelens.models.unet.model import UNetModel
from flamelens.models.unet.network import UNet
from flamelens.study.store import Study

SOURCE, TARGET = "unet-low", "unet"
# The error map is smooth, so every other cell holds it.
_MAP_STRIDE = 2
_CHANGE_LEVELS = 127

Tensors = dict[str, np.ndarray]


@dataclass(frozen=True)
class _Entry:
    """`source` is the fingerprint of the network that this one was tuned from. `training` is for readers."""

    scaling: Scaling
    source: str | None
    training: dict[str, Any]


def fingerprint(network: UNet) -> str:
    return hashlib.sha256(b"".join(values.tobytes() for values in _weights(network).values())).hexdigest()


def as_stored(network: UNet) -> UNet:
    """`network` as it will be read back. Fine-tuning starts from this, so that its changes add up again."""
    return _with_weights(network, _whole(network))


def pack(
    networks: Mapping[str, FieldNetwork],
    sources: Mapping[str, FieldNetwork],
    training: Mapping[str, dict[str, Any]],
) -> StoredModel:
    """All three are by field. `sources` is empty for networks that were trained from scratch."""
    tensors: Tensors = {}
    entries = {}
    for field, trained in networks.items():
        source = sources[field].network if sources else None
        own = _changes(trained.network, source) if source else _whole(trained.network)
        own["error"] = (trained.error[::_MAP_STRIDE, ::_MAP_STRIDE] / trained.scaling.deviation).astype(
            np.float16
        )
        tensors |= {f"{field}/{name}": values for name, values in own.items()}
        entries[field] = _Entry(trained.scaling, fingerprint(source) if source else None, training[field])
    return StoredModel(tensors, msgspec.to_builtins(entries))


def load(study: Study, name: str) -> UNetModel:
    stored = read_model(study, name)
    entries = msgspec.convert(stored.settings, dict[str, _Entry])
    sources = load(study, SOURCE).networks if any(entry.source for entry in entries.values()) else {}
    networks = {}
    for field, entry in entries.items():
        own = {
            key.rpartition("/")[2]: t for key, t in stored.tensors.items() if key.rpartition("/")[0] == field
        }
        if entry.source is None:
            network = _with_weights(UNet(len(entry.scaling.parameters)), own)
        elif entry.source == fingerprint(source := sources[field].network):
            network = _with_changes(source, own)
        else:
            raise StaleModelError(
                f"The {name} model was tuned from another {SOURCE} model than the stored one."
            )
        networks[field] = FieldNetwork(network, entry.scaling, _error_map(own["error"], entry.scaling))
    return UNetModel(study.description, networks)


def _weights(network: UNet) -> Tensors:
    return {name: t.numpy() for name, t in network.state_dict().items() if t.is_floating_point()}


def _whole(network: UNet) -> Tensors:
    """Kernels in half precision. Biases and batch norms are few, and a variance could overflow."""
    return {name: w.astype(np.float16) if w.ndim > 1 else w for name, w in _weights(network).items()}


def _changes(network: UNet, source: UNet) -> Tensors:
    """Only what fine-tuning moved. A kernel's change takes a byte a weight, in steps of its own channel."""
    before = _weights(source)
    changes: Tensors = {}
    for name, after in _weights(network).items():
        change = after - before[name]
        if change.any() and change.ndim > 1:
            step = np.abs(change).max(axis=(1, 2, 3), keepdims=True) / _CHANGE_LEVELS
            step[step == 0] = 1
            changes |= {name: np.rint(change / step).astype(np.int8), f"{name}.step": step}
        elif change.any():
            changes[name] = change
    return changes


def _with_changes(source: UNet, changes: Tensors) -> UNet:
    weights = {
        name: before + changes.get(name, 0) * changes.get(f"{name}.step", 1)
        for name, before in _weights(source).items()
    }
    return _with_weights(source, weights)


def _with_weights(template: UNet, weights: Tensors) -> UNet:
    network = finished(copy.deepcopy(template))
    network.to(memory_format=torch.channels_last)  # type: ignore[call-overload]
    for name, target in _weights(network).items():
        target[...] = weights[name]
    return network


def _error_map(stored: np.ndarray, scaling: Scaling) -> Floats:
    return (stored.astype(np.float32) * scaling.deviation).repeat(_MAP_STRIDE, 0).repeat(_MAP_STRIDE, 1)
