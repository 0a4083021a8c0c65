"""The files that a level refers to: tile sets, templates, scenes and images."""

import os
import struct
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ..errors import ParseError

NO_SUCH_FILE = "there is no such file; restore it, or correct the path"


def normalised(path: Path) -> Path:
    """Absolute, with its links unresolved, as the editors leave them."""
    return Path(os.path.abspath(path))  # noqa: PTH100


def located(folder: Path, reference: str) -> Path | None:
    """A plain file only, never a pipe or a device.

    Levels made on Windows or macOS may spell it with backslashes or in another letter case.
    """
    with suppress(OSError, ValueError):
        path = normalised(folder / reference.replace("\\", "/"))
        if path.is_file():
            return path
        found = Path(path.anchor)
        for name in path.parts[1:]:
            if not (found / name).exists():
                spellings = {other.name.casefold(): other.name for other in found.iterdir()}
                name = spellings.get(name.casefold(), name)
            found /= name
        return found if found.is_file() else None


def required(folder: Path, reference: str) -> Path:
    if path := located(folder, reference):
        return path
    raise ParseError(NO_SUCH_FILE)


def project_files(folder: Path) -> Iterator[Path]:
    """As Godot sees them: none that are hidden, or under a folder with a `.gdignore`."""
    for parent, folders, names in os.walk(folder):
        ignored = ".gdignore" in names and Path(parent) != folder
        folders[:] = [] if ignored else sorted(f for f in folders if not f.startswith("."))
        if not ignored:
            yield from (Path(parent, name) for name in sorted(names) if not name.startswith("."))


@contextmanager
def inside(what: str) -> Iterator[None]:
    """Puts the file or layer that an error arose in before its message."""
    try:
        yield
    except ParseError as error:
        raise ParseError(f"{what}: {error}") from None


def png_size(path: Path | None) -> tuple[int, int] | None:
    if path:
        with suppress(OSError, struct.error), path.open("rb") as file:
            mark, width, height = struct.unpack(">4s12xII", file.read(24))
            return (width, height) if mark == b"\x89PNG" else None
    return None
