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
    """Godot turns . : @ % / and " into _, and ignores trailing digits, spaces and underscores.

    It then looks for -word or _word at the end, or $word anywhere.
    """
    return re.compile(rf"[-_.:@%/\"](?:{word})[\d\s_.]*$|\$(?:{word})", re.IGNORECASE)


_ONLY, _WITH_MESH, _RIGID = _godot("(conv)?colonly"), _godot("(conv)?col"), _godot("rigid")
_NOT_IMPORTED = _godot("noimp")
_DECENTRALAND = "_collider"
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_COLLIDER_WORDS = {"collider", "colliders", "collision", "collisions"}
_NEGATIONS = {"no", "non", "not", "without"}
_SPAWN_WORDS = {
    "spawn",
    "spawns",
    "respawn",
    "spawnpoint",
    "spawnpoints",
    "spawnpos",
    "playerspawn",
}
_IGNORE_SEPARATOR = re.compile(r"[\s,;]+")
IGNORE_PROPERTY = "spirit_level_ignore"

_NOT_DRAWN = re.compile(r"[-_](navmesh|occonly|lod0*[1-9]\d*)(\.\d+)?$", re.IGNORECASE)
_NUMBER = re.compile(r"\.\d{3,}$")
_OWN_SUFFIX = re.compile(r"[-_. $]?((conv)?colonly|colliders?|collisions?)$", re.IGNORECASE)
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


def is_never_drawn(name: str) -> bool:
    """Beside the rest of the level: a navigation mesh, an occluder, or a lower level of detail."""
    return bool(_NOT_DRAWN.search(name))


def is_not_imported(name: str) -> bool:
    return "noimp" in name.lower() and bool(_NOT_IMPORTED.search(name))


def names_colliders(collection_name: str) -> bool:
    return says_collider(collection_name) or bool(marked_shape(collection_name))


def words_of(name: str) -> list[str]:
    """In lower case, however they are joined: `PlayerStart`, `player_start`, `Player Start 2`."""
    return [word.lower() for word in _WORD.findall(name)]


def says_collider(name: str) -> bool:
    """As people name what only collides, with no engine's marker: `WallsCollisions`."""
    if "colli" not in name.lower():
        return False
    words = set(words_of(name))
    return bool(words & _COLLIDER_WORDS) and not words & _NEGATIONS


def says_spawn(name: str) -> bool:
    """Of an empty, a marker or a Tiled object. A spawner makes things, and is none."""
    lower = name.lower()
    if "spawn" not in lower and "start" not in lower:
        return False
    words = words_of(name)
    joined = "".join(words)
    return (
        bool(_SPAWN_WORDS.intersection(words))
        or "playerstart" in joined
        or any(word.endswith("spawn") and word != "despawn" for word in words)
    )


def ignored_codes(value: object) -> frozenset[str]:
    """Of the property `spirit_level_ignore`: codes with commas, a list of them, or true for all."""
    if isinstance(value, list | tuple):
        value = ",".join(map(str, value))
    if not isinstance(value, str):
        return frozenset({"all"} if value else ())
    codes = frozenset(_IGNORE_SEPARATOR.split(value.lower())) - {"", "false", "0"}
    return frozenset({"all"}) if codes & {"true", "1", "*"} else codes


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


def without_marker(name: str) -> str:
    """`Crate-colonly` and `Crate_collider` stand for `Crate`."""
    return _OWN_SUFFIX.sub("", name)
