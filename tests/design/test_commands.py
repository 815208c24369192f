import base64
import csv
import io
import json
import re
import shutil
import sys

import numpy as np
import plotly.graph_objects as go
import pytest

from flamelens.cli.main import main
from flamelens.figures.tables import csv_text, figure_rows
from flamelens.models.storage import is_current
from flamelens.study.store import Study
from flamelens.workflows.campaign import read_designs
from flamelens.workflows.design.lessons import LESSONS
from tests.design.plate import MARKUP, plate_study


@pytest.fixture
def run(monkeypatch, capsys):
    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["flamelens", *map(str, arguments)])
        with pytest.raises(SystemExit) as ended:
            main()
        return ended.value.code, *capsys.readouterr()

    return run


def downloads(page):
    links = re.findall(r'download="(.+?)\.csv" href="data:text/csv;base64,(.+?)"', page)
    texts = {name: base64.b64decode(data).decode("utf-8-sig") for name, data in links}
    return {name: list(csv.DictReader(io.StringIO(text))) for name, text in texts.items()}


def test_the_solver_bears_out_a_limited_optimum(run):
    limited = ("--minimize", "outlet_unmixedness", "--limit", "wall_heat_load<=25")
    code, out, _ = run("optimize", *limited, "--verify", "--json")
    found = json.loads(out)
    assert code == 0
    assert list(found["design"]) == ["OF", "l_r", "d_c"]
    load, unmixedness = (found["metrics"][name] for name in ("wall_heat_load", "outlet_unmixedness"))
    assert load["upper"] <= 25
    assert load["truth"] == pytest.approx(load["value"], rel=0.05)
    assert unmixedness["truth"] == pytest.approx(unmixedness["value"], rel=0.05)


def test_a_pick_past_every_training_case_comes_with_a_warning(run, plate):
    assert (
        "beyond the high-fidelity training cases (a from"
        in run("optimize", plate.folder, "--maximize", "f:max")[2]
    )
    inside = ("--minimize", "f:mean:Right", "--limit", "f:mean:Left<=2.8")
    assert run("optimize", plate.folder, *inside)[2] == ""


def test_two_goals_give_a_front(run, plate):
    code, out, _ = run("optimize", plate.folder, "--minimize", "f:mean:Left", "--maximize", "f:max")
    assert code == 0
    assert out.count("f:mean:Left = ") > 10
    assert "Balanced: a = " in out


def test_suggested_runs_are_new_and_ready_for_a_campaign(run, bundled, tmp_path):
    table = tmp_path / "runs.csv"
    table.write_text(run("suggest", "-n", 5)[1])
    designs = read_designs(table)
    assert designs == json.loads(run("suggest", "-n", 5, "--json")[1])["designs"]
    assert not any(bundled.description.outside_range(design) for design in designs)
    known = [case.design for case in bundled.select("high", "train")]
    points = np.array([bundled.description.unit_cube(design) for design in designs + known])
    assert np.sort(np.linalg.norm(points[:5, None] - points, axis=2))[:, 1].min() > 0.1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("optimize", "Give one metric"),
        ("optimize --minimize thrust", "Unknown metric 'thrust'. Choose from outlet_unmixedness"),
        ("optimize --minimize T:max --maximize T:max", "two different ones"),
        ("optimize --minimize flame_volume --limit wall_heat_load=3", "write 'METRIC<=NUMBER'"),
        ("optimize --minimize flame_volume --limit wall_heat_load<nan", "write 'METRIC<=NUMBER'"),
        ("suggest -n 0", "Ask for 1 to 200"),
        ("report -o review.pdf", "End its name with .html"),
        ("report -o review.html --set d_c=1", "unphysical"),
        ("report -o review.html --compare size=2", "Unknown parameter 'size'"),
    ],
)
def test_bad_input_gives_one_message_and_no_file(run, arguments, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    code, out, err = run(*arguments.split())
    assert (code, out, err.count("\n")) == (1, "", 1)
    assert message in err
    assert list(tmp_path.iterdir()) == []


def test_training_stores_the_metrics(run, plate, tmp_path):
    shutil.copytree(plate.folder, tmp_path / "copy")
    assert run("train", tmp_path / "copy")[0] == 0
    assert is_current(Study.open(tmp_path / "copy"), "metrics")


def test_the_report_holds_its_numbers_and_keeps_names_as_text(run, plate, tmp_path):
    path = tmp_path / "review.html"
    options = ("--set", "a=0.4", "--compare", "b=1.2", "--metric", "f:mean:Left")
    code, _, err = run("report", plate.folder, *options, "-o", path)
    page = path.read_text("utf-8")
    assert code == 0
    assert "extrapolation" in err
    assert "Extrapolation: design B has b outside" in page
    assert MARKUP not in page
    assert "Plate &lt;script&gt;" in page
    tables = downloads(page)
    left = next(row for row in tables["metrics"] if (row["design"], row["metric"]) == ("A", "f:mean:Left"))
    assert float(left["estimate"]) == pytest.approx(2.4, rel=0.01)
    heights = {float(row["x [m]"]): float(row["Prediction, f [m]"]) for row in tables["maps-1"]}
    assert (heights[0.125], heights[1.875]) == pytest.approx((2.4, 1.26), rel=0.01)
    assert {row["region"] for row in tables["regional-errors"]} == {"Overall", "Left", "Right"}


@pytest.mark.parametrize(("cases", "said"), [(2, "errors are unknown"), (4, "by cross-validation")])
def test_a_report_without_test_cases_says_so(run, tmp_path, cases, said):
    study = plate_study(tmp_path / "few", high=cases, test=0)
    assert run("report", study.folder, "-o", tmp_path / "review.html")[0] == 0
    page = (tmp_path / "review.html").read_text("utf-8")
    assert said in page
    assert "intervals are unchecked" in page


def test_a_chart_becomes_rows_that_no_spreadsheet_runs():
    bars = go.Bar(x=["a &amp; b", "@c"], y=np.array([-1.5, np.nan]), error_y={"array": [1, 2]}, name="=1+1")
    figure = go.Figure(
        [bars, go.Heatmap(x=[0, 2, 6], y=[5], z=[[7, 8]], name="map")], {"yaxis_title": "T [K]"}
    )
    assert csv_text(figure_rows(figure)).splitlines() == [
        "series,x,y,z,plus,x axis,y axis",
        "'=1+1,a & b,-1.5,,1,,T [K]",
        "'=1+1,'@c,,,2,,T [K]",
        "map,1.0,5,7,,,T [K]",
        "map,4.0,5,8,,,T [K]",
    ]


def test_an_axis_of_positions_comes_with_its_key():
    axis = {"title": {"text": "β"}, "tickvals": [-9, -2], "ticktext": ["0", "10<sup>-2</sup>"]}
    rows = figure_rows({"data": [{"x": [-9], "y": [1]}], "layout": {"xaxis": axis}})
    assert rows[1] == ["series 1", -9, 1, "β (position: -9 is 0; -2 is 10^-2)", ""]


def test_the_lessons_numbers_bear_out_their_words(bundled):
    mesh, recess, runs, beta, doubt = (lesson.answer(bundled).text for lesson in LESSONS)
    peak = np.nanmax(bundled.solution(bundled.case_at(bundled.description.design({}), "low")).fields["T"])
    assert f"peak is {peak:.0f} K" in mesh
    assert re.findall(r"\(([+-])\d+%\)", recess) == ["-", "+", "+", "+"]
    errors = np.array(re.findall(r"([\d.]+) % error alone, ([\d.]+) %", runs), float)
    assert (np.diff(errors, axis=0) < 0).all()
    assert (errors[:, 1] <= errors[:, 0]).all()
    assert re.search(r"1 target flame: .* transfer helps\n- 8 target flames: .*negative transfer", beta)
    middle, corner = map(float, re.findall(r"(\d+) K wide", doubt))
    assert corner > 1.5 * middle
