"""Results that many threads want, each computed once."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any, TypeVar

Result = TypeVar("Result")

_LOOK_SECONDS = 0.2


@dataclass
class _Entry:
    results: list[Any] = field(default_factory=list)
    computing: threading.Lock = field(default_factory=threading.Lock)


class Memo:
    """Keeps the `size` results that were asked for last. After a failure, the next to ask tries again."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._entries: OrderedDict[Hashable, _Entry] = OrderedDict()
        self._lock = threading.Lock()

    def __contains__(self, key: Hashable) -> bool:
        return bool(self._entry(key).results)

    def get(
        self, key: Hashable, compute: Callable[[], Result], waiting: Callable[[], None] = lambda: None
    ) -> Result:
        """While another thread computes it, `waiting` is called now and then, and may raise to give up."""
        entry = self._entry(key)
        while not entry.computing.acquire(timeout=_LOOK_SECONDS):
            waiting()
        try:
            if not entry.results:
                entry.results.append(compute())
        finally:
            entry.computing.release()
        return entry.results[0]

    def _entry(self, key: Hashable) -> _Entry:
        with self._lock:
            entry = self._entries.setdefault(key, _Entry())
            self._entries.move_to_end(key)
            if len(self._entries) > self._size:
                self._entries.popitem(last=False)
        return entry
