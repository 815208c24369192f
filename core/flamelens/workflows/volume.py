"""A prediction as a three-dimensional file."""

from pathlib import Path
from tempfile import TemporaryDirectory

from flamelens.figures.scene.meshes import revolved_volume
from flamelens.models.protocol import Prediction


def volume_vtu(prediction: Prediction) -> bytes:
    """The revolved fluid with every field, as the content of a `.vtu` file."""
    with TemporaryDirectory() as folder:
        path = Path(folder) / "volume.vtu"
        revolved_volume(prediction.grid, prediction.fields).save(path)
        return path.read_bytes()
