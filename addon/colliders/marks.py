"""Which objects are colliders, and of what shape."""

from bpy.types import Object, ViewLayer

from ...core.level.names import marked_mesh_shape, marked_shape, unreal_mesh_names
from ..access import collider_settings, present
from ..derived.records import claims_to_stand_in
from ..scene.geometry import MESH_LIKE, makes_instances
from ..scene.matrices import lineage
from ..scene.relations import collider_collections, instanced_collection

ROUND_EMPTIES = ("SPHERE", "CIRCLE")


class Marks:
    def __init__(self, everything: bool) -> None:
        """With `everything`, all that has geometry is a collider unless its shape is None."""
        self._everything = everything
        self._in_collection = {obj for home in collider_collections() for obj in home.objects}

    def shape_of(self, obj: Object, inherited: str | None = None) -> str | None:
        """The shape to fit, or None. An instance that is not marked has its instancer's."""
        if claims_to_stand_in(obj):
            return None
        shape = collider_settings(obj).shape
        if shape != "AUTO":
            return None if shape == "NONE" else shape
        if obj.type in MESH_LIKE:
            if self._everything:
                return "OUTLINE"
            named = marked_shape(obj.name) or marked_mesh_shape(present(obj.data).name)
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
        meshes = unreal_mesh_names(name)
        return meshes[-1 if name.rpartition("_")[2].isdigit() else 0] if meshes else name
    above = list(lineage(obj.parent))
    return next((link for link in above if link.type == "EMPTY"), above[-1]).name


def prefab_sources(objects: list[Object], layer: ViewLayer) -> set[Object]:
    """Objects that are instanced and excluded from the view layer count only where instanced."""
    instanced = {content for obj in objects if (content := obj.instance_collection)}
    members = {obj for collection in instanced for obj in collection.all_objects}
    return members.difference(layer.objects) if members else members
