"""Made-up flows with known values, saved as CFD codes save theirs."""

import html

import numpy as np
import pyvista as pv

SPEEDS_AND_RADII = [(1.0, 0.15), (1.5, 0.3), (2.0, 0.2), (2.5, 0.25), (3.0, 0.15), (3.0, 0.3), (1.0, 0.3)]


def temperature(points, speed):
    return 300 + 100 * speed * points[:, 0] + 50 * np.sin(2 * points[:, 1])


def velocity(points, speed):
    return speed * np.column_stack([1 + points[:, 1], -0.5 * points[:, 0], np.zeros(len(points))])


def with_fields(mesh, speed=2.0, *, on_cells=True):
    points, data = (
        (mesh.cell_centers().points, mesh.cell_data) if on_cells else (mesh.points, mesh.point_data)
    )
    data["T"], data["U"] = temperature(points, speed), velocity(points, speed)
    return mesh


def channel(nx=20, ny=10, *, z=(0.0,)):
    return pv.RectilinearGrid(np.linspace(0, 2, nx + 1), np.linspace(0, 1, ny + 1), np.array(z))


def around_cylinder(radius, nx, ny):
    """The channel without the cells inside a circle about (1, 0.5). Each radius leaves other cells."""
    grid = channel(nx, ny)
    outside = np.linalg.norm(grid.cell_centers().points - [1, 0.5, 0], axis=1) > radius
    return grid.extract_cells(outside)


def over_bump(height, nx=24, ny=8):
    """A curved grid whose floor rises by `height` at x = 1."""
    x, share = np.meshgrid(np.linspace(0, 2, nx + 1), np.linspace(0, 1, ny + 1) ** 1.5, indexing="ij")
    floor = height * np.sin(np.pi * x / 2) ** 2
    return pv.StructuredGrid(x, floor + (1 - floor) * share, 0 * x)


def wedge(nx=10, nr=5, *, start=-2.5):
    angles = np.radians([start, start + 5])
    x, r, angle = np.meshgrid(np.linspace(0, 2, nx + 1), np.linspace(0, 1, nr + 1), angles, indexing="ij")
    return pv.StructuredGrid(x, r * np.cos(angle), r * np.sin(angle))


def save_table(path, points, speed, header="x [m],y [m],T [K]", scale=1.0):
    rows = np.column_stack([points[:, :2] * scale, temperature(points, speed)])
    np.savetxt(path, rows, "%.9g", ",", header=header, comments="")


def write_manifest(folder, rows, header="file,fidelity,speed [m/s]", name="cases.csv"):
    (folder / name).write_text("\n".join([header, *(",".join(map(str, row)) for row in rows)]) + "\n")
    return folder / name


def tables(folder, speeds=(1.0, 2.0, 3.0, 4.0)):
    """One fidelity on one grid."""
    for speed in speeds:
        save_table(folder / f"run{speed:g}.csv", channel().points, speed)
    return write_manifest(folder, [(f"run{speed:g}.csv", "high", speed) for speed in speeds])


def cylinders(folder, names=("T", "U")):
    """Two fidelities, no two meshes alike, and no test cases."""
    rows = []
    for index, (speed, radius) in enumerate(SPEEDS_AND_RADII):
        for fidelity, cells, bias in (("coarse", 20, 0.9), ("fine", 40, 1.0))[: 1 + (index != 3)]:
            mesh = with_fields(around_cylinder(radius, 2 * cells + 2 * index, cells), bias * speed)
            for old, new in zip(("T", "U"), names, strict=True):
                mesh.cell_data[html.escape(new)] = mesh.cell_data.pop(old)
            mesh.save(folder / f"{fidelity}{index}.vtu")
            rows.append((f"{fidelity}{index}.vtu", fidelity, speed, radius))
    return write_manifest(folder, rows, "file,fidelity,speed [m/s],radius [m]")


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def plume(points, speed, length=1.0):
    """A hot spot, which moves and widens with `length`."""
    x, y = points[:, 0] / length, points[:, 1]
    return 300 + 100 * speed * np.exp(-(((x - 0.5) / 0.15) ** 2)) * (1 + y)


def ducts(folder, flow, designs, *, tests=()):
    """Ducts of height 1, by (speed, length), on unlike grids. `flow` takes the points and those two."""
    rows = []
    for index, (speed, length) in enumerate([*designs, *tests]):
        x, y = np.meshgrid(np.linspace(0, length, 60 + index), np.linspace(0, 1, 6))
        points = np.c_[x.ravel(), y.ravel()]
        table = np.c_[points, flow(points, speed, length)]
        np.savetxt(folder / f"duct{index}.csv", table, "%.9g", ",", header="x,y,T", comments="")
        rows.append((f"duct{index}.csv", "train" if index < len(designs) else "test", speed, length))
    return write_manifest(folder, rows, "file,split,speed,length")
