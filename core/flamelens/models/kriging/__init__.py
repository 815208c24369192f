"""Aligned POD with multi-fidelity kriging. docs/kriging.md gives the method."""

from flamelens.models.kriging.emulator import Fusion
from flamelens.models.kriging.model import KrigingModel, Level
from flamelens.models.storage import read_model
from flamelens.study.store import Study

FUSED, HIGH, LOW = "kriging", "kriging-high", "kriging-low"


def load(study: Study, name: str) -> KrigingModel:
    """The multi-fidelity model's file holds only what joins the two single-fidelity ones."""
    if name != FUSED:
        return KrigingModel.of(study.description, Level.unpack(read_model(study, name)))
    fusions = read_model(study, FUSED).unpack(dict[str, Fusion])
    if not fusions:
        return load(study, HIGH if study.select("high", "train") else LOW)
    high, low = (Level.unpack(read_model(study, level)) for level in (HIGH, LOW))
    return KrigingModel.of(study.description, high, low, fusions)
