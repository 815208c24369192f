"""stpyvista's viewer, given a scene that is already exported."""


def show_vtk(html: str, *, height: int) -> None:
    # `stpyvista.stpyvista` forks the server to export, then waits for ever if that child dies, and fails
    # under the `spawn` start method. So only its component is used. It is slow to import, and only works in a
    # page.
    from stpyvista import _stpv_component

    _stpv_component(
        key="vtk", data={"_html": html, "backend": "trame", "height": height, "use_container_width": True}
    )
