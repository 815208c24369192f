"""The two stages of the paper's method: what each trains on, and its defaults."""

from dataclasses import dataclass, replace

from flamelens.analysis.comparison import FIDELITIES
from flamelens.errors import FlamelensError
from flamelens.study.cases import Case
from flamelens.study.store import Study
from flamelens.trainers.unet.recipe import Recipe
from flamelens.trainers.unet.validation import Folds

_FEWEST_CASES = 2


@dataclass(frozen=True)
class Stage:
    """`passes` caps the default epochs times cases, so that a large study trains in the usual time."""

    name: str
    recipe: Recipe
    folds: Folds
    passes: int

    def recipe_for(self, cases: int) -> Recipe:
        return replace(self.recipe, epochs=max(1, min(self.recipe.epochs, self.passes // cases)))


PRETRAINING = Stage(
    "pretraining",
    Recipe(epochs=100, batch_size=4, learning_rate=2e-3, final_rate_share=0.03, norm_share=0.1),
    Folds(10, 1),
    passes=10_000,
)
FINE_TUNING = Stage(
    "fine-tuning",
    Recipe(epochs=150, batch_size=4, learning_rate=3e-3, final_rate_share=0.05, layers="decoder"),
    Folds(6, 2),
    passes=4_000,
)


def stage_cases(study: Study) -> dict[str, list[Case]]:
    """Each stage's training cases, by its name. A study of one fidelity has no fine-tuning."""
    present = {fidelity: cases for fidelity in FIDELITIES if (cases := study.select(fidelity, "train"))}
    if not present:
        raise FlamelensError(f"{study.folder} has no training cases. Add some, then train again.")
    for fidelity, cases in present.items():
        if len(cases) < _FEWEST_CASES:
            raise FlamelensError(
                f"The study has one {fidelity}-fidelity training case, and a U-Net needs at least "
                f"{_FEWEST_CASES}: one to learn from and one to measure its error. Add another."
            )
    return dict(zip((PRETRAINING.name, FINE_TUNING.name), present.values(), strict=False))
