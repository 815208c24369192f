"""How the solver's inner loops are compiled."""

import numba

# Cached on disk (beside the package, or in the user's cache if that is read-only), and free of the
# GIL so that a dashboard stays alive beside a solve. NaN keeps its meaning: it reveals divergence.
kernel = numba.njit(cache=True, nogil=True, error_model="numpy", fastmath={"contract", "arcp", "nsz"})
