import io

import cantera as ct
import h5py
import numpy as np
import pytest

from flamelens.errors import FlamelensError
from flamelens.readers.flames import read_flames
from flamelens.workflows.importing.upload import Upload
from flamelens.workflows.inspect import inspect_file
from flamelens.workflows.manifold.own import OwnFlames


@pytest.fixture(scope="module")
def states():
    states = ct.SolutionArray(
        ct.Solution("gri30.yaml", transport_model=None), 3, extra={"grid": [0, 0.01, 0.03]}
    )
    states.TPX = [300, 1500, 2200], ct.one_atm, "CH4:1, O2:2, N2:7.52"
    states[1:].equilibrate("TP")
    return states


@pytest.mark.parametrize("basis", ["mass", "mole"])
@pytest.mark.parametrize("suffix", ["yaml", "h5"])
def test_canteras_containers_give_each_flame_that_it_saved(tmp_path, states, suffix, basis):
    path = tmp_path / f"flames.{suffix}"
    for name in ("phi_1.2", "phi_0.8"):
        states.save(path, name=name)
    if basis == "mole" and suffix == "h5":
        with h5py.File(path, "r+") as file:
            for name in ("phi_1.2", "phi_0.8"):
                file.move(f"{name}/data/Y", f"{name}/data/X")
    elif basis == "mole":
        path.write_text(path.read_text().replace("basis: mass", "basis: mole"))
    flames = read_flames(tmp_path)
    assert [(flame.equivalence_ratio, flame.basis) for flame in flames] == [(0.8, basis), (1.2, basis)]
    assert flames[0].names == ("T", *states.species_names)  # NO among them, which YAML may read as false
    np.testing.assert_allclose(flames[0].states, np.c_[states.T, states.Y], rtol=1e-12)
    assert flames[0].position.tolist() == [0, 0.01, 0.03]
    assert inspect_file(path).columns["T"].max == pytest.approx(2200)


def test_every_truncated_file_is_named_at_once(tmp_path, states):
    for suffix in ("yaml", "h5"):
        states.save(path := tmp_path / f"cut.{suffix}", name="flame")
        path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(FlamelensError, match=r"cut.h5 .*cut short.*\n.*cut.yaml.* cut short"):
        read_flames(tmp_path)


def test_an_hdf5_file_cannot_lend_another_files_values(tmp_path, states):
    states.save(tmp_path / "private.h5", name="flame")
    with h5py.File(tmp_path / "upload.h5", "w") as file:
        file["flame"] = h5py.ExternalLink(tmp_path / "private.h5", "flame")
    with pytest.raises(FlamelensError, match="holds no flames"):
        read_flames(tmp_path / "upload.h5")


def tecplot(states, names):
    rows = np.c_[states.grid, states.T, states.density, states(*names).X]
    variables = " ".join(f'"{name.lower()}"' for name in ("X", "temp", "rho", *names))
    return f"VARIABLES = {variables}\nZONE I=3 FORMAT=POINT\n" + "\n".join(
        " ".join(map(str, row)) for row in rows
    )


def test_uploads_match_species_by_name_and_never_mix_bases(tmp_path, states):
    def upload(name, content):
        return Upload([(name, io.BytesIO(content))])

    target = upload("new.dat", tecplot(states, [n for n in states.species_names[::-1] if n != "NO"]).encode())
    sources = {}
    for basis in ("mass", "mole"):
        states.save(tmp_path / f"{basis}.csv", basis=basis)
        sources[basis] = upload("old.csv", (tmp_path / f"{basis}.csv").read_bytes())
    with pytest.raises(FlamelensError, match=r"^old.csv holds mass fractions and new.dat holds mole"):
        OwnFlames.read(sources["mass"], target, None, variance=0.99, fractions=None)
    inputs = OwnFlames.read(sources["mole"], target, None, variance=0.99, fractions=None).inputs
    assert "Left out, as missing from the target: NO." in inputs.notes
    trial = inputs.trial
    np.testing.assert_allclose(
        trial.scaling.rows(trial.target[0]), trial.scaling.rows(trial.source[0]), atol=1e-6
    )
