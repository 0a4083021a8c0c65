"""Which objects are colliders, and of what shape."""

import bpy
from bpy.types import Object, ViewLayer

from ...core.level.names import marked_mesh_shape, marked_shape, names_colliders, unreal_mesh_name
from ..scene.geometry import MESH_LIKE, makes_instances
from ..scene.matrices import lineage
from ..scene.relations import instanced_collection

ROUND_EMPTIES = ("SPHERE", "CIRCLE")


class Marks:
    def __init__(self, everything: bool) -> None:
        """With `everything`, all that has geometry is a collider unless its shape is None."""
        self._everything = everything
        self._in_collection = {
            obj
            for collection in bpy.data.collections
            if collection.spirit_level_colliders or names_colliders(collection.name)
            for obj in collection.all_objects
        }

    def shape_of(self, obj: Object, inherited: str | None = None) -> str | None:
        """The shape to fit, or None. An instance that is not marked has its instancer's."""
        shape = obj.spirit_level.shape
        if shape != "AUTO":
            return None if shape == "NONE" else shape
        if obj.type in MESH_LIKE:
            if self._everything:
                return "OUTLINE"
            named = marked_shape(obj.name) or marked_mesh_shape(obj.data.name)
            return named or ("OUTLINE" if obj in self._in_collection else inherited)
        if obj.type != "EMPTY":
            return "OUTLINE" if self._everything and makes_instances(obj) else None
        # Collections also hold empties that only group things, which are drawn as axes.
        drawn_solid = obj.empty_display_type in ("CUBE", *ROUND_EMPTIES) or instanced_collection(
            obj
        )
        return marked_shape(obj.name) or (
            "OUTLINE" if drawn_solid and obj in self._in_collection else None
        )


def body_name(obj: Object) -> str:
    """The nearest empty above it, or else its root; for an Unreal collider, that of its mesh."""
    if obj.parent is None:
        name = obj.name
        return (unreal_mesh_name(name) if name[0] == "U" else None) or name
    above = list(lineage(obj.parent))
    return next((link for link in above if link.type == "EMPTY"), above[-1]).name


def prefab_sources(objects: list[Object], layer: ViewLayer) -> set[Object]:
    """Objects that are instanced and excluded from the view layer count only where instanced."""
    instanced = {obj.instance_collection for obj in objects} - {None}
    members = {obj for collection in instanced for obj in collection.all_objects}
    return members.difference(layer.objects) if members else members
