import numpy as np
import pytest
import pyvista as pv

from flamelens.errors import FlamelensError
from flamelens.figures.maps import Colours
from flamelens.figures.scene.meshes import VALUES, build_scene, revolve
from flamelens.figures.scene.vtk_view import export_scene
from flamelens.workflows.models import open_model
from flamelens.workflows.volume import volume_vtu

DESIGN = {"OF": 2.8, "l_r": 5.0, "d_c": 8.0}


@pytest.fixture(scope="module")
def prediction(bundled):
    return open_model(bundled).predict(DESIGN)


def scene_of(study, prediction, *, scale="Viridis"):
    description, colours = study.description, Colours(scale, 0, 1)
    grid, fields = prediction.grid, prediction.fields
    return build_scene(
        description, DESIGN, grid, fields, field=description.field("Z"), colours=colours, station=-10
    )


def test_a_revolved_line_is_a_cylinder_with_its_gaps():
    line = np.array([[0, 2], [1, 2], [np.nan, np.nan], [3, 2], [5, 2]])
    assert revolve(line, np.zeros(5), np.linspace(0, 2 * np.pi, 200)).area == pytest.approx(
        12 * np.pi, rel=1e-3
    )


def test_the_surface_is_stoichiometric_and_the_cut_misses_the_post(bundled, prediction):
    section, surface = scene_of(bundled, prediction).coloured.values()
    assert np.median(surface[VALUES]) == pytest.approx(0.2, abs=1e-4)
    radii = np.hypot(*section.cell_centers().points[:, 1:].T)
    assert not np.any((radii > 2) & (radii < 2.48))


def test_the_download_has_the_volume_of_the_fluid(prediction, tmp_path):
    (tmp_path / "v.vtu").write_bytes(volume_vtu(prediction))
    volume = pv.read(tmp_path / "v.vtu")
    by_hand = np.pi * (15 * (2**2 + 3**2 - 2.5**2) + 5 * 3**2 + 96.67 * 8**2)
    assert volume.volume == pytest.approx(by_hand, rel=0.01)
    oxygen_inlet = volume.find_closest_cell((-15, 1, 0.1))
    assert volume["Y_O2"][oxygen_inlet] == pytest.approx(1, abs=1e-3)


def test_a_failed_export_says_why(bundled, prediction):
    with pytest.raises(FlamelensError, match="no-such-scale"):
        export_scene(scene_of(bundled, prediction, scale="no-such-scale"))


def test_a_slow_export_is_stopped(bundled, prediction):
    with pytest.raises(FlamelensError, match="did not finish"):
        export_scene(scene_of(bundled, prediction), timeout=0.01)
