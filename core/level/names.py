"""What object names say to an engine: that they are colliders, and whose."""

import re

_UNREAL_SHAPES = {
    "UBX_": "BOX",
    "USP_": "CIRCLE",
    "UCP_": "CAPSULE",
    "UCX_": "HULL",
    "MCDCX_": "HULL",
}
# Godot ignores trailing digits, spaces, underscores and dots, and then looks
# for -word or _word at the end, or $word anywhere.
_GODOT = re.compile(r"[-_](conv)?col(only)?[\d\s_.]*$|\$(conv)?col(only)?", re.IGNORECASE)
_GODOT_MESH = re.compile(r"[-_](conv)?col[\d\s_.]*$|\$(conv)?col", re.IGNORECASE)
_COLLIDER = re.compile(r"_collider[\d\s_.]*$", re.IGNORECASE)

_COLLECTION = re.compile(r"(colliders?|collisions?|.*_colliders)[\d\s_.]*", re.IGNORECASE)

_NUMBER = re.compile(r"\.\d{3,}$")
UNREAL_PREFIX = re.compile("|".join(_UNREAL_SHAPES))


def name_stem(name: str) -> str:
    """Without the number that Blender adds to keep names apart."""
    return _NUMBER.sub("", name)


def marked_shape(name: str) -> str | None:
    """The shape that an engine's marker in an object's name asks for."""
    if prefix := UNREAL_PREFIX.match(name):
        return _UNREAL_SHAPES[prefix[0]]
    if "col" not in name.lower():
        return None
    if found := _GODOT.search(name):
        return "HULL" if "conv" in found[0].lower() else "OUTLINE"
    return "OUTLINE" if _COLLIDER.search(name) else None


def marked_mesh_shape(mesh_name: str) -> str | None:
    """Godot also reads -col and -convcol from the name of the mesh data."""
    found = _GODOT_MESH.search(mesh_name)
    return found and ("HULL" if "conv" in found[0].lower() else "OUTLINE")


def names_colliders(collection_name: str) -> bool:
    return bool(_COLLECTION.fullmatch(collection_name) or marked_shape(collection_name))


def unreal_mesh_names(name: str) -> list[str]:
    """The render meshes that an Unreal collider may belong to, in the order that Unreal tries."""
    prefix = UNREAL_PREFIX.match(name)
    if prefix is None:
        return []
    whole = name[prefix.end() :]
    return [whole, *filter(None, whole.rpartition("_")[:1])]
