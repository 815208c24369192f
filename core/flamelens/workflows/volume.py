"""A prediction as a three-dimensional file."""

from pathlib import Path
from tempfile import TemporaryDirectory

from flamelens.figures.mesh import planar_mesh, save_vtu
from flamelens.figures.scene.meshes import revolved_volume
from flamelens.models.protocol import Prediction
from flamelens.study.solution import Solution


def volume_vtu(prediction: Prediction, *, axisymmetric: bool = True) -> bytes:
    """The fluid with every field, revolved if it has an axis, as the content of a `.vtu` file."""
    with TemporaryDirectory() as folder:
        path = Path(folder) / "volume.vtu"
        grid, fields = prediction.grid, prediction.fields
        save_vtu(revolved_volume(grid, fields) if axisymmetric else planar_mesh(Solution(grid, fields)), path)
        return path.read_bytes()
