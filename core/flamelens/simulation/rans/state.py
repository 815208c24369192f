"""The solver's unknowns, and the guess it starts from."""

from dataclasses import dataclass

import numpy as np

from flamelens.arrays import Floats
from flamelens.simulation.chemistry.table import Gas
from flamelens.simulation.rans.mesh import AXIAL, Mesh
from flamelens.simulation.rans.problem import Problem

C_MU = 0.09


@dataclass
class State:
    """Flat arrays on the mesh, changed as the solver iterates. `velocity` and `flux` are (2, n).

    `pressure` is that above the outlet's, and `deficit` the enthalpy lost since adiabatic mixing.
    """

    velocity: Floats
    flux: Floats
    pressure: Floats
    k: Floats
    epsilon: Floats
    mixture_fraction: Floats
    variance: Floats
    deficit: Floats
    density: Floats
    eddy_viscosity: Floats
    gas: Gas


def first_guess(problem: Problem, mesh: Mesh) -> State:
    """Jets that run straight from the inlets to the outlet, through their own mixture at rest."""
    columns, rows = mesh.shape
    ring_area = mesh.unflatten(mesh.section[AXIAL])[0]
    mass_flux, z, intensity, length = np.zeros((4, rows))
    for inlet in problem.inlets:
        fed = np.pad(problem.rows_of(inlet), 1)
        mass_flux[fed] = inlet.mass_flow / ring_area[fed].sum()
        z[fed], intensity[fed] = inlet.mixture_fraction, inlet.intensity
        length[fed] = inlet.length_scale or 0.07 * 2 * (inlet.outer_radius - inlet.inner_radius)
    ring_flow, still = mass_flux * ring_area, mass_flux == 0
    speed = mass_flux * problem.table.look_up(z, np.zeros(rows), np.zeros(rows)).specific_volume
    k = 1.5 * (intensity * speed) ** 2
    for values in (z, k, length):
        values[still] = np.average(values, weights=ring_flow)

    z, k, length = (np.tile(values, columns) for values in (z, k, length))
    epsilon = C_MU**0.75 * k**1.5 / length
    pressure, variance, deficit = np.zeros((3, len(z)))
    gas = problem.table.look_up(z, variance, deficit)
    density = 1 / gas.specific_volume
    flux, velocity = np.zeros((2, 2, len(z)))
    flux[AXIAL] = np.tile(ring_flow, columns) * (mesh.cells.area[AXIAL] > 0)
    eddy_viscosity = C_MU * density * k**2 / epsilon
    return State(velocity, flux, pressure, k, epsilon, z, variance, deficit, density, eddy_viscosity, gas)
