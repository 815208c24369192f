"""`flames` and `transfer`, as a user runs them."""

import json
import shutil
import subprocess
import sys

import cantera as ct
import numpy as np
import pandas as pd
import pytest
from distributed import LocalCluster
from typer.testing import CliRunner

from flamelens.cli.main import app
from flamelens.errors import FlamelensError
from flamelens.simulation.fuels import FUELS
from flamelens.workflows.manifold.bundled import flame_folder

SOURCE, TEST = flame_folder("ammonia", 400), flame_folder("ammonia", 300)
ONE_FLAME = TEST / "phi_1.2.csv.xz"
HYDROGEN = ["flames", "--mechanism", "h2o2.yaml", "--fuel", "H2", "--temperature", 300]
RATIOS = ["--phi", 0.8, "--phi", 1.0, "--phi", 1.2, "--phi", 1.4, "--phi", 1.6]


def run(*arguments):
    result = CliRunner().invoke(app, [*map(str, arguments), "--json"], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


def transfer(target, *options):
    return run("transfer", "--source", SOURCE, "--target", target, *options)


def saved(table, folder):
    table.to_csv(folder / "flame.csv", index=False)
    return folder


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.fixture(scope="module")
def hydrogen(tmp_path_factory):
    folder = tmp_path_factory.mktemp("hydrogen")
    return folder, run(*HYDROGEN, *RATIOS, "-o", folder, "--workers", 1)


def test_a_continued_flame_equals_canteras_from_scratch(hydrogen):
    gas = ct.Solution("h2o2.yaml")
    gas.TP = 300, ct.one_atm
    gas.set_equivalence_ratio(1.6, "H2", "O2:1, N2:3.76")
    flame = ct.FreeFlame(gas, width=0.03)
    flame.set_refine_criteria(ratio=3, slope=0.06, curve=0.12)
    flame.solve(loglevel=0, auto=True)
    assert hydrogen[1]["flames"][-1] == {"phi": 1.6, "speed": pytest.approx(flame.velocity[0], rel=0.015)}


def test_a_rerun_on_a_cluster_finishes_the_same_flames(hydrogen, tmp_path):
    folder = shutil.copytree(hydrogen[0], tmp_path / "killed")
    for name in ("phi_1.4.csv", "phi_1.6.csv"):
        (folder / name).unlink()
    kept = (folder / "phi_1.0.csv").stat().st_mtime_ns
    with LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster:
        run(*HYDROGEN, *RATIOS, "-o", folder, "--scheduler", cluster.scheduler_address)
    assert contents(folder) == contents(hydrogen[0])
    assert (folder / "phi_1.0.csv").stat().st_mtime_ns == kept


def test_a_mixture_that_does_not_burn_is_recorded_and_not_stored(hydrogen, tmp_path):
    folder = shutil.copytree(hydrogen[0], tmp_path / "lean")
    result = run(*HYDROGEN, "--phi", 1.0, "--phi", 0.02, "-o", folder, "--workers", 1)
    assert [flame["phi"] for flame in result["flames"]] == [1.0]
    assert [f["equivalence_ratio"] for f in json.loads((folder / "flames.json").read_text())["failures"]] == [
        0.02
    ]
    assert not (folder / "phi_0.02.csv").exists()


def test_solved_flames_feed_transfer(hydrogen):
    folder = hydrogen[0]
    result = run("transfer", "--source", folder, "--target", folder / "phi_1.2.csv", "--test", folder)
    assert result["nrmse"] == pytest.approx(result["test"]["all_data_pca"], rel=0.1)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (["--fuel", "CH4"], "Cannot mix the fuel 'CH4'"),
        (["--fuel", "N2"], "nothing that burns"),
        (["--mechanism", "missing.yaml"], "Cannot load the mechanism missing.yaml"),
        (["--temperature", 25], "in kelvin"),
        (["--phi", -1], "positive equivalence ratios"),
    ],
)
def test_bad_mixtures_write_nothing(tmp_path, change, message):
    with pytest.raises(FlamelensError, match=message):
        run(*HYDROGEN, *change, "-o", tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_flames_of_two_conditions_never_share_a_folder(hydrogen):
    with pytest.raises(FlamelensError, match="another mixture"):
        run(*HYDROGEN, "--temperature", 400, "-o", hydrogen[0])


def test_the_export_rebuilds_states_by_its_documented_formula(tmp_path):
    path = tmp_path / "manifold.npz"
    result = transfer(ONE_FLAME, "--test", TEST, "-o", path, "--mechanism", FUELS["ammonia"].mechanism)
    with np.load(path, allow_pickle=False) as file:
        names, mean, scale, weights = (file[key] for key in ("names", "mean", "scale", "weights"))
        assert (file["variances"].shape, file["beta"]) == (weights.shape, result["beta"])
        assert file["pc_diffusion"].shape == (result["target"]["rows"], result["modes"], result["modes"])
    table = pd.concat(pd.read_csv(flame) for flame in TEST.glob("phi*"))
    x = table.rename(columns=lambda name: name.removeprefix("Y_"))[names].to_numpy()
    rebuilt = mean + scale * (((x - mean) / scale) @ weights @ weights.T)
    error = np.linalg.norm((x - rebuilt) / scale) / np.linalg.norm((x - x.mean(axis=0)) / scale)
    assert result["nrmse"] == pytest.approx(error)


def test_test_flames_change_nothing_in_the_fit():
    blind, scored = transfer(TEST, "--flames", 2), transfer(TEST, "--flames", 2, "--test", TEST)
    assert (blind["beta"], blind["elbo"], blind["nrmse"]) == (scored["beta"], scored["elbo"], None)


def test_species_match_by_name_in_any_order_and_case(tmp_path):
    table = pd.read_csv(ONE_FLAME)
    shuffled = saved(table[table.columns[::-1]].rename(columns=str.lower), tmp_path)
    assert transfer(shuffled, "--beta", 0.1)["elbo"] == pytest.approx(
        transfer(ONE_FLAME, "--beta", 0.1)["elbo"]
    )


def test_a_species_on_one_side_only_is_named(tmp_path):
    result = transfer(saved(pd.read_csv(ONE_FLAME).drop(columns="Y_NO").assign(Y_XE=0.0), tmp_path))
    assert result["notes"] == [
        "Left out, as missing from the target: NO.",
        "Left out, as missing from the source: XE.",
    ]


def test_mole_and_mass_fractions_never_mix_unnoticed(tmp_path):
    table = pd.read_csv(ONE_FLAME)
    with pytest.raises(FlamelensError, match=r"flame\.csv holds mole fractions"):
        transfer(saved(table.rename(columns=lambda name: name.replace("Y_", "X_")), tmp_path))
    unmarked = saved(table.rename(columns=lambda name: name.removeprefix("Y_")), tmp_path)
    with pytest.raises(FlamelensError, match="add --fractions mass"):
        transfer(unmarked)
    assert transfer(unmarked, "--fractions", "mass")["elbo"] == pytest.approx(transfer(ONE_FLAME)["elbo"])


@pytest.mark.parametrize(
    ("option", "value"),
    [
        ("--beta", "2"),
        ("--beta", "nan"),
        ("--beta", "0,1"),
        ("--variance", "99.9"),
        ("--last-modes", "99"),
        ("--flames", "2"),
        ("--probes", "1"),
    ],
)
def test_bad_options_are_named_and_write_nothing(tmp_path, option, value):
    with pytest.raises(FlamelensError, match=option):
        transfer(ONE_FLAME, option, value, "-o", tmp_path / "manifold.npz")
    assert not list(tmp_path.iterdir())


def test_the_pyro_engine_is_selectable():
    result = transfer(ONE_FLAME, "--test", TEST, "--engine", "pyro", "--particles", 4, "--steps", 300)
    assert result["engine"] == "pyro"
    assert result["nrmse"] != result["test"]["closed_form"] == pytest.approx(result["nrmse"], rel=0.05)


def test_the_default_engine_loads_no_torch():
    script = (
        "import sys; from pathlib import Path; from flamelens.workflows.manifold.transfer import transfer;"
        "transfer(*map(Path, sys.argv[1:])); sys.exit('torch' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script, SOURCE, ONE_FLAME], check=True)
