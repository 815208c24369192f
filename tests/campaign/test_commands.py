"""`solve`, `campaign` and `validate`, as typed."""

import json

import numpy as np
import pandas as pd
import pytest
import pyvista as pv

from flamelens.simulation.injector import ORIGIN
from flamelens.simulation.sampling import SHOWCASE
from flamelens.simulation.validation.pipes import pipe_friction
from flamelens.workflows.campaign import read_designs
from flamelens.workflows.validation import load_validation


def test_csv_and_vtu_hold_the_same_fluid_cells(flamelens, tmp_path):
    for name in ("a.csv", "a.vtu"):
        code, _ = flamelens(
            "solve", "--set", "l_r=5", "--set", "d_c=8", "--fidelity", "low", "-o", tmp_path / name
        )
        assert code == 0
    table, mesh = np.genfromtxt(tmp_path / "a.csv", delimiter=",", names=True), pv.read(tmp_path / "a.vtu")
    assert table.dtype.names[:7] == ("x", "r", "T", "Y_O2", "Z", "u", "u_RMS")
    np.testing.assert_allclose(mesh.cell_centers().points[:, 0], table["x"], atol=1e-4)
    np.testing.assert_allclose(mesh["T"], table["T"], rtol=1e-6)
    assert mesh.area == pytest.approx(15 * 2.5 + 5 * 3 + 96.67 * 8)


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ("solve -o a.txt", ".csv or .vtu"),
        ("solve -o a.csv --set d_c=1", "d_c = 1 is unphysical"),
        ("solve -o a.csv --set OF=-2", "OF = -2 is unphysical"),
        ("solve -o a.csv --fidelity low --set d_c=1e300", "did not converge"),
        ("campaign -o s --low 0 --high 0 --test 0", "no designs"),
        ("campaign -o s --set OF=3", "no study to add to"),
        ("campaign -o s --set OF=3 --low 4", "no counts"),
        ("campaign -o s --workers 1 --scheduler tcp://127.0.0.1:8786", "not both"),
        ("validate nowhere -o v.json", "Dfav.dat is missing"),
    ],
)
def test_bad_input_gives_one_message_and_writes_nothing(
    flamelens, tmp_path, monkeypatch, arguments, complaint
):
    monkeypatch.chdir(tmp_path)
    code, printed = flamelens(*arguments.split())
    assert code == 1
    assert complaint in printed.err
    assert printed.err.count("Error") == 1
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("", "header"),
        ("OF,l_r\n3,1\n", "header"),
        ("OF,l_r,d_c\n3,x,7\n", "line 2: l_r is 'x'"),
        ("OF,l_r,d_c\n3,1,7\n3,1,2\n", "line 3: d_c = 2"),
        ("OF,l_r,d_c,p\n3,1,7,20\n", "p is no design parameter"),
        ("OF,l_r,d_c,of\n3,1,7,2\n", "two columns for OF"),
        ("OF,l_r [K],d_c\n3,1,7\n", "l_r [K]: K cannot be converted to mm"),
    ],
)
def test_a_bad_table_of_designs_is_refused_by_row(flamelens, tmp_path, text, complaint):
    (tmp_path / "designs.csv").write_text(text)
    code, printed = flamelens("campaign", "-o", tmp_path / "s", "--add", tmp_path / "designs.csv")
    assert code == 1
    assert complaint in printed.err


@pytest.mark.parametrize(
    "text",
    [
        "OF,l_r,d_c\n2.3000000000000003,7.2,9\n",
        '\ufeffd_c [mm], OF ,l_r\r\n\r\n"9", 2.3000000000000003,72e-1\r\n',
        "Next runs\n\nof;L_R;D_C;why\n2,3000000000000003;7,2;9;a gap\n;;;\n",
        ",OF,l_r (m),d_c\n,-,m,cm\n0,2.3000000000000003,0.0072,0.9\n",
    ],
)
def test_designs_read_the_same_to_the_last_digit_however_they_were_saved(tmp_path, text):
    (tmp_path / "designs.csv").write_bytes(text.encode())
    assert read_designs(tmp_path / "designs.csv") == [{"OF": 2.3000000000000003, "l_r": 7.2, "d_c": 9}]


def test_an_output_that_cannot_be_written_is_refused_before_the_work(flamelens, tmp_path):
    (tmp_path / "file").touch()
    code, printed = flamelens("validate", "nowhere", "-o", tmp_path / "file" / "v.json")
    assert code == 1
    assert "Cannot write in" in printed.err


def test_designs_may_come_in_a_workbook(tmp_path):
    pd.DataFrame([SHOWCASE]).to_excel(tmp_path / "designs.xlsx")
    assert read_designs(tmp_path / "designs.xlsx") == [SHOWCASE]


def test_the_bundled_validation_is_this_solvers(flamelens):
    code, printed = flamelens("validate", "--json")
    assert code == 0
    assert json.loads(printed.out)["origin"] == ORIGIN
    friction = load_validation().pipe_friction
    assert pipe_friction(friction.reynolds[-1]) == pytest.approx(friction.computed[-1], rel=1e-3)
