"""Uploads: unpacking them, and keeping whatever they name inside their own folder."""

import gzip
import re
import shutil
import zipfile
import zlib
from pathlib import Path, PureWindowsPath

from flamelens.errors import FlamelensError
from flamelens.readers.files import is_table
from flamelens.readers.limits import MOST_ARCHIVED_FILES, check_size, room_to_unpack

# Other formats, such as .vtm, .pvd and those built on HDF5, can point at any file of the server.
SELF_CONTAINED = (".vtk", ".vtu", ".vtp", ".vts", ".vtr", ".vti")
# An OpenFOAM directive that reads a file, unless that file is plainly named and lies at or below this one.
_ESCAPING_INCLUDE = re.compile(
    rb'#(?:\s|/\*.{0,999}?\*/|//[^\n]{0,999})*+s?include(?:IfPresent)?+\b(?!\s*"\w+(?:[./-]\w+)*")', re.DOTALL
)


def inside(folder: Path, name: str) -> Path:
    """Where an uploaded file of this name belongs."""
    path = PureWindowsPath(name)  # reads both kinds of slash
    if path.anchor or ".." in path.parts or not path.parts:
        raise FlamelensError(f"{name!r} points outside the upload. Pack the files with relative paths.")
    return folder.joinpath(*path.parts)


def unpack(archive: Path, folder: Path) -> None:
    """Writes plain files only, so a link in the archive leads nowhere."""
    try:
        with zipfile.ZipFile(archive) as opened:
            members = [m for m in opened.infolist() if not m.is_dir() and "__MACOSX" not in m.filename]
            if len(members) > MOST_ARCHIVED_FILES:
                raise FlamelensError(f"{archive.name} holds over {MOST_ARCHIVED_FILES:,} files. Pack fewer.")
            # No member is ever read past the size that it states.
            check_size(archive, sum(member.file_size for member in members))
            for member, target in [(member, inside(folder, member.filename)) for member in members]:
                target.parent.mkdir(parents=True, exist_ok=True)
                with opened.open(member) as packed, target.open("xb") as file:
                    shutil.copyfileobj(packed, file)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, OSError) as error:
        raise FlamelensError(f"{archive.name} cannot be unpacked ({error}). Pack it again as ZIP.") from error


def check_confined(path: Path, folder: Path) -> None:
    """Refuses a file outside `folder`, or one that could make its reader go there."""
    if not path.resolve().is_relative_to(folder.resolve()) or not path.exists():
        raise FlamelensError("that file is not in the upload. Add it, or mend its path.")
    if path.is_dir() or path.suffix.lower() == ".foam":
        for file in filter(Path.is_file, (path if path.is_dir() else path.parent).rglob("*")):
            _check_includes(file)
    elif not is_table(path) and path.suffix.lower() not in SELF_CONTAINED:
        raise FlamelensError(
            f"a {path.suffix} file can refer to other files, so it cannot be uploaded. "
            "Save it as VTU, or use `flamelens import`."
        )


def _check_includes(path: Path) -> None:
    try:
        with (gzip.open if path.suffix == ".gz" else open)(path, "rb") as file:
            content = file.read(room_to_unpack(path) + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise FlamelensError(f"{path} is damaged ({error}). Pack the case again.") from error
    check_size(path, len(content))
    if _ESCAPING_INCLUDE.search(content):
        raise FlamelensError(
            f"{path} has an #include that may lead out of the upload. Remove it, or use `flamelens import`."
        )
