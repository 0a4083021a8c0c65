"""Object names: which are colliders to an engine, whose those are, and what a pattern names."""

import re
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase
from typing import TypeVar

from ..errors import SpiritLevelError

_Member = TypeVar("_Member")

_UNREAL_SHAPES = {
    "UBX_": "BOX",
    "USP_": "CIRCLE",
    "UCP_": "CAPSULE",
    "UCX_": "HULL",
    "MCDCX_": "HULL",
}


def _godot(word: str) -> re.Pattern[str]:
    """Godot turns dots into underscores and ignores trailing digits, spaces and underscores.

    It then looks for -word or _word at the end, or $word anywhere.
    """
    return re.compile(rf"[-_.](?:{word})[\d\s_.]*$|\$(?:{word})", re.IGNORECASE)


_ONLY, _WITH_MESH, _RIGID = _godot("(conv)?colonly"), _godot("(conv)?col"), _godot("rigid")
_NOT_IMPORTED = _godot("noimp")
_DECENTRALAND = "_collider"
_COLLECTION = re.compile(r"(colliders?|collisions?|.*_colliders)[\d\s_.]*", re.IGNORECASE)

_NUMBER = re.compile(r"\.\d{3,}$")
UNREAL_PREFIX = re.compile("|".join(_UNREAL_SHAPES))


def name_stem(name: str) -> str:
    """Without the number that Blender adds to keep names apart."""
    return _NUMBER.sub("", name)


def marked_shape(name: str, has_mesh: bool = True) -> str | None:
    """The shape that an engine's marker in an object's name asks for."""
    if prefix := UNREAL_PREFIX.match(name):
        return _UNREAL_SHAPES[prefix[0]]
    lower = name.lower()
    if "col" in lower:
        if found := _ONLY.search(name) or (_WITH_MESH.search(name) if has_mesh else None):
            return _godot_shape(found)
        if _DECENTRALAND in lower:
            return "OUTLINE"
    return "HULL" if has_mesh and "rigid" in lower and _RIGID.search(name) else None


def marked_mesh_shape(mesh_name: str) -> str | None:
    """Godot reads -col and -convcol from the mesh's name too, and Decentraland its marker."""
    if found := _WITH_MESH.search(mesh_name):
        return _godot_shape(found)
    return "OUTLINE" if _DECENTRALAND in mesh_name.lower() else None


def _godot_shape(marker: re.Match[str]) -> str:
    return "HULL" if "conv" in marker[0].lower() else "OUTLINE"


def is_collision_only(name: str) -> bool:
    return bool(_ONLY.search(name))


def is_not_imported(name: str) -> bool:
    return "noimp" in name.lower() and bool(_NOT_IMPORTED.search(name))


def names_colliders(collection_name: str) -> bool:
    return bool(_COLLECTION.fullmatch(collection_name) or marked_shape(collection_name))


def unreal_mesh_names(name: str) -> list[str]:
    """The render meshes that an Unreal collider may belong to, in the order that Unreal tries."""
    prefix = UNREAL_PREFIX.match(name)
    if prefix is None:
        return []
    whole = name[prefix.end() :]
    return [whole, *filter(None, whole.rpartition("_")[:1])]


def unreal_key(mesh_name: str) -> str:
    """What Unreal matches a collider to: the name in any case, less its first level of detail."""
    return mesh_name.casefold().removesuffix("_lod0")


def named_by(
    patterns: Iterable[str], groups: Sequence[tuple[str, Sequence[_Member]]]
) -> list[_Member]:
    """The members of the groups whose names the patterns match. Each must match something."""
    chosen: list[_Member] = []
    for pattern in patterns:
        found = [
            member
            for name, members in groups
            if name == pattern or fnmatchcase(name, pattern)
            for member in members
        ]
        if not found:
            raise SpiritLevelError(f'no object or collection is called "{pattern}"')
        chosen += found
    return chosen
