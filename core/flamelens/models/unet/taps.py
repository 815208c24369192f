"""A layer that doubles the resolution, as one matrix product and one sparse sum.

Upsampling repeats each pixel four times, so convolving afterwards repeats each product four times. Here
every coarse pixel is multiplied by every kernel tap once, and each fine pixel adds up the products that
reach it. A transposed convolution differs only in which products those are.
"""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
import torch
from scipy import sparse
from torch import Tensor
from torch.nn import functional


@dataclass(frozen=True)
class _Sums:
    """A matrix of zeros and ones, by rows. `embedding_bag` applies it faster than a sparse tensor would."""

    columns: Tensor
    row_starts: Tensor

    @classmethod
    def of(cls, matrix: sparse.csr_array, device: torch.device) -> "_Sums":
        indices = (matrix.indices, matrix.indptr[:-1])
        return cls(*(torch.from_numpy(index.astype(np.int32)).to(device) for index in indices))

    def __matmul__(self, rows: Tensor) -> Tensor:
        return functional.embedding_bag(self.columns, rows.detach().contiguous(), self.row_starts, mode="sum")


class _SparseProduct(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, rows: Tensor, matrix: _Sums, transposed: _Sums) -> Tensor:
        context.transposed = transposed
        return matrix @ rows

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor, None, None]:
        return context.transposed @ gradients[0], None, None


def sum_taps(products: Tensor, *, transposed: bool) -> Tensor:
    """(batch, nx, ny, kernel, kernel, channels) to (batch * 2 nx * 2 ny, channels)."""
    batch, nx, ny, kernel, _, channels = products.shape
    matrices = _routing(batch, nx, ny, kernel, transposed, products.device)
    return _SparseProduct.apply(products.view(-1, channels), *matrices)


@lru_cache(maxsize=48)
def _routing(
    batch: int, nx: int, ny: int, kernel: int, transposed: bool, device: torch.device
) -> tuple[_Sums, _Sums]:
    (i, reaches_x), (j, reaches_y) = (_sources(count, kernel, transposed) for count in (nx, ny))
    fine_x, fine_y, tap_x, tap_y = np.nonzero(reaches_x[:, None, :, None] & reaches_y[None, :, None, :])
    columns = np.ravel_multi_index(
        (i[fine_x, tap_x], j[fine_y, tap_y], tap_x, tap_y), (nx, ny, kernel, kernel)
    )
    entries = (np.ones(len(columns), np.int8), (fine_x * 2 * ny + fine_y, columns))
    one_case = sparse.csr_array(entries, shape=(4 * nx * ny, nx * ny * kernel**2))
    matrix = sparse.block_diag([one_case] * batch, format="csr")
    return _Sums.of(matrix, device), _Sums.of(matrix.T.tocsr(), device)


def _sources(count: int, kernel: int, transposed: bool) -> tuple[np.ndarray, np.ndarray]:
    """Along one axis, (2 * count, kernel): the coarse pixel under each tap, and whether there is one."""
    fine, tap = np.ogrid[: 2 * count, :kernel]
    padding = (kernel - 1) // 2
    coarse, between = np.divmod(fine + padding - tap if transposed else fine - padding + tap, 2)
    inside = (coarse >= 0) & (coarse < count)
    return coarse, inside & (between == 0) if transposed else inside
