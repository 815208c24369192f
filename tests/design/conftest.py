import pytest

from flamelens.paths import BUNDLED_STUDY
from flamelens.study.store import Study
from flamelens.workflows.design.metrics import open_metrics
from tests.design.plate import plate_study


@pytest.fixture(scope="session")
def bundled():
    return Study.open(BUNDLED_STUDY)


@pytest.fixture(scope="session")
def plate(tmp_path_factory):
    return plate_study(tmp_path_factory.mktemp("plate"), high=24, test=6)


@pytest.fixture(scope="session")
def plate_metrics(plate):
    return open_metrics(plate, ["f:mean:Left", "f:mean:Right"])
