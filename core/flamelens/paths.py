"""Where the dashboard and the bundled assets are."""

from pathlib import Path


def dashboard_root() -> Path:
    """The folder of `app.py`: inside the package when installed, the checkout's root otherwise."""
    package = Path(__file__).resolve().parent
    installed = package / "dashboard"
    return installed if installed.is_dir() else package.parents[1]


ASSETS = dashboard_root() / "assets"
BUNDLED_STUDY = ASSETS / "injector"
