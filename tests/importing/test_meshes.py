import numpy as np
import pytest
import pyvista as pv
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.interpolate import LinearNDInterpolator
from scipy.spatial import Delaunay

from flamelens.errors import FlamelensError
from flamelens.readers.files import read_source
from flamelens.readers.plane import Cut, flatten
from flamelens.readers.triangulation import triangulate
from flamelens.study.mesh import Mesh
from tests.importing import flows

SEEDED = settings(derandomize=True, deadline=None, max_examples=25, database=None)


def plane_of(path, *cut):
    plane = flatten(read_source(path), *cut)
    return plane, Mesh(plane.nodes, plane.triangles, plane.samples)


def assert_holds_the_flow(plane, mesh, area=2.0, tolerance=1e-4):
    assert np.abs(mesh.signed_areas()).sum() == pytest.approx(area, rel=2e-3)
    np.testing.assert_allclose(plane.fields["T"].values, flows.temperature(mesh.points, 2), rtol=tolerance)


@pytest.mark.parametrize("on_cells", [True, False])
@pytest.mark.parametrize("suffix", ["vtk", "vtu", "vtp", "vtr", "vtm"])
def test_vtk_files_give_their_values_where_they_lie(tmp_path, suffix, on_cells):
    mesh = flows.with_fields(flows.channel(), on_cells=on_cells)
    saved = {
        "vtu": mesh.cast_to_unstructured_grid(),
        "vtp": mesh.extract_surface(algorithm=None),
        "vtm": pv.MultiBlock([mesh, pv.Line()]),
    }
    saved.get(suffix, mesh).save(tmp_path / f"a.{suffix}")
    plane, read = plane_of(tmp_path / f"a.{suffix}")
    assert (list(plane.fields), plane.samples) == (["T", "U_x", "U_y", "U_z"], 200 if on_cells else 231)
    assert_holds_the_flow(plane, read)


@pytest.mark.parametrize("start", [-2.5, 0.0])
def test_a_wedge_gives_its_mid_plane_and_is_axisymmetric(tmp_path, start):
    flows.with_fields(flows.wedge(start=start)).save(tmp_path / "a.vts")
    plane, mesh = plane_of(tmp_path / "a.vts")
    assert (plane.axes, plane.samples) == (("x", "r"), 50)
    assert_holds_the_flow(plane, mesh, tolerance=1e-3)


def test_a_solid_mesh_needs_a_slice_and_gives_the_chosen_one(tmp_path):
    mesh = flows.with_fields(flows.channel(z=(0, 0.3, 0.6, 0.9)), on_cells=False)
    mesh["depth"] = mesh.points[:, 2]
    mesh.save(tmp_path / "a.vtr")
    with pytest.raises(FlamelensError, match="three-dimensional.*--slice"):  # noqa: RUF043
        plane_of(tmp_path / "a.vtr")
    with pytest.raises(FlamelensError, match="slice misses"):
        plane_of(tmp_path / "a.vtr", Cut.parse("z=5"))
    plane, read = plane_of(tmp_path / "a.vtr", Cut.parse("z=0.2"))
    assert plane.fields["depth"].values == pytest.approx(0.2)
    assert_holds_the_flow(plane, read)


def test_tecplot_zones_are_joined_and_keep_their_units(tmp_path):
    head = 'VARIABLES = "x [mm]", "y [mm]", "T [K]"\n'
    ordered = (
        'ZONE T="a, b", I=2, J=2, DATAPACKING=BLOCK, VARLOCATION=([3]=CELLCENTERED)\n0 1 0 1 0 0 1 1 7\n'
    )
    elements = "ZONE N=3, E=1, F=FEBLOCK, ET=TRIANGLE VARLOCATION=([3]=CELLCENTERED)\n1 4 1 0 0 3 9\n1 2 3\n"
    (tmp_path / "a.dat").write_text(head + ordered + elements)
    plane, mesh = plane_of(tmp_path / "a.dat")
    assert (plane.unit, plane.fields["T"].unit) == ("mm", "K")
    assert sorted(zip(plane.fields["T"].values, mesh.points.tolist(), strict=True)) == [
        (7, [0.5, 0.5]),
        (9, [2, 1]),
    ]


def write_foam_case(case):
    """Two cubes along x, one cell thick, with results at two times."""
    points = [f"({x} {y} {z})" for z in (0, 0.1) for y in (0, 1) for x in (0, 1, 2)]
    faces = "1 4 10 7,0 6 9 3,2 5 11 8,0 1 7 6,1 2 8 7,3 9 10 4,4 10 11 5,0 3 4 1,1 4 5 2,6 7 10 9,7 8 11 10"
    field = "dimensions [0 0 0 1 0 0 0]; internalField nonuniform List<scalar> 2({});"
    walls = "boundaryField { walls { type zeroGradient; } }"
    files = {
        "system/controlDict": (
            "dictionary",
            "startTime 0; endTime 20; deltaT 1; writeControl timeStep; writeInterval 1;",
        ),
        "constant/polyMesh/points": ("vectorField", f"12({' '.join(points)})"),
        "constant/polyMesh/faces": ("faceList", f"11({' '.join(f'4({face})' for face in faces.split(','))})"),
        "constant/polyMesh/owner": ("labelList", "11(0 0 1 0 1 0 1 0 1 0 1)"),
        "constant/polyMesh/neighbour": ("labelList", "1(1)"),
        "constant/polyMesh/boundary": ("polyBoundaryMesh", "1(walls { type wall; nFaces 10; startFace 1; })"),
        "5/T": ("volScalarField", field.format("1 2") + walls),
        "20/T": ("volScalarField", field.format("310 320") + walls),
    }
    for name, (kind, body) in files.items():
        (case / name).parent.mkdir(parents=True, exist_ok=True)
        header = f"FoamFile {{ version 2.0; format ascii; class {kind}; object {(case / name).name}; }}"
        (case / name).write_text(f"{header}\n{body}\n")


def test_an_openfoam_case_gives_its_latest_time_and_is_not_written_to(tmp_path):
    write_foam_case(tmp_path)
    before = flows.contents(tmp_path)
    plane, mesh = plane_of(tmp_path)
    assert (plane.fields["T"].values.tolist(), mesh.points.tolist()) == ([310, 320], [[0.5, 0.5], [1.5, 0.5]])
    assert flows.contents(tmp_path) == before
    (tmp_path / "20/T").write_text((tmp_path / "20/T").read_text().partition(" 320")[0])
    with pytest.raises(FlamelensError, match="cut short"):
        plane_of(tmp_path)


@SEEDED
@given(suffix=st.sampled_from(["vtu", "vtk"]), binary=st.booleans(), share=st.floats(0, 0.9))
def test_a_truncated_mesh_never_gives_wrong_values(tmp_path_factory, suffix, binary, share):
    path = tmp_path_factory.getbasetemp() / f"truncated.{suffix}"
    whole = flows.with_fields(flows.channel()).cast_to_unstructured_grid()
    whole.save(path, binary=binary)
    path.write_bytes(path.read_bytes()[: int(share * path.stat().st_size)])
    with pytest.raises(FlamelensError, match="truncated"):
        read_source(path)


def test_a_mesh_that_states_too_many_cells_is_refused_unread(tmp_path):
    piece = '<VTKFile><UnstructuredGrid><Piece NumberOfPoints="8" NumberOfCells="9000000000">'
    (tmp_path / "a.vtu").write_text(piece)
    (tmp_path / "a.vtk").write_text(
        "# vtk DataFile Version 2.0\na\nASCII\nDATASET STRUCTURED_POINTS\nDIMENSIONS 9000 9000 9\n"
    )
    for name in ("a.vtu", "a.vtk"):
        with pytest.raises(FlamelensError, match="the limit is 20,000,000"):
            read_source(tmp_path / name)


@pytest.mark.parametrize("jitter", [0, 0.006])
def test_a_hole_among_a_tables_points_stays_empty(jitter):
    points = flows.around_cylinder(0.2, 60, 30).cell_centers().points[:, :2]
    points = np.random.default_rng(0).permutation(
        points + np.random.default_rng(1).uniform(-1, 1, points.shape) * jitter
    )
    x, y = np.linspace(0.05, 1.95, 96), np.linspace(0.05, 0.95, 46)
    inside = triangulate(points).stencil_on(x, y).inside.reshape(96, 46)
    distance = np.hypot(x[:, None] - 1, y - 0.5)
    assert not inside[distance < 0.16].any()
    assert inside[distance > 0.25].all()


def test_rows_of_a_curved_grid_keep_their_concave_wall():
    grid = flows.over_bump(0.5)
    assert np.abs(triangulate(grid.points[:, :2]).signed_areas()).sum() == pytest.approx(2 - 0.5)


@SEEDED
@given(seed=st.integers(0, 10**6), stretch=st.sampled_from([1, 1e-3, 1e4]), count=st.integers(1, 200))
def test_interpolation_agrees_with_scipy(seed, stretch, count):
    rng = np.random.default_rng(seed)
    nodes, values, points = rng.random((40, 2)), rng.random(40), rng.uniform(-0.1, 1.1, (count, 2))
    delaunay = Delaunay(nodes)
    expected = LinearNDInterpolator(delaunay, values)(points)
    stencil = Mesh(nodes * [stretch, 1], delaunay.simplices, 40).stencil_at(points * [stretch, 1])
    np.testing.assert_allclose(np.where(stencil.inside, stencil(values), np.nan), expected, atol=1e-6)
