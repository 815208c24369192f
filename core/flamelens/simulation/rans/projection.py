"""The pressure correction that makes mass fluxes balance."""

import numpy as np
from scipy.linalg import cho_solve_banded, cholesky_banded

from flamelens.arrays import Floats
from flamelens.simulation.rans.mesh import Mesh, upper


class Projection:
    """The pressure-correction equation, factorised. `mobility` (2, n) is mass flux per unit pressure."""

    def __init__(self, mesh: Mesh, mobility: Floats) -> None:
        self._mesh, self._mobility = mesh, mobility
        self._cells = np.flatnonzero(mesh.cells.solved)
        rank = np.cumsum(mesh.cells.solved) - 1
        band = np.zeros((mesh.shape[1] - 1, len(self._cells)), order="F")
        for axis, stride in enumerate(mesh.strides):
            band[0] += mobility[axis, self._cells] + mobility[axis, self._cells - stride]
            linked = self._cells[mesh.cells.solved[self._cells + stride]]
            band[rank[linked + stride] - rank[linked], rank[linked]] = -mobility[axis, linked]
        self._factor = cholesky_banded(band, overwrite_ab=True, lower=True, check_finite=False)

    def balance(self, flux: Floats, surplus: Floats) -> Floats:
        """Corrects `flux` in place to carry off each cell's `surplus`. Returns the pressure that does so."""
        correction = np.zeros_like(surplus)
        correction[self._cells] = cho_solve_banded(
            (self._factor, True), surplus[self._cells], check_finite=False
        )
        for axis, stride in enumerate(self._mesh.strides):
            flux[axis] += self._mobility[axis] * (correction - upper(correction, stride))
        return correction
