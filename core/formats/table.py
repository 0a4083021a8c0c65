"""The formats of levels. A new one is a reader or a writer, and a row of `FORMATS`."""

import os
import re
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, NamedTuple

from ..collector import collector_paused
from ..level.model import Level
from ..text_files import read_text
from .collider_list import read_collider_list
from .options import NotALevelError, ReadOptions


class Format(NamedTuple):
    name: str
    suffixes: tuple[str, ...]
    signature: str
    """A pattern that its text starts with, for a file whose suffix does not settle the format."""
    read: Callable[[str, Path, ReadOptions], Level]
    write: Callable[..., Any] | None = None


FORMATS = (Format("a collider list", (".json",), r"\s*[{\[]", read_collider_list),)
LEVEL_SUFFIXES = tuple(dict.fromkeys(suffix for row in FORMATS for suffix in row.suffixes))


class UnknownFormatError(NotALevelError):
    """A file of none of the formats in the table."""


def formats_named(formats: Iterable[Format]) -> str:
    return ", ".join(f"{row.name} ({', '.join(row.suffixes)})" for row in formats)


@collector_paused()
def read_level(path: str | os.PathLike[str], *, layers: str | Iterable[str] = ()) -> Level:
    """The colliders of a Tiled map, a Godot scene or a collider list, in the file's own axes.

    `layers` holds patterns for the layers that collide. Raises `ParseError` for a file that cannot
    be read, or that needs one that cannot. Single colliders that cannot are in `problems`.
    """
    path = Path(path)
    text = read_text(path)
    options = ReadOptions((layers,) if isinstance(layers, str) else tuple(layers))
    return _format_of(path, text).read(text, path, options)


def _format_of(path: Path, text: str) -> Format:
    named = [row for row in FORMATS if path.suffix.lower() in row.suffixes]
    for row in named or FORMATS:
        if re.match(row.signature, text, re.DOTALL):
            return row
    if not named:
        raise UnknownFormatError(f"it is none of these: {formats_named(FORMATS)}")
    return named[-1]
