"""How inner loops are compiled."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numba

_compile = partial(numba.njit, nogil=True, error_model="numpy", fastmath={"contract", "arcp", "nsz"})


def kernel(function: Callable[..., Any]) -> Any:
    """Free of the GIL, so that a dashboard stays alive beside a solve. NaN is kept: it reveals divergence."""
    try:
        return _compile(function, cache=True)  # beside the package, or else in the user's cache
    except RuntimeError:  # both are read-only, which only costs time
        return _compile(function)
