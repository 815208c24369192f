"""The bundled study is what the documented command makes."""

from collections import Counter

import numpy as np

from flamelens.paths import BUNDLED_STUDY
from flamelens.simulation.sampling import SHOWCASE
from flamelens.study.store import Study
from flamelens.workflows.solve import solve


def test_it_holds_every_set():
    study = Study.open(BUNDLED_STUDY)
    assert not study.failures
    assert Counter(case.group for case in study.cases) == {
        "LF training": 76,
        "LF test": 16,
        "HF training": 12,
        "HF test": 7,
        "Further HF test": 40,
        "LF at HF designs": 59,
    }


def test_it_is_not_stale():
    study = Study.open(BUNDLED_STUDY)
    for fidelity in ("low", "high"):
        stored = study.solution(study.case_at(SHOWCASE, fidelity))
        np.testing.assert_allclose(stored.fields["T"], solve(SHOWCASE, fidelity).fields["T"], rtol=2e-3)
