"""Our training loop against a plain float32 one: CPU time on one thread, and the error that each reaches.

    python -m benchmarks.unet_speed [STUDY] [--field T] [--epochs 15] [--tuning-epochs 60]

Both start from the same weights, see the same batches, and take epochs in turn. Setting up is counted.
The plain loop already skips the gradients of frozen layers. Errors are on the first validation split.
"""

import argparse
import time
from dataclasses import replace
from pathlib import Path

import torch

from flamelens.paths import BUNDLED_STUDY
from flamelens.study.store import Study
from flamelens.trainers.unet.run import Hardware, Run, Start
from flamelens.trainers.unet.samples import Samples
from flamelens.trainers.unet.stages import FINE_TUNING, PRETRAINING, stage_cases
from flamelens.trainers.unet.validation import HeldOut
from flamelens.workflows.unet_tuning import open_networks
from tests.unet.plain import PlainRun


def study_parser(description):
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("study", nargs="?", type=Path, default=BUNDLED_STUDY)
    return parser


def timed(work, *arguments):
    began = time.process_time()
    result = work(*arguments)
    return result, time.process_time() - began


def race(title, start, samples, stage, **choices):
    recipe = replace(stage.recipe, **choices)
    training, held_out = (samples.take(cases) for cases in stage.folds.of(len(samples))[0])
    runs, seconds = map(
        list, zip(*(timed(loop, start, training, recipe) for loop in (PlainRun, Run)), strict=True)
    )
    for _ in range(recipe.epochs):
        for index, run in enumerate(runs):
            seconds[index] += timed(run.advance)[1]
    errors = [HeldOut.measure(run.snapshot(), start.scaling, held_out).error for run in runs]
    plain, ours = (1e3 * total / (recipe.epochs * len(training)) for total in seconds)
    print(
        f"{title}: {plain / ours:.2f}x. Plain {plain:.1f} ms a case, error {errors[0]:.2f} %; "
        f"ours {ours:.1f} ms, error {errors[1]:.2f} %.",
        flush=True,
    )


def main():
    parser = study_parser(__doc__)
    parser.add_argument("--field", default="T")
    parser.add_argument("--epochs", type=int, default=15)
    parser.add_argument("--tuning-epochs", type=int, default=60)
    options = parser.parse_args()
    torch.set_num_threads(1)
    study = Study.open(options.study)
    field = study.description.field(options.field)
    low, high = (Samples.read(study, field, cases) for cases in stage_cases(study).values())
    source = open_networks(study, "unet-low").networks[field.name]
    print(Hardware.best())
    # Whichever loop ran first would otherwise pay for PyTorch's lazy imports.
    PlainRun(Start.untrained(low, 0), low.take([0]), PRETRAINING.recipe).advance()
    race("Pre-training", Start.untrained(low, 0), low, PRETRAINING, epochs=options.epochs)
    for layers in ("paper", "decoder"):
        start = Start(source.network, source.scaling)
        race(f"Fine-tuning, {layers}", start, high, FINE_TUNING, epochs=options.tuning_epochs, layers=layers)


if __name__ == "__main__":
    main()
