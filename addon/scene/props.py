"""Props: an object with the objects that are only its colliders, which must stay on it."""

from collections.abc import Iterable
from functools import cached_property

from bpy.types import Object

from ...core.scene.marks import (
    UNREAL_PREFIX,
    is_collision_only,
    marked_shape,
    name_stem,
    says_collider,
    unreal_key,
    unreal_mesh_names,
)
from ..access import collider_settings, has_settings
from .colliders.physics import is_compound
from .matrices import lineage
from .relations import children_by_parent, collider_collections, instanced_collection


class Props:
    def __init__(self, objects: Iterable[Object]) -> None:
        self._objects = list(objects)
        self._heads: dict[Object, Object] = {}
        self._pieces: dict[Object, list[Object]] = {}
        self._in_collection = {obj for home in collider_collections() for obj in home.objects}
        self._shown: dict[Object, list[Object]] = {}
        for obj in self._objects:
            if (obj.parent or "_" in obj.name or "-" in obj.name) and (owner := self._owner(obj)):
                self._heads[obj] = owner
        for piece in self._heads:
            if (head := self.head(piece)) != piece:
                self._pieces.setdefault(head, []).append(piece)
        for head, pieces in self._pieces.items():
            pieces.sort(key=self._shown.get(head, []).__contains__, reverse=True)

    def head(self, obj: Object) -> Object:
        """The object whose collider it is, or else itself."""
        line = [obj]
        while (owner := self._heads.get(line[-1])) and owner not in line:
            line.append(owner)
        return line[-1]

    def members(self, obj: Object) -> list[Object]:
        """Its head, the mesh that an empty holds, and then the colliders."""
        head = self.head(obj)
        return [head, *self._pieces.get(head, ())]

    def roots(self, obj: Object) -> list[Object]:
        """What must be moved to move its prop. The other members hang from these."""
        members = self.members(obj)
        among = set(members)
        return [member for member in members if among.isdisjoint(lineage(member.parent))]

    @cached_property
    def children(self) -> dict[Object, list[Object]]:
        return children_by_parent(self._objects)

    def _owner(self, obj: Object) -> Object | None:
        for name in unreal_mesh_names(obj.name) + unreal_mesh_names(name_stem(obj.name)):
            if mesh := self._by_name.get(name.casefold()):
                return mesh
        parent = obj.parent
        if parent and obj.rigid_body and is_compound(parent):
            return parent
        if parent and _is_shaped(parent):
            return parent if self._only_collides(obj, parent) else None
        if is_collision_only(obj.name) and (twin := self._named_like(obj)):
            return twin
        if parent and self._only_collides(obj, parent):
            # An empty that holds one mesh is that mesh's handle. One that holds more is a folder.
            return parent if len(self._shown_below(parent)) == 1 else None
        if parent and self._shown_below(parent) == [obj] and self._holds_collider(parent):
            return parent
        return None

    def _only_collides(self, obj: Object, parent: Object) -> bool:
        name = obj.name
        if is_collision_only(name) or UNREAL_PREFIX.match(name):
            return True
        if obj in self._in_collection and parent not in self._in_collection:
            return True
        is_set = has_settings(obj) and collider_settings(obj).shape not in ("AUTO", "NONE")
        if not (is_set or marked_shape(name) or says_collider(name)):
            return False
        is_unseen = obj.hide_render or obj.display_type in ("WIRE", "BOUNDS") or not _is_shaped(obj)
        return is_unseen or says_collider(name) or _unmarked(name) == parent.name

    def _named_like(self, obj: Object) -> Object | None:
        twin = self._by_name.get(_unmarked(obj.name).casefold())
        return twin if twin and twin != obj and twin.parent == obj.parent else None

    def _shown_below(self, parent: Object) -> list[Object]:
        if parent not in self._shown:
            below = self.children.get(parent, ())
            shaped = (obj for obj in below if _is_shaped(obj) or obj in self.children)
            self._shown[parent] = [obj for obj in shaped if not self._only_collides(obj, parent)]
        return self._shown[parent]

    def _holds_collider(self, parent: Object) -> bool:
        return any(self._only_collides(obj, parent) for obj in self.children[parent])

    @cached_property
    def _by_name(self) -> dict[str, Object]:
        shaped = (obj for obj in self._objects if _is_shaped(obj))
        return {unreal_key(obj.name): obj for obj in shaped if not UNREAL_PREFIX.match(obj.name)}


def _is_shaped(obj: Object) -> bool:
    if obj.type == "EMPTY":
        return instanced_collection(obj) is not None
    return obj.type not in ("LIGHT", "CAMERA", "SPEAKER", "ARMATURE", "LATTICE")


def _unmarked(name: str) -> str:
    """`Crate-colonly.001` goes with `Crate.001`."""
    stem = name_stem(name)
    return stem.rpartition("-" if "-" in stem else "_")[0] + name[len(stem) :]
