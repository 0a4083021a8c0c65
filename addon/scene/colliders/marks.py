"""Which objects are colliders, and of what shape."""

from collections.abc import Iterable
from functools import cached_property

import bpy
from bpy.types import Object, ViewLayer

from ....core.scene.marks import (
    is_not_imported,
    marked_mesh_shape,
    marked_shape,
    unreal_key,
    unreal_mesh_names,
)
from ...access import collider_settings, present
from ..geometry import MESH_LIKE, makes_instances
from ..matrices import NearestAbove
from ..relations import collider_collections, instanced_collection
from .bodies import body_choice
from .physics import PHYSICS, is_compound

ROUND_EMPTIES = ("SPHERE", "CIRCLE")


class Marks:
    def __init__(self, colliders: str = "MARKED") -> None:
        """For SELECTED and ALL, whatever has geometry is a collider unless its shape is None."""
        self._everything, self._physics = colliders in ("SELECTED", "ALL"), colliders == PHYSICS
        self._in_collection = {obj for home in collider_collections() for obj in home.objects}
        self.forget_ancestors()

    def forget_ancestors(self) -> None:
        """For when objects may have been renamed, or given another parent."""
        self.body_above = NearestAbove(body_choice)
        self._dropped_above = NearestAbove(lambda obj: is_not_imported(obj.name))
        self._group_above = NearestAbove(lambda obj: obj.type == "EMPTY" or not obj.parent)

    def shape_of(self, obj: Object, inherited: str | None = None) -> str | None:
        """The shape to fit, or None. An instance that is not marked has its instancer's."""
        return self.shape_with(obj, collider_settings(obj).shape, inherited)

    def shape_with(self, obj: Object, shape: str, inherited: str | None = None) -> str | None:
        """`shape_of`, for a caller that has already read the object's own setting."""
        if shape == "NONE":
            return None
        if self._physics:
            return PHYSICS if obj.rigid_body and not is_compound(obj) else None
        if shape != "AUTO":
            return shape
        if self._everything and obj.type != "EMPTY":
            return "OUTLINE" if obj.type in MESH_LIKE or makes_instances(obj) else None
        marked = self._marked_shape(obj, inherited)
        return None if marked and self._dropped_above(obj) and not self._everything else marked

    def leaves_out(self, objects: Iterable[Object]) -> bool:
        """Whether the engine drops any of these, and so all that is below it."""
        if self._everything or self._physics:
            return False
        return any(map(self._dropped_above, objects))

    def _marked_shape(self, obj: Object, inherited: str | None) -> str | None:
        if obj.type in MESH_LIKE:
            named = marked_shape(obj.name) or marked_mesh_shape(present(obj.data).name)
            return named or ("OUTLINE" if obj in self._in_collection else inherited)
        if obj.type != "EMPTY":
            return None
        holds_meshes = instanced_collection(obj) is not None
        # Collections also hold empties that only group things, which are drawn as axes.
        drawn_solid = obj.empty_display_type in ("CUBE", *ROUND_EMPTIES) or holds_meshes
        named = marked_shape(obj.name, has_mesh=holds_meshes)
        return named or ("OUTLINE" if drawn_solid and obj in self._in_collection else None)

    def body_name(self, obj: Object) -> str:
        """For an Unreal collider, its mesh's. Else the nearest empty above it, or its root."""
        meshes = unreal_mesh_names(obj.name)
        mesh = next(
            filter(None, (self._meshes_by_unreal_key.get(name.casefold()) for name in meshes)), None
        )
        if mesh and not unreal_mesh_names(mesh.name):
            return self.body_name(mesh)
        if obj.parent is None:
            numbered = obj.name.rpartition("_")[2].isdigit()
            return meshes[-1 if numbered else 0] if meshes else obj.name
        return present(self._group_above(obj.parent)).name

    @cached_property
    def _meshes_by_unreal_key(self) -> dict[str, Object]:

        meshes = (obj for obj in bpy.data.objects if obj.type in MESH_LIKE)
        return {unreal_key(obj.name): obj for obj in meshes}


def prefab_sources(objects: list[Object], layer: ViewLayer) -> set[Object]:
    """Objects that are instanced and excluded from the view layer count only where instanced."""
    instanced = {content for obj in objects if (content := obj.instance_collection)}
    members = {obj for collection in instanced for obj in collection.all_objects}
    return members.difference(layer.objects) if members else members
