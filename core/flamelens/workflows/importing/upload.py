"""One visitor's files, in a private folder that is deleted with this object."""

import io
import os
import shutil
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO

from flamelens.errors import FlamelensError
from flamelens.readers.archive import inside, unpack


class Upload:
    """ZIP archives are unpacked into `files`, beside the loose ones."""

    def __init__(self, received: Iterable[tuple[str, IO[bytes]]]) -> None:
        self._scratch = TemporaryDirectory(prefix="flamelens-upload-")
        self.folder = Path(self._scratch.name).resolve()
        self.files = self.folder / "files"
        with self.own_paths():
            for name, content in received:
                packed = name.lower().endswith(".zip")
                path = inside(self.folder / "archives" if packed else self.files, name)
                if path.exists():
                    raise FlamelensError(
                        f"Two files are named {name}. Pack their folders as one ZIP archive."
                    )
                path.parent.mkdir(parents=True, exist_ok=True)
                content.seek(0)
                with path.open("wb") as file:
                    shutil.copyfileobj(content, file)
                if packed:
                    unpack(path, self.files)
                    path.unlink()

    def __getstate__(self) -> dict[str, Path]:
        """A copy in another process uses the folder, but does not own it."""
        return {"folder": self.folder, "files": self.files}

    def listing(self) -> list[Path]:
        return sorted(path for path in self.files.rglob("[!.~]*") if path.is_file())

    def shown(self, text: object) -> str:
        """With paths as the visitor knows them."""
        return str(text).replace(f"{self.files}{os.sep}", "").replace(f"{self.folder}{os.sep}", "")

    @contextmanager
    def own_paths(self) -> Iterator[None]:
        try:
            yield
        except (FlamelensError, OSError) as error:
            raise FlamelensError(self.shown(error)) from error


def zipped(folder: Path, name: str) -> bytes:
    """The folder's visible files, under `name` in a ZIP archive."""
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for path in sorted(filter(Path.is_file, folder.rglob("[!.]*"))):
            archive.write(path, Path(name, path.relative_to(folder)))
    return content.getvalue()
