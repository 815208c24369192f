import os
import sys
import threading
import time
from concurrent.futures import CancelledError, ThreadPoolExecutor
from functools import partial
from pathlib import Path

import psutil
import pytest

from flamelens.errors import FlamelensError
from flamelens.jobs.background import BusyError, Job, Queue
from flamelens.jobs.memo import Memo
from flamelens.workflows.watched import solve_both


def script(text):
    """Work that another process can unpickle without this module. It evaluates `text` with `report`."""
    return Script(f"lambda report: {text}")


class Script(str):
    def __reduce__(self):
        return eval, (str(self), {})


def test_a_queue_keeps_order_says_places_and_refuses_past_its_bound():
    queue, gate, order = Queue(workers=1, most_waiting=2), threading.Event(), []
    jobs = [Job(lambda _, name=name: gate.wait() and order.append(name), queue) for name in "abc"]
    assert [job.place for job in jobs] == [0, 1, 2]
    with pytest.raises(BusyError, match="2 such jobs are already waiting"):
        Job(print, queue)
    jobs[1].cancel()
    last = Job(lambda _: order.append("d"), queue)
    assert (jobs[2].place, last.place) == (1, 2)
    gate.set()
    last.result()
    assert order == ["a", "c", "d"]


def test_a_job_that_nobody_wants_never_starts():
    started = []
    job = Job(started.append, Queue(workers=1, most_waiting=0), wanted=lambda: False)
    with pytest.raises(CancelledError):
        job.result()
    assert (started, job.cancelled, job.succeeded) == ([], True, False)


def test_work_apart_reports_from_one_process_of_low_priority():
    queue, kept = Queue(workers=1, most_waiting=1, apart=True), []
    work = script("(print('noise'), report(1), report(2), __import__('os').getpid())[-1]")
    first, second = Job(work, queue, then=kept.append), Job(work, queue)
    assert first.result() == second.result() == kept[0] != os.getpid()
    assert first.updates == [1, 2]
    if sys.platform != "win32":
        assert psutil.Process(kept[0]).nice() > psutil.Process().nice()


def test_work_apart_is_killed_even_if_it_never_reports_again():
    queue = Queue(workers=1, most_waiting=1, apart=True)
    steps = "report(__import__('os').getpid()), report(__import__('tempfile').mkdtemp())"
    job = Job(script(f"({steps}, __import__('time').sleep(1e6))"), queue)
    while len(job.updates) < 2:
        time.sleep(0.01)
    job.cancel()
    assert Job(script("7"), queue).result() == 7
    assert not psutil.pid_exists(job.updates[0])
    assert not Path(job.updates[1]).exists()


@pytest.mark.parametrize(
    ("work", "kind", "message"),
    [
        (script("__import__('os')._exit(1)"), FlamelensError, "ended early"),
        (script("1 / 0"), RuntimeError, "ZeroDivisionError"),
        (partial(solve_both, {"d_c": 1.0}), FlamelensError, "unphysical"),
    ],
)
def test_a_failure_apart_reaches_the_visitor_and_spares_the_next_job(work, kind, message):
    queue = Queue(workers=1, most_waiting=1, apart=True)
    with pytest.raises(kind, match=message):
        Job(work, queue).result()
    assert Job(script("7"), queue).result() == 7


def test_a_memo_computes_once_for_many_and_forgets_the_oldest():
    memo, calls = Memo(2), []

    def compute():
        calls.append(time.sleep(0.02))
        return len(calls)

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(lambda _: memo.get("a", compute), range(8))) == [1] * 8
    with pytest.raises(ZeroDivisionError):
        memo.get("b", lambda: 1 / 0)
    assert [memo.get(key, compute) for key in "bacab"] == [2, 1, 3, 1, 4]
