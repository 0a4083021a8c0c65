"""What object names say: that they are colliders, and which side of a level they are on."""

import re

_UNREAL_SHAPES = {"UBX_": "BOX", "USP_": "CIRCLE", "UCP_": "CAPSULE", "UCX_": "HULL"}
# Godot ignores trailing digits, spaces, underscores and dots, and then looks
# for -word or _word at the end, or $word anywhere.
_GODOT = re.compile(r"[-_](conv)?col(only)?[\d\s_.]*$|\$(conv)?col(only)?", re.IGNORECASE)
_GODOT_MESH = re.compile(r"[-_](conv)?col[\d\s_.]*$|\$(conv)?col", re.IGNORECASE)
_COLLIDER = re.compile(r"_collider[\d\s_.]*$", re.IGNORECASE)

_COLLECTION = re.compile(r"(colliders?|collisions?|.*_colliders)[\d\s_.]*", re.IGNORECASE)

_SIDE = re.compile(
    r"(?<![A-Za-z])(?:left|right|LEFT|RIGHT)(?![A-Za-z])|(?:Left|Right)(?![a-z])"
    r"|(?<=[._ -])[LRlr](?=$|[._ $-])|^[LRlr](?=[._ -])"
)
_SIDES = {"l": "r", "r": "l", "left": "right", "right": "left"}
_NUMBER = re.compile(r"\.\d{3,}$")
_UNREAL_NAME = re.compile(r"(U(?:BX|SP|CP|CX)_)(.*?)(_\d+)?", re.DOTALL)


def marked_shape(name: str) -> str | None:
    """The shape that an engine's marker in an object's name asks for."""
    if shape := _UNREAL_SHAPES.get(name[:4]):
        return shape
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


def unreal_mesh_name(name: str) -> str | None:
    """The render mesh that an Unreal collider belongs to."""
    found = _UNREAL_NAME.fullmatch(name)
    return found and found[2]


def other_side(name: str) -> str:
    """The name with its last side word swapped, or the same name if it has none."""
    sides = list(_SIDE.finditer(name))
    if not sides:
        return name
    word = sides[-1][0]
    other = _SIDES[word.lower()]
    other = other.upper() if word.isupper() else other.title() if word.istitle() else other
    return name[: sides[-1].start()] + other + name[sides[-1].end() :]


def names_for_copies(names: list[str], taken: set[str], max_bytes: int) -> dict[str, str]:
    """A free name for each mirrored copy. An Unreal collider follows its render mesh's copy."""
    taken, chosen = set(taken), {}
    counters: dict[tuple[str, str, str], int] = {}

    def claim(prefix: str, stem: str, suffix: str, pattern: str) -> str:
        name = prefix + stem + suffix
        key = prefix, _NUMBER.sub("", stem), pattern
        while name in taken or len(name.encode()) > max_bytes:
            counters[key] = counters.get(key, 0) + 1
            ending = pattern.format(counters[key])
            room = max_bytes - len((prefix + ending).encode())
            # Markers end a name, so a long one loses its start.
            base = stem if prefix else key[1]
            name = prefix + base.encode()[-room:].decode(errors="ignore") + ending
        taken.add(name)
        return name

    for name in sorted(names, key=lambda name: (name[:4] in _UNREAL_SHAPES, name)):
        unreal = _UNREAL_NAME.fullmatch(name)
        if unreal is None:
            chosen[name] = claim("", other_side(name), "", ".{:03}")
            continue
        prefix, mesh, number = unreal.groups("")
        if mesh + number in chosen:
            mesh, number = mesh + number, ""
        chosen[name] = claim(prefix, chosen.get(mesh) or other_side(mesh), number, "_{:02}")
    return chosen
