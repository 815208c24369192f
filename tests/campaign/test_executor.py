"""The executor when tasks or workers fail."""

import math
import os

import pytest

from flamelens.errors import FlamelensError
from flamelens.jobs.executor import Failure, open_executor, run_tasks


def test_a_task_that_raises_gives_its_reason():
    with open_executor(workers=1) as executor:
        outcomes = dict(run_tasks(executor, math.sqrt, [4.0, -1.0, 9.0]))
    assert (outcomes[4.0], outcomes[9.0]) == (2.0, 3.0)
    assert isinstance(outcomes[-1.0], Failure)
    assert outcomes[-1.0].reason.startswith("ValueError")


def test_a_dead_worker_is_reported():
    with pytest.raises(FlamelensError, match="worker was killed"), open_executor(workers=1) as executor:
        list(run_tasks(executor, os._exit, [1]))
