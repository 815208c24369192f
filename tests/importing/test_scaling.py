"""Unlike meshes whose domain changes in size with the design."""

from pathlib import Path

import numpy as np
import pytest

from flamelens.errors import FlamelensError
from flamelens.models.alignment import MaskedAlignment, stored_form
from flamelens.study.store import Study
from flamelens.trainers.kriging.levels import scaled_axes
from flamelens.workflows.importing.study import import_study
from flamelens.workflows.importing.summary import summary_of
from flamelens.workflows.models import open_model, train
from tests.importing import flows

DESIGNS = [(1, 1), (3, 1.4), (2, 1.8), (1, 2.2), (3, 2.6), (2, 3)]
NEW = {"speed": 2.2, "length": 2.4}
RELEASED = Path(__file__).with_name("released_study")


def imported(manifest):
    return import_study(manifest, manifest.parent / "study").study


def stays_put(points, speed, length):
    return flows.plume(points, speed)


def cells_and_values(prediction):
    grid = prediction.grid
    points = np.stack(np.meshgrid(grid.x, grid.y, indexing="ij"), axis=-1)
    return points[grid.fluid], prediction.fields["T"][grid.fluid]


def test_a_flow_that_stretches_with_its_domain_is_predicted_on_a_scaled_grid(tmp_path):
    study = imported(flows.ducts(tmp_path, flows.plume, DESIGNS))
    assert summary_of(study)[-1].endswith("scaled to each design in x.")
    train(study)
    model = open_model(study)
    predicted = model.predict(NEW)
    assert predicted.grid.fluid.all()
    assert predicted.grid.x_faces[[0, -1]] == pytest.approx([0, 2.4])
    points, values = cells_and_values(predicted)
    np.testing.assert_allclose(values, flows.plume(points, **NEW), rtol=0.015)
    probes = np.array([[1.2, 0.5], [0.9, 0.2], [2.3, 0.9]])
    np.testing.assert_allclose(model.predict_at(NEW, probes)[0]["T"], flows.plume(probes, **NEW), rtol=0.015)
    assert (np.diff(model.predict({"speed": 2, "length": -5}).grid.x_faces) > 0).all()


def test_two_fidelities_are_fused_around_a_hole_in_a_box_that_grows_both_ways(tmp_path):
    rows = []
    for index, (speed, size) in enumerate(DESIGNS):
        for fidelity, cells, bias in (("low", 12, 0.9), ("high", 20, 1.0))[: 1 + (index != 3)]:
            mesh = flows.around_cylinder(0.25, 2 * cells + 2 * index, cells)
            mesh.cell_data.clear()
            mesh["T"] = flows.plume(mesh.cell_centers().points, bias * speed, 2)
            mesh.scale(size).save(tmp_path / f"{fidelity}{index}.vtu")
            rows.append((f"{fidelity}{index}.vtu", fidelity, speed, size))
    study = imported(flows.write_manifest(tmp_path, rows, "file,fidelity,speed,size"))
    assert scaled_axes(study) == (True, True)
    train(study)
    predicted = open_model(study).predict({"speed": 2.2, "size": 2.4})
    grid, (points, values) = predicted.grid, cells_and_values(predicted)
    assert np.abs(values / flows.plume(points / 2.4, 2.2, 2) - 1).mean() < 0.005
    solid = np.outer(np.diff(grid.x_faces), np.diff(grid.y_faces))[~grid.fluid].sum()
    assert solid == pytest.approx(np.pi * (0.25 * 2.4) ** 2, rel=0.06)


def test_a_longer_pipe_keeps_the_fixed_grid_whatever_its_test_cases_show(tmp_path):
    def flow(points, speed, length):
        return flows.plume(points, speed, 1 if (speed, length) in DESIGNS else length)

    tests = [(1.5 + index / 10, 1.1 + index / 5) for index in range(9)]
    study = imported(flows.ducts(tmp_path, flow, DESIGNS, tests=tests))
    assert "masked common grid" in summary_of(study)[-1]
    train(study)
    points, values = cells_and_values(open_model(study).predict(NEW))
    np.testing.assert_allclose(values, stays_put(points, **NEW), rtol=0.03)


def test_scattered_points_whose_bounds_only_jitter_keep_the_fixed_grid(tmp_path):
    for speed in (1, 2, 3):
        points = np.random.default_rng(speed).random((200, 2))
        # Even values that follow the jitter, and would win a trial, do not count.
        values = flows.plume((points - points.min(axis=0)) / np.ptp(points, axis=0), 1)
        np.savetxt(tmp_path / f"{speed}.csv", np.c_[points, values], delimiter=",", header="x,y,T")
    manifest = flows.write_manifest(tmp_path, [(f"{speed}.csv", "high", speed) for speed in (1, 2, 3)])
    assert scaled_axes(imported(manifest)) == (False, False)


def test_a_released_model_on_a_fixed_grid_predicts_what_it_did():
    """Commit 9e8e8b7 trained it on three stretching ducts, and wrote its own prediction beside it."""
    model = open_model(Study.open(RELEASED))
    assert type(model.level.alignment) is MaskedAlignment
    predicted, before = model.predict(NEW), np.load(RELEASED / "predicted.npz")
    np.testing.assert_array_equal(predicted.grid.x_faces, before["x_faces"])
    np.testing.assert_allclose(predicted.fields["T"], before["T"], rtol=1e-5)
    np.testing.assert_allclose(predicted.std["T"], before["T_std"], rtol=1e-5)


def test_an_unknown_alignment_asks_for_an_upgrade():
    with pytest.raises(FlamelensError, match="Upgrade"):
        stored_form(["warp"])
