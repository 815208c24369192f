import gzip

import numpy as np
import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from flamelens.errors import FlamelensError
from flamelens.readers.files import read_source
from flamelens.readers.manifest import read_manifest
from flamelens.readers.units import convert, split_header
from flamelens.workflows.inspect import inspect_file

CLEAN = "x [m],y [m],T [K]\n0,0,300.5\n0.25,0,1500\n0,1.5,-0.002\n"
SEEDED = settings(derandomize=True, deadline=None, max_examples=60, database=None)
SAVED = {
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "byte-order mark and CRLF": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "padded upper-case headers": CLEAN.replace("x [m],y [m],T [K]", "  X [M] ,  Y [M],T  [K] "),
    "a title": "Run 12, final mesh,,\nexported on Monday\n\n" + CLEAN,
    "a row of units": CLEAN.replace("x [m],y [m],T [K]", "x,y,T [K]\nm,(m),K"),
    "empty rows": CLEAN.replace("\n", "\n,,\n\n"),
    "Fortran exponents": CLEAN.replace("1500", "1.5D+03").replace("-0.002", "-2.0d-3"),
    "spaces and a comment": "# sampled\n# "
    + CLEAN.replace(",", "  ").replace("300.5\n", "300.5\n# half way\n"),
    "tabs, with one to spare": CLEAN.replace(",", "\t").replace("\n", "\t\n"),
    "quoted decimal commas": 'x (m),y (m),T (K)\n0,0,"300,5"\n"0,25",0,1500\n0,"1,5","-0,002"\n',
    "Fluent": "cellnumber, x-coordinate [m], y-coordinate [m], T [K]\n"
    "1, 0, 0, 300.5\n2, .25, 0, 1.5E+03\n3, 0, 1.5, -2E-03",
    "ParaView": '"T [K]","Points:0 [m]","Points:1 [m]"\n300.5,0,0\n1500,0.25,0\n-0.002,0,1.5\n',
    "Tecplot": 'TITLE = "a"\nVARIABLES = "X [m]"\n"Y [m]" "T [K]"\nZONE I=3, F=BLOCK\n'
    "0 .25 0 0 0\n1.5 300.5 1500 -2e-3",
}


def assert_clean(path):
    columns = {
        name: (column.unit, column.values.tolist()) for name, column in read_source(path).columns.items()
    }
    assert columns == {"x": ("m", [0, 0.25, 0]), "y": ("m", [0, 0, 1.5]), "T": ("K", [300.5, 1500, -0.002])}


@pytest.mark.parametrize("form", SAVED)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, form):
    (tmp_path / "a.csv").write_bytes(SAVED[form].encode())
    assert_clean(tmp_path / "a.csv")


def test_workbooks_and_compressed_tables_read_the_same(tmp_path):
    book = openpyxl.Workbook()
    for row in (
        ["My run"],
        [],
        ["x [m]", "y [m]", "T [K]"],
        [0, 0, 300.5],
        [0.25, 0, 1500],
        [0, 1.5, -0.002],
    ):
        book.active.append(row)
    book.save(tmp_path / "a.xlsx")
    (tmp_path / "a.csv.gz").write_bytes(gzip.compress(CLEAN.encode()))
    assert_clean(tmp_path / "a.xlsx")
    assert_clean(tmp_path / "a.csv.gz")
    book.create_sheet("Notes", 0)
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(FlamelensError, match="first sheet"):
        read_source(tmp_path / "a.xlsx")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN.replace("1500", "NaN"), "line 3: T .K. is 'NaN'"),
        (CLEAN.replace("0.25,0", "#DIV/0!,0"), "line 3: x .m. is '#DIV/0!'"),
        (CLEAN[:-8], "line 4: T .K. is empty"),
        (CLEAN + "1,1,2,5\n", "line 5: more values"),
        ("x;y;T\n0,5;0,5;1.500\n0,5;1,5;300\n", "line 2: T is '1.500'.*decimal comma"),
        ("x,y,T,T\n0,0,1,2\n", "two different columns named T"),
        ("x,y,T\n0,0,300 K\n0,1,400 K\n", "line 2: T is '300 K'"),
        ("x;y;T\n0;0,5;1 300,5\n0;1,5;1 400\n", "line 2: T is '1 300,5'"),
        ('x,y,p\n0,0.5,"101,325.5"\n', "line 2: p is '101,325.5'"),
        ("0,0,1\n0,1,2\n", "no line of names"),
        ("# U FACE_DATA 3\n# x y z U_x\n0 0 0 1\n", "1 of its 3 rows"),
        ("VARIABLES = X Y T\nZONE I=2 J=2 F=POINT\n0 0 1\n1 0 1\n", "6 values where its record calls for 12"),
        ("VARIABLES = X Y\nZONE I=2 J=2 VARLOCATION=([1]=CELLCENTERED)\n0 0 0 1 1\n", "cell-centred coord"),
        ("x,y,T [°C]\n0,0,1\n", "not UTF-8"),
    ],
)
def test_a_doubtful_table_is_refused_with_its_cause(tmp_path, text, message):
    (tmp_path / "a.dat").write_bytes(text.encode("cp1252"))
    with pytest.raises(FlamelensError, match=message):
        inspect_file(tmp_path / "a.dat")


@pytest.mark.parametrize(
    ("header", "coordinates", "fields"),
    [
        ("x,y,Z,u", "xy", ["Z", "u"]),
        ("X,R,Z,U", "xr", ["Z", "U"]),
        ("r,z,T,u", "zr", ["T", "u"]),
        ("X,Y,Z,U:0", "xyz", ["U_x"]),
    ],
)
def test_the_mixture_fraction_is_told_from_a_coordinate(tmp_path, header, coordinates, fields):
    (tmp_path / "a.csv").write_text(header + "\n1,2,3,4\n")
    source = read_source(tmp_path / "a.csv")
    assert ("".join(source.coordinates), list(source.fields)) == (coordinates, fields)


@pytest.mark.parametrize("head", ["A B T", "VARIABLES = A B T\nZONE I=2 J=2 F=POINT"])
def test_tables_and_zones_take_the_same_choice_of_coordinates(tmp_path, head):
    (tmp_path / "a.dat").write_text(head + "\n0 0 1\n5 0 2\n0 7 3\n5 7 4\n")
    found = inspect_file(tmp_path / "a.dat", ("b", "a")).columns
    assert (found["x"].max, found["y"].max) == (7, 5)
    for chosen, message in ((("A",), "two or three"), (("A", "C"), "no column C")):
        with pytest.raises(FlamelensError, match=message):
            inspect_file(tmp_path / "a.dat", chosen)


def test_units_are_split_off_and_converted():
    headers = ("CH2(S)", "x(mm)", "rho (kg/m3)", "T [°C]", "U[0]")
    expected = [("CH2(S)", ""), ("x", "mm"), ("rho", "kg/m3"), ("T", "degC"), ("U[0]", "")]
    assert list(map(split_header, headers)) == expected
    assert convert(np.array([25.0]), "degC", "K") == pytest.approx(298.15)
    assert convert(np.array([1.0]), "g cm-3", "kg/m3") == pytest.approx(1000)
    with pytest.raises(FlamelensError, match="cannot be converted"):
        convert(np.ones(1), "9**9**9**9", "m")


def test_a_manifest_from_windows_reads_like_a_clean_one(tmp_path):
    (tmp_path / "lf").mkdir()
    for name in ("lf/007", "b.csv"):
        (tmp_path / name).touch()
    text = "Study of the file size\r\n FILE ;Fidelity;Split;Cost [h];Gap [mm];Notes\r\n"
    text += "lf\\007;LF;;0,5;1,25;old\r\n;;;;;\r\n"
    (tmp_path / "cases.csv").write_bytes(("\ufeff" + text + "C:\\runs\\b.csv;Fine;Test;;2;\r\n").encode())
    manifest = read_manifest(tmp_path / "cases.csv")
    assert [(row.path, row.fidelity, row.split, row.cost, row.design) for row in manifest.rows] == [
        (tmp_path / "lf/007", "low", "train", 1800, {"Gap": 1.25}),
        (tmp_path / "b.csv", "high", "test", None, {"Gap": 2}),
    ]
    assert (manifest.units, manifest.problems) == ({"Gap": "mm"}, [])


def test_a_manifest_drops_dates_but_no_parameter_with_grouped_digits(tmp_path):
    (tmp_path / "cases.csv").write_text("file;Re;gap;day\na.csv;100 000;1;02.01.2024\n")
    manifest = read_manifest(tmp_path / "cases.csv")
    assert list(manifest.units) == ["Re", "gap"]
    assert "line 2: Re is '100 000'" in manifest.problems[0]


def test_a_cost_that_is_no_time_is_named(tmp_path):
    (tmp_path / "cases.csv").write_text("file,gap,cost [EUR]\na.csv,1,12\n")
    with pytest.raises(FlamelensError, match=r"cases.csv: cost .EUR. is no time"):
        read_manifest(tmp_path / "cases.csv")


@SEEDED
@given(
    rows=st.lists(st.tuples(*[st.floats(-1e30, 1e30, allow_subnormal=False)] * 3), min_size=1, max_size=6),
    dialect=st.sampled_from([(",", "."), (";", ","), (";", "."), ("\t", ","), (" ", "."), ("|", ".")]),
    exponent=st.sampled_from("eED"),
    newline=st.sampled_from(["\n", "\r\n", "\r", "\n\n"]),
    title=st.sampled_from(["", "\ufeff", "Case 3 of 12\n"]),
)
def test_any_numbers_survive_any_dialect(tmp_path_factory, rows, dialect, exponent, newline, title):
    delimiter, mark = dialect
    cells = [[f"{value:.17e}".replace(".", mark).replace("e", exponent) for value in row] for row in rows]
    path = tmp_path_factory.getbasetemp() / "dialect.csv"
    path.write_bytes((title + newline.join(map(delimiter.join, [["x", "y", "p"], *cells]))).encode())
    read = np.column_stack([column.values for column in read_source(path).columns.values()])
    np.testing.assert_allclose(read, rows, rtol=1e-14)


@settings(SEEDED, max_examples=200)
@given(
    form=st.sampled_from(sorted(SAVED)),
    start=st.integers(0, 90),
    length=st.integers(0, 40),
    noise=st.text('019.,;e-"#[]()=xT \t\n\0', max_size=5),
)
def test_a_damaged_table_is_read_or_refused_but_never_crashes(tmp_path_factory, form, start, length, noise):
    path = tmp_path_factory.getbasetemp() / "damaged.csv"
    path.write_bytes((SAVED[form][:start] + noise + SAVED[form][start + length :]).encode())
    try:
        found = inspect_file(path)
    except FlamelensError as error:
        assert str(path) in str(error)  # noqa: PT017
    else:
        assert all(np.isfinite([column.min, column.max]).all() for column in found.columns.values())
