"""A geometry known only from its cases: their fluid on the raster, blended between designs."""

import zlib
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from flamelens.arrays import Floats, Mask
from flamelens.study.blending import blend
from flamelens.study.geometry import Axis, Design, Geometry
from flamelens.study.resampling import RASTER_SHAPE, interpolate, raster_faces
from flamelens.study.solution import Grid


@dataclass(frozen=True)
class Shape:
    design: dict[str, float]
    fluid: bytes

    @classmethod
    def of(cls, design: Design, fluid: Mask) -> "Shape":
        return cls(dict(design), zlib.compress(np.packbits(fluid).tobytes()))


@dataclass(frozen=True)
class SampledGeometry(Geometry):
    """With one shape, the geometry is the same for every design. Its axes have no edges."""

    x: Axis
    y: Axis
    shapes: tuple[Shape, ...]
    axisymmetric: bool

    def fluid_at(self, design: Design, x: Floats, y: Floats) -> Mask:
        """Blends the shapes' distances to their walls, so that walls move rather than fade."""
        rows, weights = blend(self._designs, np.array([design[name] for name in self.shapes[0].design]))
        depths = np.stack([_depth(self.shapes[row].fluid) for row in rows])
        depth = np.tensordot(weights.astype(np.float32), depths, 1)
        if depth.max() <= 0:  # far outside the designs
            depth = depths[0]
        return interpolate(depth, Grid(*raster_faces(self), np.ones(RASTER_SHAPE, bool)), x, y) > 0

    def wall_tolerance(self) -> Floats:
        return 1.5 * np.array([np.ptp(self.x.extent), np.ptp(self.y.extent)]) / RASTER_SHAPE

    @cached_property
    def _designs(self) -> Floats:
        names = self.shapes[0].design
        return np.array([[shape.design[name] for name in names] for shape in self.shapes])


@lru_cache(maxsize=256)
def _depth(packed: bytes) -> Floats:
    """The distance to the nearest wall, in raster cells: positive in the fluid."""
    from scipy.ndimage import distance_transform_edt  # deferred: the first page must not load SciPy

    bits = np.unpackbits(np.frombuffer(zlib.decompress(packed), np.uint8))
    fluid = np.pad(bits.reshape(RASTER_SHAPE).astype(bool), 1)
    depth = np.where(fluid, distance_transform_edt(fluid) - 0.5, 0.5 - distance_transform_edt(~fluid))
    return depth[1:-1, 1:-1].astype(np.float32)
