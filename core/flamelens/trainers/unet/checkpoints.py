"""Saving runs as they go, so that an interrupted training loses little."""

import hashlib
import time
from collections.abc import Callable
from pathlib import Path

from safetensors import SafetensorError
from safetensors.torch import load, save

from flamelens.errors import FlamelensError
from flamelens.files import atomic_path
from flamelens.models.unet.network import UNet
from flamelens.models.unet.storage import fingerprint
from flamelens.trainers.unet.recipe import Recipe
from flamelens.trainers.unet.run import Run, Start
from flamelens.trainers.unet.samples import Samples

SAVE_EVERY_SECONDS = 20.0

Trainer = Callable[[Start, Samples, Recipe], UNet]


def train_through(start: Start, samples: Samples, recipe: Recipe) -> UNet:
    """A `Trainer` that saves nothing."""
    run = Run(start, samples, recipe)
    while not run.done:
        run.advance()
    return run.snapshot()


def train_resumably(
    folder: Path, advanced: Callable[[int], None], start: Start, samples: Samples, recipe: Recipe
) -> UNet:
    """Given its first two arguments, a `Trainer`. `advanced` gets each count of epochs done or restored."""
    # Named after all that decides the result, so that no other run can pick it up.
    identity = repr((fingerprint(start.network), start.scaling, samples.digest(), recipe))
    path = folder / f"{hashlib.sha256(identity.encode()).hexdigest()[:24]}.safetensors"
    run = Run(start, samples, recipe)
    if path.is_file():
        try:
            run.restore(load(path.read_bytes()))
        except (SafetensorError, KeyError) as error:
            raise FlamelensError(f"The checkpoint {path} is damaged. Delete it and train again.") from error
        advanced(run.epoch)
    saved = time.monotonic()
    while not run.done:
        run.advance()
        if run.done or time.monotonic() - saved >= SAVE_EVERY_SECONDS:
            with atomic_path(path) as partial:
                partial.write_bytes(save(run.state()))
            saved = time.monotonic()
        advanced(1)
    return run.snapshot()
