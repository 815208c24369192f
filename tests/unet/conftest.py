import shutil

import pytest
import torch

from flamelens.study.store import Study
from flamelens.trainers.unet import Choices
from flamelens.trainers.unet.samples import Samples
from flamelens.workflows.unet import train_unet
from tests.unet.channel import channel_study


@pytest.fixture(scope="session", autouse=True)
def _one_thread():
    """Test workers already fill the cores."""
    torch.set_num_threads(1)


@pytest.fixture(scope="session")
def channel(tmp_path_factory):
    """Trained briefly. Tests that write take `own_channel`."""
    study = channel_study(tmp_path_factory.mktemp("channel"), low=5, high=3)
    train_unet(study, pretraining=Choices({"epochs": 8}), fine_tuning=Choices({"epochs": 8}, splits=1))
    return study


@pytest.fixture
def own_channel(channel, tmp_path):
    return Study.open(shutil.copytree(channel.folder, tmp_path / "channel"))


@pytest.fixture(scope="session")
def samples(channel):
    return Samples.read(channel, channel.description.field("u"), channel.select("high", "train"))
