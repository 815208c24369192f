"""A scene for the VTK.js viewer, exported by a child process.

The export starts a trame server and opens a render window. Either can hang or crash, and in a child
that costs one picture rather than the dashboard. The child is a plain command, so it does not depend on
how `multiprocessing` starts processes.
"""

import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import pyvista as pv
from plotly.colors import sample_colorscale

from flamelens.errors import FlamelensError
from flamelens.figures.scene.meshes import VALUES, Scene
from flamelens.figures.scene.plotly_view import METAL


def export_scene(scene: Scene, *, timeout: float = 60) -> str:
    """The scene and its viewer, as one HTML page that needs no network."""
    with TemporaryDirectory() as name:
        folder = Path(name)
        scene.hardware.save(folder / "hardware.vtp")
        for index, mesh in enumerate(scene.coloured.values()):
            mesh.save(folder / f"coloured-{index}.vtp")
        (folder / "empty").mkdir()
        # Without this folder, trame downloads a WebAssembly viewer that we do not use.
        environment = {**os.environ, "VTK_WASM_DIR_OVERRIDE": str(folder / "empty")}
        colours = scene.colours
        command = [sys.executable, "-m", __name__, name, colours.scale, str(colours.low), str(colours.high)]
        try:
            child = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=timeout)
        except subprocess.TimeoutExpired:
            raise FlamelensError(f"VTK did not finish the scene within {timeout:g} s.") from None
        if child.returncode:
            reason = child.stderr.strip().rpartition("\n")[2]
            raise FlamelensError(f"VTK could not export the scene (exit status {child.returncode}). {reason}")
        return (folder / "scene.html").read_text(encoding="utf-8")


def _render(folder: Path, scale: str, low: float, high: float) -> None:
    if not os.access(Path.home(), os.W_OK):
        os.environ["HOME"] = str(folder)  # in a read-only install, trame must make a folder there
    palette = [pv.Color(rgb).hex_rgb for rgb in sample_colorscale(scale, 64, colortype="tuple")]
    plotter = pv.Plotter(off_screen=True)
    plotter.add_mesh(pv.read(folder / "hardware.vtp"), color=METAL, ambient=0.25)
    for path in folder.glob("coloured-*.vtp"):
        plotter.add_mesh(
            pv.read(path),
            scalars=VALUES,
            cmap=palette,
            clim=(low, high),
            ambient=0.7,
            diffuse=0.4,
            show_scalar_bar=False,
        )
    plotter.set_background("#30343b")
    plotter.view_vector((0.4, -1, 0.7), viewup=(0, 0, 1))
    plotter.camera.Dolly(2.2)  # the viewer keeps a position, but not a zoom
    plotter.reset_camera_clipping_range()
    plotter.trame.export_html(folder / "scene.html")
    plotter.close()


if __name__ == "__main__":
    _render(Path(sys.argv[1]), sys.argv[2], float(sys.argv[3]), float(sys.argv[4]))
