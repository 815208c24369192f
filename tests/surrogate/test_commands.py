import json
import subprocess
import sys

import pandas as pd
import pytest
import pyvista as pv


def flamelens(*arguments):
    command = [sys.executable, "-c", "from flamelens.cli.main import main; main()", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True)


def test_predict_writes_each_fluid_point_with_its_spread(tmp_path):
    result = flamelens("predict", "--set", "d_c=9", "--set", "l_r=0", "-o", tmp_path / "p.csv")
    table = pd.read_csv(tmp_path / "p.csv")
    assert "xtrapolation" not in result.stderr
    fields = ["T", "Y_O2", "Z", "u", "u_RMS"]
    assert list(table) == ["x", "r", *fields, *(f"{name}_std" for name in fields)]
    assert table.notna().all(axis=None)
    assert 8.8 < table["r"].max() < 9
    assert table.query("x < 0 and 2 < r < 2.5").empty
    assert table.query("x < -10 and r < 2")["T"].mean() == pytest.approx(278, abs=1)


def test_predict_flags_extrapolation(tmp_path):
    result = flamelens("predict", "--set", "OF=3.6", "-o", tmp_path / "p.vtu")
    assert "Extrapolation: OF = 3.6" in result.stderr
    assert pv.read(tmp_path / "p.vtu")["T"].max() > 2000


@pytest.mark.parametrize(
    ("setting", "named"),
    [
        ("of=3", "'of'"),
        ("OF=2,8", "decimal point"),
        ("OF=nan", "finite"),
        ("l_r=-1", "l_r = -1"),
        ("d_c=2", "d_c = 2"),
    ],
)
def test_predict_refuses_a_bad_design(tmp_path, setting, named):
    result = flamelens("predict", "--set", setting, "-o", tmp_path / "p.csv")
    assert result.returncode == 1
    assert named in result.stderr
    assert len(result.stderr.splitlines()) == 1
    assert list(tmp_path.iterdir()) == []


def test_train_then_evaluate(step_study):
    folder = step_study(low=15, high=8, test=3).folder
    assert "flamelens train" in flamelens("evaluate", folder).stderr
    assert flamelens("train", folder).returncode == 0
    models = json.loads(flamelens("evaluate", folder, "--json").stdout)["models"]
    wave = models["kriging"]["wave"]
    assert set(wave["regions"]) == {"Inlet", "Gap", "Wake"}
    assert wave["error"] == pytest.approx(sum(wave["cases"].values()) / 3)
    # The cheap cases are 0.5 too high, on a field of about 3.5.
    assert wave["error"] < 2 < 10 < models["kriging-low"]["wave"]["error"] < 18


def test_help_and_the_first_page_import_nothing_heavy():
    code = (
        "import sys, flamelens.cli.main, flamelens.figures.comparison, flamelens.models.kriging;"
        "print(*{'torch', 'numba', 'cantera', 'vtkmodules', 'scipy', 'pandas'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == ""
