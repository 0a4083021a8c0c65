"""The formats of levels. A new one is a reader or a writer, and a row of `FORMATS`."""

import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

from ..collector import collector_paused
from ..errors import ParseError
from ..scene.scene import Scene
from ..text_files import parse_json, read_bytes
from .collider_list import read_collider_list
from .gltf.document import GLTF_SUFFIXES
from .godot.writer import GODOT_WRITER
from .list_writer import LIST_WRITER
from .options import NotALevelError, ReadOptions
from .project import Project
from .tiled.writer import TILED_WRITER
from .writing import Writer


class Format(NamedTuple):
    name: str
    suffixes: tuple[str, ...]
    read: Callable[[Path, ReadOptions, Project], Scene]
    write: Writer | None = None
    read_all: Callable[[Path, ReadOptions, Project], list[Scene]] | None = None
    """Of a file that may hold several levels."""


# Each reader is imported when its first file comes, since that takes longer than a small check.
def _read_scene(path: Path, options: ReadOptions, project: Project) -> Scene:
    from .godot.reader import read_scene

    return read_scene(path, options, project)


def _read_map(path: Path, options: ReadOptions, project: Project) -> Scene:
    from .tiled.reader import read_map

    return read_map(path, options, project)


def _read_json(path: Path, options: ReadOptions, project: Project) -> Scene:
    """Tiled saves its maps with this suffix too."""
    data = read_bytes(path)
    document = parse_json(data)
    if isinstance(document, dict) and "tilewidth" in document and "layers" in document:
        return _read_map(path, options, project)
    return read_collider_list(data, path, options)


def _read_gltf(path: Path, options: ReadOptions, project: Project) -> Scene:
    from .gltf.reader import read_gltf

    return read_gltf(path, options)


def _read_gltf_scenes(path: Path, options: ReadOptions, project: Project) -> list[Scene]:
    from .gltf.reader import read_gltf_scenes

    return list(read_gltf_scenes(path, options))


FORMATS = (
    Format("a Godot scene", (".tscn", ".escn"), _read_scene, GODOT_WRITER),
    Format("a Tiled map", (".tmx", ".tmj"), _read_map, TILED_WRITER),
    Format("a collider list or a Tiled map", (".json",), _read_json, LIST_WRITER),
    Format("a glTF file", GLTF_SUFFIXES, _read_gltf, read_all=_read_gltf_scenes),
)
# With Godot's binary scenes, so that the search of a folder names them and does not pass them over.
LEVEL_SUFFIXES = (*(suffix for row in FORMATS for suffix in row.suffixes), ".scn")


class UnknownFormatError(NotALevelError):
    """A file of none of the formats in the table."""


def formats_named(formats: Iterable[Format]) -> str:
    return ", ".join(f"{row.name} ({', '.join(row.suffixes)})" for row in formats)


@collector_paused()
def read_level(
    path: str | os.PathLike[str],
    *,
    layers: str | Iterable[str] = (),
    plain_tiles: bool = True,
    space: str = "",
    plane: str = "",
    colliders: str = "MARKED",
    project: Project | None = None,
) -> Scene:
    """A Tiled map, a Godot scene, a glTF file or a collider list, in the file's own axes.

    The options are those of `ReadOptions`. Levels that are given one `project` share the files
    that they have in common.

    Raises `ParseError` for a file that cannot be read, or that needs one that cannot. Single
    colliders that are broken are in the level's `problems`, and parts that were left in `unread`.
    """
    patterns = (layers,) if isinstance(layers, str) else tuple(layers)
    options = ReadOptions(patterns, plain_tiles, space.upper(), plane.upper(), colliders.upper())
    project = project or Project()
    project.start_level()
    level = _format_of(Path(path)).read(Path(path), options, project)
    return level._replace(colliders=list(level.colliders))


@collector_paused()
def read_levels(path: Path, options: ReadOptions, project: Project) -> list[Scene]:
    """All that the file holds: a glTF file may have several scenes."""
    row = _format_of(path)
    project.start_level()
    if row.read_all:
        return row.read_all(path, options, project)
    return [row.read(path, options, project)]


def _format_of(path: Path) -> Format:
    suffix = path.suffix.lower()
    for row in FORMATS:
        if suffix in row.suffixes:
            return row
    if not path.exists():
        raise ParseError("there is no such file; check the path")
    if suffix == ".scn":
        raise ParseError("it is a binary Godot scene; save it as .tscn")
    raise UnknownFormatError(f"it is none of these: {formats_named(FORMATS)}")
