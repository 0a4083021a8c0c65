"""Checks the parts of a glTF's JSON that we read, so that the code after it can trust them."""

from typing import Any, NamedTuple

from ...errors import ParseError

INSTANCING, LEVELS_OF_DETAIL = "EXT_mesh_gpu_instancing", "MSFT_lod"
POINTER, LIGHTS = "KHR_animation_pointer", "KHR_lights_punctual"
VISIBILITY, SINGLE_ROOT = "KHR_node_visibility", "GODOT_single_root"
DRACO = "KHR_draco_mesh_compression"
OPAQUE_GEOMETRY = (DRACO, "KHR_gaussian_splatting")
MESHOPT = ("EXT_meshopt_compression", "KHR_meshopt_compression")
OMI_BODY, KHR_BODY = "OMI_physics_body", "KHR_physics_rigid_bodies"
OMI_JOINT, OMI_SEAT, OMI_SPAWN = "OMI_physics_joint", "OMI_seat", "OMI_spawn_point"
OMI_SHAPE_LISTS = {
    "OMI_physics_shape": ("shapes", "shape"),
    "OMI_collider": ("colliders", "collider"),
}
"""For each extension, the file's list of shapes and the key by which a node names one."""
KHR_SHAPE_LISTS = ("KHR_implicit_shapes", "KHR_collision_shapes")
PHYSICS_EXTENSIONS = (OMI_BODY, KHR_BODY, *OMI_SHAPE_LISTS, OMI_JOINT, OMI_SEAT)
COMPONENT_CODES = {5120: "b", 5121: "B", 5122: "h", 5123: "H", 5125: "I", 5126: "f"}
WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT2": 4, "MAT3": 9, "MAT4": 16}
_LARGEST_FLOAT32 = 3.5e38


class _Index(NamedTuple):
    into: str


class _Numbers(NamedTuple):
    length: int


# A dict stands for an object, where "!" marks a required key and "*" any key. A list stands for
# an array, a set for a choice of values, and `int` for a whole number that is not negative.
_NODE, _ACCESSOR, _VIEW = _Index("nodes"), _Index("accessors"), _Index("bufferViews")
_ATTRIBUTES = {"*": _ACCESSOR}
_SPARSE_PART = {"!bufferView": _VIEW, "byteOffset": int}
_SHAPE = {
    "!asset": {"!version": str},
    "extensions": {},
    "extensionsUsed": [str],
    "extensionsRequired": [str],
    "scene": _Index("scenes"),
    "scenes": [{"name": str, "nodes": [_NODE]}],
    "cameras": [{"name": str}],
    "materials": [{}],
    "images": [{"uri": str}],
    "buffers": [{"!byteLength": int, "uri": str, "extensions": {}}],
    "bufferViews": [
        {
            "!buffer": _Index("buffers"),
            "!byteLength": int,
            "byteOffset": int,
            "byteStride": int,
            "extensions": {},
        }
    ],
    "accessors": [
        {
            "!componentType": set(COMPONENT_CODES),
            "!type": set(WIDTHS),
            "!count": int,
            "bufferView": _VIEW,
            "byteOffset": int,
            "min": [float],
            "max": [float],
            "sparse": {
                "!count": int,
                "!indices": _SPARSE_PART | {"!componentType": {5121, 5123, 5125}},
                "!values": _SPARSE_PART,
            },
        }
    ],
    "meshes": [
        {
            "name": str,
            "weights": [float],
            "!primitives": [
                {
                    "!attributes": _ATTRIBUTES,
                    "indices": _ACCESSOR,
                    "material": _Index("materials"),
                    "mode": set(range(7)),
                    "targets": [_ATTRIBUTES],
                    "extensions": {},
                }
            ],
        }
    ],
    "skins": [{"!joints": [_NODE], "skeleton": _NODE, "inverseBindMatrices": _ACCESSOR}],
    "nodes": [
        {
            "name": str,
            "children": [_NODE],
            "mesh": _Index("meshes"),
            "skin": _Index("skins"),
            "camera": _Index("cameras"),
            "weights": [float],
            "matrix": _Numbers(16),
            "translation": _Numbers(3),
            "rotation": _Numbers(4),
            "scale": _Numbers(3),
            "extensions": {
                INSTANCING: {"!attributes": _ATTRIBUTES},
                LEVELS_OF_DETAIL: {"!ids": [_NODE]},
            },
        }
    ],
    "animations": [
        {
            "!samplers": [{"!input": _ACCESSOR, "!output": _ACCESSOR, "interpolation": str}],
            "!channels": [
                {
                    "!sampler": int,
                    "!target": {
                        "node": _NODE,
                        "!path": str,
                        "extensions": {POINTER: {"!pointer": str}},
                    },
                }
            ],
        }
    ],
}


def damaged(cause: str) -> ParseError:
    return ParseError(f"it cannot be read as glTF ({cause}); export it again")


def check_structure(root: Any) -> None:
    if not isinstance(root, dict):
        raise damaged("its JSON is not an object")
    asset = root.get("asset")
    version = asset.get("version") if isinstance(asset, dict) else None
    if isinstance(version, str) and version.partition(".")[0] != "2":
        raise damaged(f"its version is {version:.20}, and not 2")
    _check(root, _SHAPE, "", root)
    for number, animation in enumerate(root.get("animations", ())):
        if any(c["sampler"] >= len(animation["samplers"]) for c in animation["channels"]):
            raise damaged(f"a channel of /animations/{number} has no sampler")


def _check(value: Any, shape: Any, path: str, root: dict[str, Any]) -> None:
    if isinstance(shape, dict) and isinstance(value, dict):
        for marked, inner in shape.items():
            name = marked.lstrip("!")
            if value.get(name, True) is None:
                del value[name]  # Some exporters write null for what is absent.
            if name != marked and name not in value:
                raise damaged(f"{path}/{name} is missing")
            for key in value if name == "*" else [name] * (name in value):
                value[key] = _whole(value[key], inner)
                _check(value[key], inner, f"{path}/{key}", root)
    elif isinstance(shape, list) and isinstance(value, list):
        for index, item in enumerate(value):
            value[index] = _whole(item, shape[0])
            _check(value[index], shape[0], f"{path}/{index}", root)
    elif not _fits(value, shape, root):
        raise damaged(f"{path:.100} cannot be {value!r:.40}")


def _whole(value: Any, shape: Any) -> Any:
    """The format lets a whole number be written as 1.0, as Godot does."""
    wanted = shape is int or isinstance(shape, _Index | set)
    return int(value) if wanted and type(value) is float and value.is_integer() else value


def _fits(value: Any, shape: Any, root: dict[str, Any]) -> bool:
    if isinstance(shape, _Index):
        items = root.get(shape.into)
        return type(value) is int and isinstance(items, list) and 0 <= value < len(items)
    if isinstance(shape, _Numbers):
        return (
            isinstance(value, list)
            and len(value) == shape.length
            and all(type(x) in (int, float) and abs(x) < _LARGEST_FLOAT32 for x in value)
        )
    if shape is float:
        return type(value) in (int, float)
    if isinstance(shape, set):
        return type(value) in (int, str) and value in shape
    return type(value) is shape and (shape is str or value >= 0)
