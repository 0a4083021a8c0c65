"""Digests of what a data-block holds, to tell whether it has been edited since."""

from collections.abc import Iterator
from functools import cache
from hashlib import blake2b
from typing import Any

import numpy as np
from bpy.types import ID, Collection, Mesh, Object

from ..scene.animation import action_users, curves_of
from ..scene.geometry import array_of

# The field, width and type in which each kind of attribute is read.
_ATTRIBUTES: dict[str, tuple[str, int, Any]] = {
    "FLOAT": ("value", 1, np.float32),
    "INT": ("value", 1, np.int32),
    "INT8": ("value", 1, np.int32),
    "BOOLEAN": ("value", 1, bool),
    "FLOAT2": ("vector", 2, np.float32),
    "FLOAT_VECTOR": ("vector", 3, np.float32),
    "FLOAT_COLOR": ("color", 4, np.float32),
    "BYTE_COLOR": ("color", 4, np.float32),
    "INT16_2D": ("value", 2, np.int32),
    "INT32_2D": ("value", 2, np.int32),
    "QUATERNION": ("value", 4, np.float32),
}
# What looking at the data or selecting in it changes, and what Blender works out for itself.
_INCIDENTAL = (
    "rna_type", "select", "active", "is_", "show_expanded", "execution_time", "persistent_uid",
    "texspace", "open_", "error_", "bakes", "panels", "node_warnings", "edit_bones", "children",
)  # fmt: skip
_MAX_DEPTH = 6


class Fingerprints:
    """Remembers each digest, so one instance serves only while nothing is edited."""

    def __init__(self, with_collider_settings: bool = True) -> None:
        self._with_collider_settings = with_collider_settings
        self._known: dict[ID, str] = {}

    def __call__(self, block: ID) -> str:
        if block not in self._known:
            self._known[block] = ""  # Ends a cycle of references.
            digest = blake2b(digest_size=16)
            for item in self._contents(block):
                digest.update(
                    item.tobytes() if isinstance(item, np.ndarray) else ascii(item).encode()
                )
            self._known[block] = digest.hexdigest()
        return self._known[block]

    def _contents(self, block: Any) -> Iterator[Any]:
        yield sorted(
            (key, str(value))
            for key, value in block.items()
            if isinstance(value, int | float | str) and not key.startswith("spirit_level")
        )
        for user in action_users(block):
            for curve in curves_of(user):
                yield curve.data_path, _rounded(array_of(curve.keyframe_points, "co", 2))
        if isinstance(block, Collection):
            yield _rounded(block.instance_offset), block.spirit_level_colliders
            yield sorted(map(self, block.all_objects))
        elif isinstance(block, Object):
            yield (
                _rounded(block.matrix_basis),
                block.parent and _rounded(block.matrix_parent_inverse),
            )
            yield [
                other and self(other)
                for other in (block.data, block.parent, block.instance_collection)
            ]
            yield (
                [slot.name for slot in block.material_slots],
                block.hide_viewport,
                block.hide_render,
            )
            if self._with_collider_settings:
                yield block.spirit_level.shape, block.spirit_level.layer_number
            bones = block.pose.bones if block.pose else ()
            yield [_rounded(bone.matrix_basis) for bone in bones]
            for part in (*block.modifiers, *block.constraints):
                yield from self._settings(part, 1)
        else:
            yield from (
                _mesh_contents(block) if isinstance(block, Mesh) else self._settings(block, 0)
            )
            keys = getattr(block, "shape_keys", None)
            for key in keys.key_blocks if keys else ():
                yield key.name, key.relative_key.name, key.mute, key.vertex_group
                yield None if keys.animation_data else key.value
                yield array_of(key.data, "co")

    def _settings(self, struct: Any, depth: int) -> Iterator[Any]:
        if attributes := getattr(struct, "attributes", None):
            yield from _attribute_contents(attributes)
        for key, kind in _setting_keys(type(struct)):
            value = getattr(struct, key)
            if isinstance(value, ID):
                yield self(value) if isinstance(value, Object | Collection) else value.name_full
            elif kind == "COLLECTION":
                for item in value if depth < _MAX_DEPTH else ():
                    yield (
                        item.name_full
                        if isinstance(item, ID)
                        else item and list(self._settings(item, depth + 1))
                    )
            elif kind == "POINTER":
                if value is not None and key in ("drawing", "properties", "inputs"):
                    yield from self._settings(value, depth + 1)
            else:
                yield (
                    sorted(value)
                    if isinstance(value, set)
                    else value
                    if isinstance(value, str)
                    else _rounded(value)
                )


def _mesh_contents(mesh: Mesh) -> Iterator[Any]:
    yield [material and material.name_full for material in mesh.materials]
    yield array_of(mesh.polygons, "loop_start", 1, np.int32)
    yield array_of(mesh.edges, "use_seam", 1, bool)
    yield from _attribute_contents(mesh.attributes)
    if mesh.has_custom_normals and "custom_normal" not in mesh.attributes:
        yield array_of(mesh.corner_normals, "vector")
    yield [(group.group, group.weight) for vertex in mesh.vertices for group in vertex.groups]


def _attribute_contents(attributes: Any) -> Iterator[Any]:
    for attribute in sorted(attributes, key=lambda attribute: attribute.name):
        name = attribute.name
        if attribute.data_type in _ATTRIBUTES and (
            name[0] != "." or name.startswith((".corner", ".edge"))
        ):
            yield (
                name,
                blake2b(
                    array_of(attribute.data, *_ATTRIBUTES[attribute.data_type]).tobytes()
                ).digest(),
            )


def _rounded(value: Any) -> list[float]:
    return (np.round(np.array(value, float), 5) + 0.0).ravel().tolist()


@cache
def _setting_keys(struct: Any) -> list[tuple[str, str]]:
    shared = set(ID.bl_rna.properties.keys()) if issubclass(struct, ID) else set()
    return [
        (prop.identifier, prop.type)
        for prop in struct.bl_rna.properties
        if prop.identifier not in shared
        and not prop.identifier.startswith(
            (*_INCIDENTAL, "attributes", "color_attributes", "spirit_level")
        )
    ]
