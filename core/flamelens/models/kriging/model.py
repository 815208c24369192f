"""Kriging as a field model: designs in, fields in physical units out."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from flamelens.arrays import Floats
from flamelens.models.alignment import Alignment, lift, stored_form
from flamelens.models.kriging.emulator import Emulator, Estimate, FusedEmulator, Fusion
from flamelens.models.protocol import Prediction
from flamelens.models.storage import StoredModel
from flamelens.study.description import Description, Field
from flamelens.study.geometry import Design

Fields = Mapping[str, Floats]


@dataclass(frozen=True)
class Level:
    """One fidelity's emulators, by field. Those in `logarithmic` emulate the field's logarithm."""

    alignment: Alignment
    emulators: dict[str, Emulator]
    logarithmic: tuple[str, ...]

    @classmethod
    def unpack(cls, stored: StoredModel) -> "Level":
        alignment, emulators = (
            StoredModel(stored.tensors, stored.settings[key]) for key in ("alignment", "emulators")
        )
        form, logarithmic = stored_form(alignment.settings), tuple(stored.settings["logarithmic"])
        return cls(alignment.unpack(form), emulators.unpack(dict[str, Emulator]), logarithmic)


@dataclass(frozen=True, eq=False)
class KrigingModel:
    description: Description
    level: Level
    emulators: Mapping[str, Emulator | FusedEmulator]

    @classmethod
    def of(
        cls,
        description: Description,
        best: Level,
        low: Level | None = None,
        fusions: Mapping[str, Fusion] | None = None,
    ) -> "KrigingModel":
        if low is None or fusions is None:
            return cls(description, best, best.emulators)
        lifted = lift(low.alignment, best.alignment, description.design({}))
        fused = {
            name: FusedEmulator(low.emulators[name], best.emulators[name], fusions[name], lifted)
            for name in fusions
        }
        return cls(description, best, fused)

    def predict(self, design: Design) -> Prediction:
        grid, moments = self.level.alignment.scatter(design, self._moments(design))
        return Prediction(grid, *self._named(moments))

    def predict_at(self, design: Design, points: Floats) -> tuple[Fields, Fields]:
        """Straight from the aligned cells, which may be far finer at a wall than the grid of `predict`."""
        return self._named(self.level.alignment.sampler(design, points)(self._moments(design)))

    def _named(self, moments: Floats) -> tuple[Fields, Fields]:
        names = [field.name for field in self.description.fields]
        return dict(zip(names, moments[0], strict=True)), dict(zip(names, moments[1], strict=True))

    def _moments(self, design: Design) -> Floats:
        """Means and standard deviations: (2, fields, cells)."""
        means, spreads = [], []
        for field, estimate in self._estimates(design):
            mean = self._physical(field, estimate.mean)
            means.append(mean)
            spreads.append(estimate.std * mean if field.name in self.level.logarithmic else estimate.std)
        return np.array([means, spreads], np.float32)

    def sample(self, design: Design, count: int, rng: np.random.Generator) -> dict[str, Floats]:
        """Joint draws (count, nx, ny) of each field, on the grid of `predict`."""
        estimates = self._estimates(design)
        # One set of normals for all fields keeps the way that their errors go together.
        normals = rng.standard_normal((count, len(estimates[0][1].spread.shapes)), dtype=np.float32)
        draws = {field.name: self._physical(field, each.sample(normals)) for field, each in estimates}
        return {name: self.level.alignment.scatter(design, values)[1] for name, values in draws.items()}

    def _estimates(self, design: Design) -> list[tuple[Field, Estimate]]:
        point = self.description.unit_cube(design)
        return [(field, self.emulators[field.name].estimate(point)) for field in self.description.fields]

    def _physical(self, field: Field, values: Floats) -> Floats:
        return np.clip(
            np.exp(values) if field.name in self.level.logarithmic else values, field.lower, field.upper
        )
