import math
from concurrent.futures import ThreadPoolExecutor

import optuna
import pytest

from flamelens.errors import FlamelensError
from flamelens.trainers.unet import search as searching
from flamelens.trainers.unet.run import DivergedError, Start
from flamelens.trainers.unet.search import Experiment, best_found, open_history, search
from flamelens.trainers.unet.stages import FINE_TUNING
from flamelens.trainers.unet.validation import HeldOut


@pytest.fixture
def tried(monkeypatch):
    """Replaces training by a bowl around one learning rate, and lists the recipes that it is given."""
    recipes = []

    def bowl(start, samples, recipe, folds):
        recipes.append(recipe)
        if len(recipes) == 2:
            raise DivergedError
        return [], HeldOut([abs(math.log(recipe.learning_rate / 7e-4))], None)

    monkeypatch.setattr(searching, "cross_validate", bowl)
    return recipes


def run_search(path, samples, trials):
    experiment = Experiment(Start.untrained(samples, 0), samples, FINE_TUNING.recipe, FINE_TUNING.folds)
    with open_history(path) as history, ThreadPoolExecutor(1) as executor:
        return search(history, "bowl", FINE_TUNING.name, experiment, executor, trials=trials, at_once=2)


def test_a_search_starts_from_the_default_survives_divergence_and_resumes(tmp_path, samples, tried):
    path = tmp_path / "history.db"
    run_search(path, samples, 3)
    with open_history(path) as history:  # a trial that was running when its search was killed
        lost = (
            optuna.load_study(study_name="bowl", storage=history)
            .ask(searching.SPACES[FINE_TUNING.name])
            .params
        )
    outcome = run_search(path, samples, 9)
    rates = [recipe.learning_rate for recipe in tried]
    assert tried[0] == FINE_TUNING.recipe
    assert rates[3] == lost["learning_rate"]
    assert outcome.trials == len(rates) == len(set(rates)) == 9
    assert outcome.best["learning_rate"] == min(
        rates[:1] + rates[2:], key=lambda rate: abs(math.log(rate / 7e-4))
    )
    assert outcome.best_error < outcome.default_error
    with open_history(path) as history:
        assert (best_found(history, "bowl"), best_found(history, "other")) == (outcome.best, None)


def test_a_damaged_history_is_named(tmp_path, samples):
    (path := tmp_path / "history.db").write_text("not a database")
    with pytest.raises(FlamelensError, match=r"history\.db"):
        run_search(path, samples, 1)
