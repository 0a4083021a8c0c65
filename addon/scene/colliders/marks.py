"""Which objects are colliders, and of what shape."""

from collections.abc import Container, Iterable
from functools import cache, cached_property

import bpy
from bpy.types import Object, ViewLayer

from ....core.scene.marks import (
    UNREAL_PREFIX,
    is_collision_only,
    is_not_imported,
    marked_mesh_shape,
    marked_shape,
    says_collider,
    unreal_key,
    unreal_mesh_names,
)
from ....core.scene.physics import BodyKind
from ...access import collider_settings, current_scene, present
from ..geometry import MESH_LIKE, makes_instances
from ..matrices import NearestAbove, lineage
from ..relations import children_by_parent, collider_collections, instanced_collection
from .bodies import BODY_KINDS, body_choice
from .physics import PHYSICS, is_compound

ROUND_EMPTIES = ("SPHERE", "CIRCLE")


class Marks:
    def __init__(self, colliders: str = "MARKED") -> None:
        """For SELECTED and ALL, whatever has geometry is a collider unless its shape is None."""
        self._everything, self._physics = colliders in ("SELECTED", "ALL"), colliders == PHYSICS
        self._in_collection = {obj for home in collider_collections() for obj in home.objects}
        self._drawn_child: dict[Object, Object | None] = {}
        self.cutters: Container[Object] = ()
        """They have no colliders inside instances either."""
        self.forget_ancestors()

    def forget_ancestors(self) -> None:
        """For when objects may have been renamed, or given another parent."""
        self.body_above = NearestAbove(body_choice)
        self.only_collides = cache(self._only_collides)
        self.body_kind = cache(self._body_kind)
        self._dropped_above = NearestAbove(lambda obj: is_not_imported(obj.name))
        self._named_above = NearestAbove(lambda o: o.type == "EMPTY" and says_collider(o.name))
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
            if named := marked_shape(obj.name) or marked_mesh_shape(present(obj.data).name):
                return named
            if obj.rigid_body:
                return None if is_compound(obj) else PHYSICS
            is_marked = obj in self._in_collection or self._is_called_one(obj)
            return "OUTLINE" if is_marked else inherited
        if obj.type != "EMPTY":
            return None
        holds_meshes = instanced_collection(obj) is not None
        # Collections also hold empties that only group things, which are drawn as axes.
        drawn_solid = obj.empty_display_type in ("CUBE", *ROUND_EMPTIES) or holds_meshes
        named = marked_shape(obj.name, has_mesh=holds_meshes)
        is_marked = drawn_solid and (obj in self._in_collection or self._is_called_one(obj))
        return named or ("OUTLINE" if is_marked else None)

    def _is_called_one(self, obj: Object) -> bool:
        return says_collider(obj.name) or bool(obj.parent and self._named_above(obj.parent))

    def is_marked_itself(self, obj: Object) -> bool:
        """By its own name, setting or physics, and not by where it is kept."""
        shape = collider_settings(obj).shape
        return shape != "NONE" and bool(shape != "AUTO" or obj.rigid_body or marked_shape(obj.name))

    def _only_collides(self, obj: Object) -> bool:
        """Whether its name, or that of its collection, says that no player sees it."""
        name = obj.name
        if UNREAL_PREFIX.match(name) or ("only" in name.lower() and is_collision_only(name)):
            return True
        return obj in self._unseen or self._is_called_one(obj)

    def _body_kind(self, obj: Object) -> BodyKind | None:
        """None for an object that is no body of its own."""
        if choice := body_choice(obj):
            return BODY_KINDS[choice][0]
        name = obj.name
        if "rigid" in name.lower() and marked_shape(name) == "HULL" and not self.only_collides(obj):
            return BodyKind.MOVING
        return BodyKind.STATIC if obj.rigid_body and not is_compound(obj.parent) else None

    def prop_of(self, obj: Object) -> Object:
        """The body or the drawn object that a collider belongs to; or else itself."""
        if mesh := self._unreal_mesh(obj):
            obj = mesh
        parent = obj.parent
        if parent is None:
            return obj
        if body := self.body_above(obj):
            return body
        if obj.rigid_body and is_compound(parent):
            return parent
        if not self.only_collides(obj):
            return obj
        above = next((link for link in lineage(parent) if not self.only_collides(link)), None)
        if above is None or above.type != "EMPTY" or instanced_collection(above):
            return above or obj
        if above not in self._drawn_child:
            meshes = (child for child in self._children[above] if child.type in MESH_LIKE)
            drawn = [mesh for mesh in meshes if not self.only_collides(mesh)]
            self._drawn_child[above] = drawn[0] if len(drawn) == 1 else None
        return self._drawn_child[above] or obj

    def body_name(self, obj: Object) -> str:
        """For an Unreal collider, its mesh's. Else the nearest empty above it, or its root."""
        if mesh := self._unreal_mesh(obj):
            return self.body_name(mesh)
        if obj.parent is None:
            meshes = unreal_mesh_names(obj.name)
            numbered = obj.name.rpartition("_")[2].isdigit()
            return meshes[-1 if numbered else 0] if meshes else obj.name
        return present(self._group_above(obj.parent)).name

    def _unreal_mesh(self, obj: Object) -> Object | None:
        for name in unreal_mesh_names(obj.name):
            if mesh := self._meshes_by_unreal_key.get(name.casefold()):
                return None if unreal_mesh_names(mesh.name) else mesh
        return None

    @cached_property
    def joints(self) -> dict[Object, frozenset[str]]:
        """For each rigid body, the constraints that let it pass through their other body."""
        world, found = current_scene().rigidbody_world, {}
        holders = world.constraints.objects if world and world.constraints else ()
        for holder in holders:
            joint = holder.rigid_body_constraint
            if joint and joint.enabled and joint.disable_collisions:
                for body in filter(None, (joint.object1, joint.object2)):
                    found[body] = found.get(body, frozenset()) | {holder.name}
        return found

    @cached_property
    def _unseen(self) -> set[Object]:
        homes = (
            c for c in bpy.data.collections if says_collider(c.name) or is_collision_only(c.name)
        )
        return {obj for home in homes for obj in home.all_objects}

    @cached_property
    def _children(self) -> dict[Object, list[Object]]:
        return children_by_parent(bpy.data.objects)

    @cached_property
    def _meshes_by_unreal_key(self) -> dict[str, Object]:
        meshes = (obj for obj in bpy.data.objects if obj.type in MESH_LIKE)
        return {unreal_key(obj.name): obj for obj in meshes}


def prefab_sources(objects: list[Object], layer: ViewLayer) -> set[Object]:
    """Objects that are instanced and excluded from the view layer count only where instanced."""
    instanced = {content for obj in objects if (content := obj.instance_collection)}
    members = {obj for collection in instanced for obj in collection.all_objects}
    return members.difference(layer.objects) if members else members
