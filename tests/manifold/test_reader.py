"""Flame files as people save them."""

import cantera as ct
import numpy as np
import pytest

from flamelens.errors import FlamelensError
from flamelens.readers.flames import read_flame, read_flames

CLEAN = "grid,velocity,T,D,Y_O2,Y_CH2(S)\n0.0,0.4,300.5,1.1,0.25,0.0\n0.002,2.5,1800.0,0.2,0.05,1.5e-06\n"
SAME = {
    "old header": CLEAN.replace("grid,velocity,T,D", "z (m),u (m/s),T (K),rho (kg/m3)").replace("Y_", ""),
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "tabs": CLEAN.replace(",", "\t"),
    "spaces": CLEAN.replace(",", "   "),
    "byte-order mark and CRLF": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "padded upper case": CLEAN.upper().replace(",", " , "),
    "title and empty rows": "Flame at T, 300 K\n\n" + CLEAN.replace("\n", "\n,,,,,\n"),
    "Fortran exponents": CLEAN.replace("1.5e-06", "1.5D-06"),
    "other units": "x(mm),T [C],Y(O2),Y(CH2(S)) [ppm]\n0,27.35,0.25,0\n2,1526.85,0.05,1.5\n",
    "remarks": "x,T,O2,CH2(S),Note\n0,300.5,0.25,0,inlet\n0.002,1800,0.05,1.5e-6,\n",
}
REFUSED = {
    "line 3: T is 'nan'": CLEAN.replace("1800.0", "nan"),
    "line 3: Y_O2 is empty": CLEAN.replace("0.05", ""),
    "line 3: grid is '#DIV/0!'": CLEAN.replace("0.002", "#DIV/0!"),
    "line 3: Y_O2 is empty. Write": CLEAN[:-14],
    "line 2: T is '27'. Give temperatures in kelvin": CLEAN.replace("300.5", "27"),
    "line 2: Y_O2 is '25'. Give fractions": CLEAN.replace("0.25", "25"),
    "line 3: T is '1.800'": CLEAN.replace(",", ";").replace(".", ",").replace("1800,0", "1.800"),
    "mixes mass fractions with the mole fraction of O2": CLEAN.replace("Y_O2", "X_O2"),
    "2 columns for O2": CLEAN.replace("Y_CH2(S)", "Y_o2"),
    "the unit of T \\[F\\]": CLEAN.replace(",T,", ",T [F],"),
    "no header with a temperature": "a,b\n1,2\n",
    "no rows": CLEAN.partition("\n")[0],
}


@pytest.mark.parametrize("form", SAME)
def test_ordinary_forms_read_alike(tmp_path, form):
    path = tmp_path / "phi_1.2.csv"
    path.write_bytes(SAME[form].encode())
    flame = read_flame(path)
    assert (flame.names, flame.equivalence_ratio) == (("T", "O2", "CH2(S)"), 1.2)
    assert flame.states == pytest.approx(np.array([[300.5, 0.25, 0], [1800, 0.05, 1.5e-6]]))
    assert flame.position == pytest.approx([0, 0.002])


@pytest.mark.parametrize("message", REFUSED)
def test_bad_files_are_refused_by_name_and_cause(tmp_path, message):
    (tmp_path / "bad.csv").write_text(REFUSED[message])
    with pytest.raises(FlamelensError, match=f"bad.csv.*{message}"):
        read_flames(tmp_path)


@pytest.mark.parametrize("basis", ["mass", "mole"])
def test_the_basis_of_canteras_own_csv_is_known_even_without_prefixes(tmp_path, basis):
    gas = ct.Solution("h2o2.yaml")
    states = ct.SolutionArray(gas, 2, extra={"grid": [0, 0.01]})
    states.TPX = [300, 2000], ct.one_atm, "H2:2, O2:1, N2:3.76"
    states[1:].equilibrate("TP")
    path = tmp_path / "flame.csv"
    states.save(path, basis=basis)
    for text in (path.read_text(), path.read_text().replace("Y_", "").replace("X_", "")):
        path.write_text(text)
        flame = read_flame(path)
        assert (flame.basis, flame.names) == (basis, ("T", *gas.species_names))
        assert flame.states[:, 1:] == pytest.approx(states.Y if basis == "mass" else states.X)
