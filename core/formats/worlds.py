"""Tiled's worlds, which lay several maps side by side."""

import re
from pathlib import Path

from ..errors import ParseError
from ..text_files import parse_json, read_bytes
from .linked_files import located

WORLD_SUFFIX = ".world"


def maps_of_world(path: Path) -> list[Path]:
    """Those that it names, even if they are missing, and those beside it that its patterns fit."""
    world, folder = parse_json(read_bytes(path)), path.parent
    try:
        named = [entry["fileName"].replace("\\", "/") for entry in world.get("maps", ())]
        patterns = [re.compile(entry["regexp"]) for entry in world.get("patterns", ())]
    except (AttributeError, KeyError, TypeError, re.error):
        raise ParseError("it is not a world as Tiled writes them; save it from Tiled") from None
    beside = (file for file in sorted(folder.iterdir()) if file != path and file.is_file())
    fitting = [file for file in beside if any(pattern.search(file.name) for pattern in patterns)]
    if not (maps := [located(folder, name) or folder / name for name in named] + fitting):
        raise ParseError("the world has no maps; add some in Tiled")
    return maps
