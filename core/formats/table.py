"""The formats of levels. A new one is a reader or a writer, and a row of `FORMATS`."""

import os
import re
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

from ..collector import collector_paused
from ..errors import ParseError
from ..scene.scene import Scene
from .collider_list import read_collider_list
from .godot.reader import read_scene
from .godot.writer import GODOT_WRITER
from .list_writer import LIST_WRITER
from .options import NotALevelError, ReadOptions
from .text_files import NotTextError, read_text
from .tiled.reader import read_map
from .tiled.writer import TILED_WRITER
from .writing import Writer


class Format(NamedTuple):
    name: str
    suffixes: tuple[str, ...]
    signature: str
    """A pattern that its text starts with, for a file whose suffix does not settle the format."""
    read: Callable[[str, Path, ReadOptions], Scene]
    write: Writer | None = None


_TILED_JSON = r'\s*\{(?=.*"tilewidth"\s*:)(?=.*"layers"\s*:)(?!.*"colliders"\s*:\s*\[)'
FORMATS = (
    Format("a Godot scene", (".tscn", ".escn"), r"\s*\[gd_scene", read_scene, GODOT_WRITER),
    Format(
        "a Tiled map", (".tmx",), r"\s*<.{0,500}?\b(map|tileset|template)\b", read_map, TILED_WRITER
    ),
    Format("a Tiled map in JSON", (".tmj", ".json"), _TILED_JSON, read_map),
    Format("a collider list", (".json",), r"\s*\{", read_collider_list, LIST_WRITER),
)
# With Godot's binary scenes, so that the search of a folder names them and does not pass them over.
LEVEL_SUFFIXES = (*dict.fromkeys(suffix for row in FORMATS for suffix in row.suffixes), ".scn")


class UnknownFormatError(NotALevelError):
    """A file of none of the formats in the table."""


def formats_named(formats: Iterable[Format]) -> str:
    return ", ".join(f"{row.name} ({', '.join(row.suffixes)})" for row in formats)


@collector_paused()
def read_level(
    path: str | os.PathLike[str], *, layers: str | Iterable[str] = (), plain_tiles: bool = True
) -> Scene:
    """The colliders of a Tiled map, a Godot scene or a collider list, in the file's own axes.

    `layers` holds patterns for the layers that collide. On those, a Tiled tile with no collision
    shapes counts whole, unless `plain_tiles` is false.

    Raises `ParseError` for a file that cannot be read, or that needs one that cannot. Single
    colliders that cannot be read are in the level's `problems`.
    """
    path = Path(path)
    if path.suffix.lower() == ".scn":
        raise ParseError("it is a binary Godot scene; save it as .tscn")
    text = _text_of(path)
    options = ReadOptions((layers,) if isinstance(layers, str) else tuple(layers), plain_tiles)
    return _format_of(path, text).read(text, path, options)


def _text_of(path: Path) -> str:
    try:
        return read_text(path).lstrip("\ufeff")
    except NotTextError:
        if path.suffix.lower() in LEVEL_SUFFIXES:
            raise
        return ""  # A binary file of another kind, which matches no signature.


def _format_of(path: Path, text: str) -> Format:
    named = [row for row in FORMATS if path.suffix.lower() in row.suffixes]
    for row in named or FORMATS:
        if re.match(row.signature, text, re.DOTALL):
            return row
    if not named:
        raise UnknownFormatError(f"it is none of these: {formats_named(FORMATS)}")
    return named[-1]
