"""How much input is taken. Each limit lies above real use, and is checked before the work that it guards."""

from pathlib import Path

from flamelens.errors import FlamelensError

MOST_CASES = 5_000
MOST_PARAMETERS = 10
MOST_FIELDS = 500
MOST_CELLS = 20_000_000
MOST_BYTES = 4_000_000_000
MOST_ARCHIVED_FILES = 200_000
# Results of simulations pack by a factor of 2 to 30. Small files may pack by any factor.
_MOST_PACKING = 200
_ALWAYS_UNPACKED = 50_000_000


def room_to_unpack(path: Path) -> int:
    """The bytes that this file may hold, compressed or not."""
    return min(MOST_BYTES, _ALWAYS_UNPACKED + _MOST_PACKING * path.stat().st_size)


def check_size(path: Path, size: int) -> None:
    if size > (room := room_to_unpack(path)):
        raise FlamelensError(
            f"{path} holds over {room // 10**6:,} MB, the limit for a file of its size on disk. "
            "Export a slice or fewer fields, or store it uncompressed."
        )


def check_cells(path: Path, count: int) -> None:
    if count > MOST_CELLS:
        raise FlamelensError(
            f"{path} has {count:,} cells or points, and the limit is {MOST_CELLS:,}. Export a slice of it."
        )
