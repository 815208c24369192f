import csv
import json

import numpy as np
import pytest
import pyvista as pv
from hypothesis import given, settings
from hypothesis import strategies as st
from typer.testing import CliRunner

from flamelens.cli.main import app
from flamelens.errors import FlamelensError
from flamelens.study.resampling import raster
from flamelens.study.store import Study
from flamelens.trainers.kriging import levels
from flamelens.workflows.evaluate import evaluate
from flamelens.workflows.importing.options import ImportOptions
from flamelens.workflows.importing.study import import_study
from flamelens.workflows.importing.summary import summary_of
from flamelens.workflows.models import train
from flamelens.workflows.predict import OutsideFluidWarning, predict, predict_at
from tests.importing import flows


def run(*arguments):
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result


def trained(manifest, **options):
    study = import_study(manifest, manifest.parent / "study", ImportOptions(**options)).study
    train(study)
    return Study.open(study.folder)


def centres(grid):
    return np.stack(np.meshgrid(grid.x, grid.y, indexing="ij"), axis=-1)[grid.fluid]


@pytest.fixture(scope="module")
def cylinders(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cylinders")
    run(
        "import",
        flows.cylinders(folder),
        "-o",
        folder / "study",
        "--region",
        "Wake=1.2,2,0.3,0.7",
        "--unit",
        "x=m",
    )
    return Study.open(folder / "study")


def test_unlike_meshes_predict_the_flow_and_the_hole_at_a_new_design(cylinders):
    assert [field.name for field in cylinders.description.fields] == ["T", "U_x", "U_y"]
    assert "masked common grid" in summary_of(cylinders)[-1]
    predicted = predict(cylinders, {"speed": 2.2, "radius": 0.27})
    grid, points = predicted.grid, centres(predicted.grid)
    np.testing.assert_allclose(predicted.fields["T"][grid.fluid], flows.temperature(points, 2.2), rtol=0.04)
    solid = np.outer(np.diff(grid.x_faces), np.diff(grid.y_faces))[~grid.fluid].sum()
    assert solid == pytest.approx(np.pi * 0.27**2, rel=0.06)
    assert np.isnan(predicted.fields["T"][~grid.fluid]).all()


def test_without_test_cases_errors_are_cross_validated_and_say_so(cylinders):
    document = json.loads(run("evaluate", cylinders.folder, "--json").stdout)
    assert document["cross_validated"]
    assert "cross-validation" in document["method"]
    # The coarse runs are a tenth too slow, and so is their U_x.
    assert document["models"]["low-fidelity"]["U_x"]["error"] == pytest.approx(11, abs=1)
    assert 0.01 < document["models"]["kriging"]["U_x"]["error"] < 8
    assert list(document["models"]["kriging"]["T"]["regions"]) == ["Wake"]


def test_cross_validation_does_not_see_the_case_that_it_scores(tmp_path):
    manifest = flows.tables(tmp_path, (1, 2, 3, 4, 5))
    flows.save_table(tmp_path / "run3.csv", flows.channel().points, 6)
    errors = evaluate(trained(manifest)).by_case("T")["kriging"]
    # Its neighbours point to speed 3, which is 300 K lower on average; the mean temperature is 695 K.
    assert errors["run3.csv"] == pytest.approx(100 * 300 / 695, rel=0.03)


def test_a_constant_field_does_not_flatter_the_overall_error(tmp_path):
    manifest = flows.tables(tmp_path)
    for path in tmp_path.glob("run*"):
        path.write_text(path.read_text().replace("\n", ",0\n").replace("[K],0", "[K],soot"))
    evaluation = evaluate(trained(manifest))
    assert evaluation.overall().loc["kriging", "soot"] == 0
    assert evaluation.geometric_mean()["kriging"] == evaluation.overall().loc["kriging", "T"] > 0


def test_values_come_at_a_files_points_in_its_order_and_unit(cylinders, tmp_path):
    points = np.array([[1.9, 0.9], [1.0, 0.5], [0.1, 0.2], [3.0, 0.5]])
    flows.save_table(tmp_path / "probes.csv", points, 0, "x [mm],y [mm],old", scale=1000)
    at = ("--set", "speed=2", "--set", "radius=0.2", "--at", tmp_path / "probes.csv")
    assert "2 of 4 points" in run("predict", cylinders.folder, *at, "-o", tmp_path / "out.csv").stderr
    table = np.loadtxt(tmp_path / "out.csv", delimiter=",", skiprows=1)
    np.testing.assert_allclose(table[:, :2], 1000 * points)
    np.testing.assert_allclose(table[:, 2], flows.temperature(points, 2) * [1, np.nan, 1, np.nan], rtol=2e-3)


def test_a_moving_mesh_of_one_topology_is_predicted_cell_by_cell(tmp_path):
    designs = [(speed, height) for speed in (1, 2, 3) for height in (0.1, 0.3, 0.5)]
    for index, (speed, height) in enumerate(designs):
        flows.with_fields(flows.over_bump(height), speed).save(tmp_path / f"{index}.vts")
    rows = [(f"{index}.vts", *design) for index, design in enumerate(designs)]
    study = trained(flows.write_manifest(tmp_path, rows, "file,speed,height"))
    assert "shared topology" in summary_of(study)[-1]
    grid = predict(study, {"speed": 2.5, "height": 0.4}).grid
    assert np.outer(np.diff(grid.x_faces), np.diff(grid.y_faces))[grid.fluid].sum() == pytest.approx(
        1.6, rel=0.005
    )
    truth = flows.with_fields(flows.over_bump(0.4), 2.5)
    truth.save(tmp_path / "new.vts")
    at = ("--set", "speed=2.5", "--set", "height=0.4", "--at", tmp_path / "new.vts")
    run("predict", study.folder, *at, "-o", tmp_path / "out.vtu")
    written = pv.read(tmp_path / "out.vtu")
    np.testing.assert_allclose(written.points, truth.points)
    np.testing.assert_allclose(written.cell_data["T"], truth["T"], rtol=0.01)


def test_wedges_give_an_axisymmetric_study_that_turns_onto_any_point(tmp_path):
    for speed in (1, 2, 3):
        flows.with_fields(flows.wedge(20, 20), speed).save(tmp_path / f"{speed}.vts")
    study = trained(flows.write_manifest(tmp_path, [(f"{speed}.vts", "HF", speed) for speed in (1, 2, 3)]))
    (tmp_path / "at.csv").write_text("x,y,z\n1,0.3,0.4\n1,0,-0.5\n1,0.9,0.9\n")
    with pytest.warns(OutsideFluidWarning):
        values = predict_at(study, {"speed": 2}, tmp_path / "at.csv").fields["T"]
    np.testing.assert_allclose(values, [500 + 50 * np.sin(1)] * 2 + [np.nan], rtol=1e-3)


def test_a_table_of_cell_centres_reaches_its_axis(tmp_path):
    for speed in (1, 2):
        flows.save_table(tmp_path / f"{speed}.csv", flows.channel().cell_centers().points, speed, "x,r,T")
    study = trained(flows.write_manifest(tmp_path, [("1.csv", "HF", 1), ("2.csv", "HF", 2)]))
    (tmp_path / "at.csv").write_text("x,r\n1,0\n")
    assert predict_at(study, {"speed": 2}, tmp_path / "at.csv").fields["T"] == pytest.approx(500, rel=0.015)


def test_kept_planar_cases_cannot_be_called_axisymmetric(tmp_path):
    import_study(flows.tables(tmp_path, (1.0, 2.0)), tmp_path / "study")
    with pytest.raises(FlamelensError, match="imported as planar"):
        import_study(
            flows.tables(tmp_path, (3.0,)), tmp_path / "study", ImportOptions(geometry="axisymmetric")
        )


def test_a_field_cannot_take_a_coordinates_name(tmp_path):
    with pytest.raises(FlamelensError, match="two columns for x"):
        import_study(flows.tables(tmp_path), tmp_path / "study", ImportOptions(rename={"T": "x"}))


def test_a_users_injector_is_aligned_by_its_blocks(tmp_path):
    designs = [(2, 6), (4, 8), (6, 7), (2, 8), (6, 6)]
    for recess, radius in designs:
        x, r = np.meshgrid(np.arange(-10, 30.1, 0.5), np.arange(0.05, radius, 0.1))
        fluid = (x > 0) | (r < 1) | ((r < 3) & ((r > 2) | (x > -recess)))
        flows.save_table(
            tmp_path / f"{recess}{radius}.csv", np.c_[x[fluid], r[fluid]] / 1000, recess, "x [m],r [m],T"
        )
    manifest = flows.write_manifest(tmp_path, [(f"{a}{b}.csv", a, b) for a, b in designs], "file,depth,R")
    walls = {"recess": "depth", "chamber": "R", "post_inner": "1", "post_outer": "2"}
    with pytest.raises(FlamelensError, match="does not fit the injector's walls"):
        trained(manifest, geometry="injector", walls=walls | {"post_inner": "0.3"})
    predicted = predict(trained(manifest, geometry="injector", walls=walls), {"depth": 3.3, "R": 6.6})
    assert -3.3 in predicted.grid.x_faces
    assert predicted.grid.y_faces[-1] == 6.6
    expected = flows.temperature(centres(predicted.grid) / 1000, 3.3)
    np.testing.assert_allclose(predicted.fields["T"][predicted.grid.fluid], expected, atol=0.5)


def test_units_spellings_and_row_order_may_differ_between_files(tmp_path):
    manifest = flows.tables(tmp_path)
    clean = import_study(manifest, tmp_path / "clean").study
    points = np.random.default_rng(0).permutation(flows.channel().points)
    rows = np.c_[1000 * points[:, :2], flows.temperature(points, 3) - 273.15]
    np.savetxt(tmp_path / "run3.csv", rows, delimiter=";", header="X [MM];Y [MM];t [C]")
    mixed = import_study(manifest, tmp_path / "mixed").study
    assert mixed.description.fields == clean.description.fields
    assert len({case.mesh for case in mixed.cases}) == 1
    np.testing.assert_allclose(
        *(study.own_values(study.cases[2])["T"] for study in (mixed, clean)), rtol=1e-6
    )
    flows.save_table(tmp_path / "run3.csv", points, 3, "x,y,T", scale=1000)
    with pytest.raises(FlamelensError, match=r"run3.csv is 1e\+03 times the size"):
        import_study(manifest, tmp_path / "doubtful")


def test_a_later_case_joins_the_study_under_the_same_options(tmp_path):
    study = trained(flows.tables(tmp_path), rename={"T": "heat"})
    flows.save_table(tmp_path / "late.csv", flows.channel().points, 6)
    late = flows.write_manifest(
        tmp_path, [("late.csv", "high", 600)], "file,fidelity,Speed [cm/s]", "late_cases.csv"
    )
    grown = import_study(late, study.folder).study
    assert [case.design["speed"] for case in grown.cases] == [6, 1, 2, 3, 4]
    with pytest.raises(FlamelensError, match="out of date"):
        predict(grown, {})
    train(grown)
    assert np.nanmax(predict(grown, {"speed": 6}).fields["heat"]) == pytest.approx(1550, rel=0.01)
    afresh = import_study(flows.tables(tmp_path, (1, 2)), study.folder, replace_cases=True).study
    assert len(list((afresh.folder / "cases").iterdir())) == 2


def test_all_problems_are_listed_at_once_and_the_study_is_untouched(tmp_path):
    study = trained(flows.tables(tmp_path))
    before, clean = flows.contents(study.folder), (tmp_path / "run1.csv").read_text()
    (tmp_path / "nan.csv").write_text(clean + "5,5,nan\n")
    (tmp_path / "twice.csv").write_text(clean + "0,0,999\n")
    (tmp_path / "cut.vtu").write_text("<VTKFile")
    rows = [("gone.csv", "high", 5), ("nan.csv", "high", 6), ("twice.csv", "high", 7), ("cut.vtu", "high", 8)]
    rows += [("run1.csv", "high", 9), ("run2.csv", "high", 9), ("run3.csv", "medium", "fast")]
    with pytest.raises(FlamelensError) as raised:
        import_study(flows.write_manifest(tmp_path, rows), study.folder)
    lines = str(raised.value).replace(f"{tmp_path}/", "").splitlines()
    for start in (
        "line 2: gone.csv does not exist",
        "line 3: nan.csv, line 233: T [K] is 'nan'",
        "line 4: twice.csv, line 233: the same point as line 2",
        "line 5: cut.vtu is damaged",
        "line 7: the same design and fidelity as cases.csv, line 6",
        "line 8: fidelity is 'medium'",
        "line 8: speed [m/s] is 'fast'",
    ):
        assert any(line.startswith(f"- cases.csv, {start}") for line in lines), (start, lines)
    assert flows.contents(study.folder) == before
    assert not list(study.folder.glob(".*"))


def test_a_table_cut_between_rows_is_told_from_a_smaller_domain(tmp_path):
    manifest = flows.tables(tmp_path)
    lines = (tmp_path / "run1.csv").read_text().splitlines()
    (tmp_path / "run1.csv").write_text("\n".join(lines[: 1 + 21 * 7 + 5]))
    with pytest.raises(FlamelensError, match=r"run1.csv stops after 152 of the 231 points"):
        import_study(manifest, tmp_path / "study")
    (tmp_path / "run1.csv").write_text("\n".join(lines[: 1 + 21 * 7]))
    assert import_study(manifest, tmp_path / "study").study.cases[0].cells == 21 * 7


def test_too_few_cases_other_folders_and_newer_studies_are_refused(tmp_path):
    with pytest.raises(FlamelensError, match="too few cases"):
        import_study(flows.tables(tmp_path, (1,)), tmp_path / "deep/study")
    assert not (tmp_path / "deep").exists()
    with pytest.raises(FlamelensError, match="exists and is not a study"):
        import_study(flows.tables(tmp_path), tmp_path)
    folder = import_study(flows.tables(tmp_path), tmp_path / "study").study.folder
    (folder / "study.json").write_text('{"format": 99}')
    with pytest.raises(FlamelensError, match="format 99.*Upgrade"):  # noqa: RUF043
        import_study(flows.tables(tmp_path), folder, replace_cases=True)


def test_a_name_like_a_formula_stays_text_in_the_export(tmp_path):
    study = trained(flows.tables(tmp_path), rename={"T": '=SUM(1,2)/"a"'})
    run("predict", study.folder, "-o", tmp_path / "out.csv")
    with (tmp_path / "out.csv").open() as file:
        assert next(csv.reader(file)) == ["x", "y", '\'=SUM(1,2)/"a"', '\'=SUM(1,2)/"a"_std']
    run("predict", study.folder, "-o", tmp_path / "out.vtu")
    assert pv.read(tmp_path / "out.vtu").array_names[0] == '=SUM(1,2)/"a"'


def test_a_large_study_is_fitted_field_by_field_to_the_same_result(cylinders, tmp_path, monkeypatch):
    monkeypatch.setattr(levels, "_MOST_VALUES_AT_ONCE", 0)
    again = Study(tmp_path, cylinders.description, cylinders.cases, case_folder=cylinders.folder)
    train(again)
    whole, parts = (predict(study, {"speed": 2.2}).fields for study in (cylinders, again))
    for name in ("T", "U_x"):
        np.testing.assert_allclose(parts[name], whole[name], rtol=5e-3)


def test_the_unet_trains_and_predicts_on_an_imported_study(cylinders, tmp_path):
    folder = tmp_path / "study"
    run("import", cylinders.folder.parent / "cases.csv", "-o", folder, "--field", "T", "--no-train")
    run("train", folder, "--model", "unet", "--epochs", 1, "--tuning-epochs", 1)
    study, design = Study.open(folder), {"speed": 2, "radius": 0.2}
    predicted = predict(study, design, model="unet").fields["T"]
    assert (np.isfinite(predicted) == raster(study.description.geometry, design).fluid).all()
    assert np.isnan(predicted[128, 64])
    at_cells = predict_at(study, design, cylinders.folder.parent / "fine2.vtu", model="unet").fields["T"]
    assert at_cells.mean() == pytest.approx(np.nanmean(predicted), rel=0.01)


@settings(derandomize=True, deadline=None, max_examples=12, database=None)
@given(
    seed=st.integers(0, 10**6),
    parameters=st.integers(1, 10),
    name=st.text("aZ/\\<*.é名 ", min_size=2, max_size=8).map(lambda text: " ".join(f"f{text}".split())),
)
def test_a_stored_study_gives_back_what_was_imported(tmp_path_factory, seed, parameters, name):
    folder, rng = tmp_path_factory.mktemp("stored"), np.random.default_rng(seed)
    designs = rng.normal(size=(2, parameters)) * 10.0 ** rng.integers(-9, 9, parameters)
    cases = [np.c_[rng.random((30, 2)), rng.normal(size=30)] for _ in designs]
    for index, case in enumerate(cases):
        np.savetxt(folder / f"{index}.csv", case, delimiter=",", header=f"x,y,{name}", encoding="utf-8")
    rows = [(f"{index}.csv", *design) for index, design in enumerate(designs)]
    header = ",".join(["file", *(f"p{index}" for index in range(parameters))])
    imported = import_study(flows.write_manifest(folder, rows, header), folder / "study").study
    study = Study.open(folder / "study")
    assert (study, study.training_digest()) == (imported, imported.training_digest())
    for stored, design, case in zip(study.cases, designs, cases, strict=True):
        assert list(stored.design.values()) == design.tolist()
        np.testing.assert_allclose(
            np.c_[study.mesh(stored).points, study.own_values(stored)[name]], case, rtol=1e-6
        )
