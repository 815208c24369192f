"""Which injector designs a campaign solves."""

from dataclasses import dataclass

import numpy as np
from scipy.stats import qmc

from flamelens.study.cases import Fidelity, PlannedCase, Split
from flamelens.study.injector import INJECTOR

SHOWCASE = {"OF": 2.81, "l_r": 7.2, "d_c": 7.3}
COMPANIONS = "LF at HF designs"
DECIMALS = 2  # so that a slider can land on a design


@dataclass(frozen=True)
class Sampling:
    """How many designs of each set to draw. The defaults are the paper's.

    `low` and `high` count training designs, `test` HF test designs (the first is the paper's showcase),
    and `low_test` LF ones: 16 to every 7 of `test` unless given. `further` HF test designs have their
    own seed, so that they can be drawn afresh for final figures while all else stays.
    """

    low: int = 76
    high: int = 12
    test: int = 7
    low_test: int | None = None
    further: int = 0
    seed: int = 0
    further_seed: int = 0

    def cases(self) -> list[PlannedCase]:
        """Each set is a Latin hypercube of its own. Every HF design is solved at LF too."""
        low_test = round(self.test * 16 / 7) if self.low_test is None else self.low_test
        tests = [SHOWCASE, *latin_hypercube(self.test - 1, (self.seed, 3))] if self.test else []
        further = latin_hypercube(self.further, (self.further_seed, 4))
        sets: list[tuple[str, Fidelity, Split, str, list[dict[str, float]]]] = [
            ("lf-train", "low", "train", "LF training", latin_hypercube(self.low, (self.seed, 0))),
            ("lf-test", "low", "test", "LF test", latin_hypercube(low_test, (self.seed, 1))),
            ("hf-train", "high", "train", "HF training", latin_hypercube(self.high, (self.seed, 2))),
            ("hf-test", "high", "test", "HF test", tests),
            ("hf-further", "high", "test", "Further HF test", further),
        ]
        cases = [
            PlannedCase(f"{prefix}-{number:03d}", design, fidelity, split, group)
            for prefix, fidelity, split, group, designs in sets
            for number, design in enumerate(designs, start=1)
        ]
        return cases + [companion(case) for case in cases if case.fidelity == "high"]


def companion(case: PlannedCase) -> PlannedCase:
    """The LF solve shown beside an HF case."""
    return PlannedCase(f"lf-at-{case.name}", case.design, "low", "display", COMPANIONS)


def latin_hypercube(count: int, seed: tuple[int, ...]) -> list[dict[str, float]]:
    """Designs over the study's ranges, rearranged for low centred discrepancy."""
    if count == 0:
        return []
    parameters = INJECTOR.parameters
    sampler = qmc.LatinHypercube(len(parameters), optimization="random-cd", rng=np.random.default_rng(seed))
    points = qmc.scale(sampler.random(count), [p.low for p in parameters], [p.high for p in parameters])
    return [
        {p.name: round(value, DECIMALS) for p, value in zip(parameters, point, strict=True)}
        for point in points.tolist()
    ]
