"""A process of low priority that runs one job at a time.

A thread would not do: it holds the interpreter's lock against the pages, the more so at low priority, and
it cannot be stopped from outside. Nor would `multiprocessing`, which runs the dashboard's script again.
"""

import os
import pickle
import signal
import subprocess
import sys
import threading
import time
import traceback
from collections.abc import Callable
from tempfile import TemporaryDirectory
from typing import Any, TypeVar

from flamelens.errors import FlamelensError

Result = TypeVar("Result")
Report = Callable[[Any], None]

_NICENESS = 15
_PULSE_SECONDS = 0.25


class Worker:
    """Starts with its first job and stays for the next, so that libraries are imported once."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._scratch: TemporaryDirectory[str] | None = None

    def run(self, work: Callable[[Report], Result], report: Report, check: Callable[[], None]) -> Result:
        """`work`, its updates and its result must pickle. It is killed if `check` or `report` raises."""
        try:
            kind, content = self._converse(pickle.dumps(work), report, check)
        except (EOFError, BrokenPipeError, pickle.UnpicklingError) as error:
            self._kill()
            raise FlamelensError("The job's process ended early, perhaps for want of memory.") from error
        except BaseException:
            self._kill()
            raise
        if kind == "error":
            raise content
        return content

    def _converse(self, job: bytes, report: Report, check: Callable[[], None]) -> tuple[str, Any]:
        if self._process is None or self._process.poll() is not None:
            # Killed work cannot clear its temporary files away, so they go where this process can.
            self._scratch = TemporaryDirectory(prefix="flamelens-job-", ignore_cleanup_errors=True)
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", __name__],
                env=os.environ | {"TMPDIR": self._scratch.name},
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                creationflags=getattr(subprocess, "BELOW_NORMAL_PRIORITY_CLASS", 0),  # on Windows
            )
        assert self._process.stdin
        assert self._process.stdout
        self._process.stdin.write(job)
        self._process.stdin.flush()
        while (message := pickle.load(self._process.stdout))[0] in ("update", "pulse"):
            check()
            if message[0] == "update":
                report(message[1])
        return message

    def _kill(self) -> None:
        if self._process is not None:
            self._process.kill()
            self._process.communicate()
            self._process = None
        if self._scratch is not None:
            self._scratch.cleanup()


def _serve() -> None:
    """Ends when the pipes close, so that even a killed server leaves no orphan."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the server's to handle
    if sys.platform != "win32":
        os.nice(_NICENESS)
    answers, sending, working = os.fdopen(os.dup(1), "wb"), threading.Lock(), threading.Event()
    os.dup2(2, 1)  # what a library prints must not land among the answers

    def send(kind: str, content: object = None) -> None:
        message = pickle.dumps((kind, content))
        try:
            with sending:
                answers.write(message)
                answers.flush()
        except OSError:
            os._exit(0)

    def pulse() -> None:
        while working.wait():
            send("pulse")
            time.sleep(_PULSE_SECONDS)

    threading.Thread(target=pulse, daemon=True).start()
    jobs = os.fdopen(0, "rb")
    while jobs.peek(1):
        working.set()
        work = pickle.load(jobs)
        try:
            send("result", work(lambda update: send("update", update)))
        except FlamelensError as error:
            send("error", FlamelensError(str(error)))
        except Exception:
            send("error", RuntimeError(traceback.format_exc()))
        working.clear()


if __name__ == "__main__":
    _serve()
