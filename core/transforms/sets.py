"""The JSON file that holds the transforms of many objects, by name."""

import json
from math import degrees
from typing import Any

from ..errors import ParseError, SpiritLevelError
from ..maths.engines import Engine, engine_named
from ..maths.linalg import Matrix, as_matrix, as_numbers
from ..maths.trs import Decomposition
from ..text_files import check_version, parse_json
from .parsing import SET_FORMAT, Pasted, in_blender_space
from .readers import Reading

_VERSION = 1


def set_entry(engine: Engine, matrix: Matrix, parts: Decomposition, text: str) -> dict[str, Any]:
    entry = {
        "translation": parts.translation,
        "rotation": engine.ordered(parts.rotation),
        "scale": parts.scale,
        "euler": engine.euler(parts.rotation),
        "mirrored": parts.mirrored,
        "text": text,
    }
    if parts.sheared:
        entry |= {"skew_degrees": degrees(parts.skew), "matrix": engine.from_blender(matrix)}
    return entry


def format_set(engine: Engine, space: str, entries: dict[str, dict[str, Any]]) -> str:
    header = {"format": SET_FORMAT, "version": _VERSION, "convention": engine.key, "space": space}
    return json.dumps({**header, "objects": dict(sorted(entries.items()))}, indent=2) + "\n"


def is_set(text: str) -> bool:
    return f'"{SET_FORMAT}"' in text


def parse_set(text: str) -> tuple[str, dict[str, Pasted]]:
    """The space that the file was written in, and each object's transform."""
    document = parse_json(text)
    if not isinstance(document, dict) or not isinstance(document.get("objects"), dict):
        raise ParseError("the transform file has no 'objects'")
    check_version(document, _VERSION)
    engine, space = engine_named(document.get("convention", "")), document.get("space")
    if space not in ("WORLD", "LOCAL"):
        raise ParseError(f"the transform file's space is WORLD or LOCAL, not {space!r:.40}")
    transforms = {}
    for name, entry in document["objects"].items():
        try:
            transforms[name] = in_blender_space(_reading(engine, entry))
        except SpiritLevelError as error:
            raise ParseError(f'"{name}": {error}') from None
    return space, transforms


def _reading(engine: Engine, entry: Any) -> Reading:
    if not isinstance(entry, dict):
        raise ParseError("expected a translation, a rotation and a scale")
    if "matrix" in entry:
        return Reading(engine, as_matrix(entry["matrix"]))

    def part(key: str, count: int) -> tuple[float, ...] | None:
        values = as_numbers(entry[key], f"the {key}") if key in entry else None
        if values is not None and len(values) != count:
            raise ParseError(f"the {key} needs {count} numbers, not {len(values)}")
        return values

    rotation = part("rotation", 4)
    rotation = rotation and engine.unordered(rotation)
    return Reading(engine, None, part("translation", 3), rotation, part("scale", 3))
