"""An object in aspects, each of which a copy either takes from its source or keeps as edited."""

from collections.abc import Iterator
from typing import Any

from bpy.types import ID, Object

from ...derived.contents import own_settings
from ...derived.fingerprints import Fingerprints, Keyed, digest, keyed_in

ROTATIONS = ("rotation_mode", "rotation_euler", "rotation_quaternion", "rotation_axis_angle")
DELTAS = ("delta_location", "delta_rotation_euler", "delta_rotation_quaternion", "delta_scale")
PARENTING = ("parent", "parent_type", "parent_bone", "parent_vertices", "matrix_parent_inverse")
PLACEMENT = {
    "location": ("location",),
    "rotation": ROTATIONS,
    "scale": ("scale",),
    "deltas": DELTAS,
    "parent": PARENTING,
}
CHANNELS = PLACEMENT.keys() - {"parent"}
STACKS = ("modifiers", "constraints")
MATERIALS, HOMES, SETTING = "materials", "collections", "setting"
DATA, PREFAB = "data", "instance_collection"
"""The two that hold a shape. The other aspects of the data begin with "data/"."""
ATTRIBUTE, BLOCK = "data/attribute", "data/block"
"""The latter says which data it is, where a source has it too."""

_GROUPS = {key: aspect for aspect, keys in PLACEMENT.items() for key in keys}
_LABELS = {
    DATA: "mesh or data",
    BLOCK: "mesh or data",
    PREFAB: "instanced collection",
    "animation_data": "animation",
}
_DECIMALS = 5


def read_aspects(
    obj: Object, fingerprints: Fingerprints, with_data: bool = True
) -> Iterator[tuple[str, Any]]:
    """Those that are not at their defaults. One aspect may come in several parts."""
    keyed = keyed_in(obj)
    yield from fingerprints.values_of(obj, keyed).items()
    parts = [part for part in fingerprints.parts_of(obj) if with_data or part[0] != DATA]
    yield from read_parts(parts, fingerprints, keyed)
    yield from read_extras(obj, fingerprints)


def read_parts(
    parts: list[tuple[str, Any]], fingerprints: Fingerprints, keyed: Keyed
) -> Iterator[tuple[str, Any]]:
    for key, part in parts:
        if key in STACKS:
            yield key, [item.name for item in part]
            for item in part:
                yield f"{key}/{item.name}", (item.type, fingerprints.of_struct(item, keyed))
        elif found := _of_part(fingerprints, part, keyed):
            yield key, found


def read_extras(obj: Object, fingerprints: Fingerprints) -> Iterator[tuple[str, Any]]:
    """What Blender lists in another form, and our own settings."""
    if weights := fingerprints.of_weights(obj):
        yield DATA, weights
    for index, slot in enumerate(obj.material_slots):
        if material := slot.material:
            yield MATERIALS, (index, fingerprints.of_pointer(material))
    for key, value in own_settings(obj).items():
        yield f"{SETTING}/{key}", value


def digests_of(
    obj: Object, fingerprints: Fingerprints, with_data: bool = True
) -> tuple[dict[str, str], dict[str, set[ID]]]:
    """Each aspect's digest, and the blocks that it leads to."""
    parts: dict[str, list[Any]] = {}
    reached: dict[str, set[ID]] = {}
    fingerprints.reached = set()
    with fingerprints.within(obj):
        for key, value in read_aspects(obj, fingerprints, with_data):
            aspect = _GROUPS.get(key, key)
            parts.setdefault(aspect, []).append((key, _rounded(value) if key in _GROUPS else value))
            if fingerprints.reached:
                reached.setdefault(aspect, set()).update(fingerprints.reached)
                fingerprints.reached = set()
    return {aspect: digest(values) for aspect, values in parts.items()}, reached


def is_of_data(aspect: str) -> bool:
    return aspect.partition("/")[0] == DATA


def shape_aspect(obj: Object) -> str:
    return DATA if obj.data else PREFAB


def label_of(aspect: str) -> str:
    kind, _, name = aspect.partition("/")
    if aspect.startswith('["'):
        return f"property {aspect[1:-1]}"
    if aspect.startswith(f"{ATTRIBUTE}/"):
        return f'attribute "{name.partition("/")[2]}"'
    if kind == DATA and name and aspect != BLOCK:
        return f"its data's {label_of(name)}"
    if kind in STACKS and name:
        return f'{kind[:-1]} "{name}"'
    return _LABELS.get(aspect) or (name or aspect).replace("_", " ")


def _of_part(fingerprints: Fingerprints, part: Any, keyed: Keyed) -> object:
    if isinstance(part, ID):
        return fingerprints.of_pointer(part)
    if hasattr(part, "foreach_get"):
        return [fingerprints.of_struct(item, keyed) for item in part]
    return fingerprints.of_struct(part, keyed)


def _rounded(value: Any) -> Any:
    """Two ways to one place may differ in the last bit."""
    if not isinstance(value, tuple):
        return value
    return [round(number, _DECIMALS) + 0.0 for number in value]
