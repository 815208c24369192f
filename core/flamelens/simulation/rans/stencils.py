"""Moving values between cells, faces and corners."""

import numpy as np

from flamelens.arrays import Floats
from flamelens.simulation.rans.mesh import AXIAL, RADIAL, Lattice, Mesh, lower, upper


def at_faces(mesh: Mesh, values: Floats) -> Floats:
    """(2, n): cell values interpolated linearly to the upper faces."""
    result = np.empty_like(mesh.upper_weight)
    for axis, stride in enumerate(mesh.strides):
        result[axis] = values + mesh.upper_weight[axis] * (upper(values, stride) - values)
    return result


def at_corners(mesh: Mesh, values: Floats) -> Floats:
    """The sum over the four cells around each corner."""
    pairs = values + upper(values, mesh.strides[AXIAL])
    return pairs + upper(pairs, mesh.strides[RADIAL])


def at_centres(mesh: Mesh, values: Floats, axis: int) -> Floats:
    """The mean over each cell's two faces along `axis`."""
    return 0.5 * (values + lower(values, mesh.strides[axis]))


def staggered(values: Floats, stride: int) -> Floats:
    """The mean of each node and its upper neighbour: what a staggered control volume holds of both."""
    return 0.5 * (values + upper(values, stride))


def net_inflow(mesh: Mesh, flux: Floats) -> Floats:
    """What each fluid cell gains from `flux` (2, n) through its faces."""
    axial, radial = (lower(flux[axis], stride) - flux[axis] for axis, stride in enumerate(mesh.strides))
    return (axial + radial) * mesh.cells.solved


def gradient(lattice: Lattice, values: Floats, axis: int) -> Floats:
    """The derivative along `axis` at each node's upper face; zero at a wall."""
    return (upper(values, lattice.strides[axis]) - values) * lattice.inverse_spacing[axis]
