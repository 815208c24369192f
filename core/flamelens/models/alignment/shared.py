"""For meshes of one topology: cell i is the same cell in every case, wherever it has moved."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np

from flamelens.arrays import Floats
from flamelens.models.alignment.protocol import Sampler
from flamelens.study.blending import blend
from flamelens.study.cases import Case
from flamelens.study.geometry import Design
from flamelens.study.lattice import cached_lattice
from flamelens.study.mesh import Mesh
from flamelens.study.solution import Grid
from flamelens.study.store import Study

_MOST_SHAPES = 64
_LEAST_MOTION = 1e-7  # of the extent
_SAME_CELL = 0.02  # of the extent


@dataclass(frozen=True)
class SharedAlignment:
    """At `designs[i]`, by `parameters`, the nodes lie at `mesh.nodes + amplitudes[i] @ motions`."""

    METHOD: ClassVar[str] = "by shared topology"

    mesh: Mesh
    parameters: tuple[str, ...]
    designs: Floats
    amplitudes: Floats
    motions: Floats

    @classmethod
    def of(cls, study: Study, cases: Sequence[Case]) -> "SharedAlignment":
        """A mesh is an input and no result, so every case of this topology tells how it moves."""
        names = tuple(parameter.name for parameter in study.description.parameters)
        related = [case for case in study.cases if case.topology == cases[0].topology]
        by_design = {tuple(case.design[name] for name in names): case for case in related}
        moves = len({case.mesh for case in related}) > 1
        designs = sorted(by_design)[:: -(-len(by_design) // _MOST_SHAPES)] if moves else list(by_design)[:1]
        mesh = study.mesh(cases[0])
        shifts = np.array([(study.mesh(by_design[design]).nodes - mesh.nodes).ravel() for design in designs])
        vectors = np.linalg.eigh(shifts @ shifts.T)[1]
        motions = vectors.T @ shifts
        kept = (
            motions.std(axis=1) + np.abs(motions.mean(axis=1))
            > _LEAST_MOTION * np.ptp(mesh.nodes, axis=0).min()
        )
        return cls(mesh, names, np.array(designs), vectors[:, kept], motions[kept])

    def read(self, study: Study, case: Case) -> Floats:
        return np.stack(list(study.own_values(case).values()))

    def scatter(self, design: Design, values: Floats) -> tuple[Grid, Floats]:
        lattice = cached_lattice(self._mesh_at(design))
        return lattice.grid, lattice.values(self.mesh.on_nodes(values))

    def areas(self, design: Design) -> Floats:
        return self._areas

    def points(self, design: Design) -> Floats:
        return self._mesh_at(design).points

    def sampler(self, design: Design, points: Floats) -> Sampler:
        mesh = self._mesh_at(design)
        # The user's mesh for a new design knows better than our blend where its thin wall cells lie.
        comparable = len(self.motions) and points.shape == mesh.points.shape
        if comparable and (np.abs(points - mesh.points) < _SAME_CELL * np.ptp(mesh.nodes, axis=0)).all():
            return lambda values: values
        stencil = mesh.stencil_at(points)
        return lambda values: stencil(self.mesh.on_nodes(values))

    def _mesh_at(self, design: Design) -> Mesh:
        if not len(self.motions):
            return self.mesh
        rows, weights = blend(self.designs, np.array([design[name] for name in self.parameters]))
        return self.mesh.moved(
            self.mesh.nodes + (weights @ self.amplitudes[rows] @ self.motions).reshape(-1, 2)
        )

    @cached_property
    def _areas(self) -> Floats:
        areas = self.mesh.sample_areas()
        return areas / areas.sum()
