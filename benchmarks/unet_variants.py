"""Does the region-weighted loss help, and which layers should learn?

    python -m benchmarks.unet_variants [STUDY] [--epochs 150] [--seeds 2]

Each variant fine-tunes the stored source networks on every high-fidelity training case, and is scored on the
largest test set. This measures; the defaults were chosen on validation splits.
"""

from dataclasses import replace

import numpy as np
import pandas as pd

from benchmarks.unet_speed import study_parser
from flamelens.analysis.evaluation import held_out_sets, score_models
from flamelens.models.unet.model import UNetModel
from flamelens.study.store import Study
from flamelens.trainers.unet.checkpoints import train_through
from flamelens.trainers.unet.run import Start
from flamelens.trainers.unet.samples import Samples
from flamelens.trainers.unet.stages import FINE_TUNING
from flamelens.workflows.unet_tuning import Transfer

VARIANTS = {
    "default": {},
    "weighted": {"region_weights": {"Recess": 5.0, "Near field": 5.0}},
    "paper's layers": {"layers": "paper"},
}


def tuned_model(transfer, samples, recipe):
    networks = {
        name: replace(
            source, network=train_through(Start(source.network, source.scaling), samples[name], recipe)
        )
        for name, source in transfer.source.networks.items()
    }
    return UNetModel(transfer.study.description, networks)


def main():
    parser = study_parser(__doc__)
    parser.add_argument("--epochs", type=int, default=FINE_TUNING.recipe.epochs)
    parser.add_argument("--seeds", type=int, default=2)
    options = parser.parse_args()
    study = Study.open(options.study)
    transfer = Transfer.open(study)
    samples = {field.name: Samples.read(study, field, transfer.cases) for field in study.description.fields}
    models = {
        f"{name}, seed {seed}": tuned_model(
            transfer, samples, replace(FINE_TUNING.recipe, epochs=options.epochs, seed=seed, **changes)
        )
        for name, changes in VARIANTS.items()
        for seed in range(options.seeds)
    }
    evaluation = score_models(study, models, next(iter(held_out_sets(study).values())))
    by_region = evaluation.by_region().pivot_table(
        "error", "source", "region", aggfunc=lambda errors: np.exp(np.log(errors).mean()), sort=False
    )
    print("Error in %: by field, then by region as geometric means over the fields")
    print(pd.concat([evaluation.overall(), by_region], axis=1).to_string(float_format="%.2f"))


if __name__ == "__main__":
    main()
