"""Who refers to whom: children, instanced collections, and targets of every kind."""

from collections.abc import Iterable, Iterator
from enum import Enum, auto
from functools import cache
from itertools import takewhile
from typing import Any, NamedTuple

import bpy
from bpy.types import (
    ID,
    Camera,
    Collection,
    Material,
    NodeSocketCollection,
    NodeSocketObject,
    NodeTree,
    Object,
)

from ...core.maths.linalg import Matrix, chain, translation_matrix
from ...core.scene.marks import names_colliders
from ..access import is_marked_collection
from .animation import data_drivers, driver_targets, drivers_of
from .matrices import SceneMatrices, lineage
from .stage import instanced_children


class Use(Enum):
    PARENT = auto()
    TARGET = auto()
    """Used where it stands in the world."""
    PROFILE = auto()
    """Used for its own shape, wherever it stands."""
    JOINT = auto()
    """A rigid body that a constraint holds. No stand-in could be simulated in its place."""
    CONTENT = auto()
    """The collection that an empty instances."""


class Reference(NamedTuple):
    holder: Any
    key: str
    """An attribute's name, or "[name]" for a custom property."""
    target: Any
    use: Use


def instanced_collection(obj: Object) -> Collection | None:
    collection = obj.instance_collection
    return collection if collection and obj.instance_type == "COLLECTION" else None


def instance_members(
    instancer: Object, world: Matrix, matrices: SceneMatrices, path: tuple[Object, ...] = ()
) -> Iterator[tuple[tuple[Object, ...], Matrix]]:
    """Each object inside, nested ones too, after the instancers that lead to it; and its place."""
    collection = instanced_collection(instancer)
    if collection is None or instancer in path[:-1]:
        return
    frame = chain(world, translation_matrix((-collection.instance_offset)[:]))
    members = list(collection.all_objects)
    matrices.prepare(members)
    for member in members:
        placed = chain(frame, matrices.world(member))
        yield (*path, member), placed
        yield from instance_members(member, placed, matrices, (*path, member))


def with_instanced(objects: Iterable[Object]) -> set[Object]:
    """And the members of all that they instance, at any depth."""
    found = set(objects)
    contents = list({content for obj in found if (content := instanced_collection(obj))})
    for content in contents:
        found.update(content.all_objects)
        inner = {instanced_collection(member) for member in content.all_objects}
        contents += [other for other in inner if other and other not in contents]
    return found


def children_by_parent(objects: Iterable[Object]) -> dict[Object, list[Object]]:
    """`Object.children` searches the whole file each time."""
    children: dict[Object, list[Object]] = {}
    for obj in objects:
        if parent := obj.parent:
            children.setdefault(parent, []).append(obj)
    return children


def with_descendants(
    objects: Iterable[Object], children: dict[Object, list[Object]]
) -> list[Object]:
    family = list(dict.fromkeys(objects))
    seen = set(family)
    for obj in family:
        if obj in children:
            family += [child for child in children[obj] if child not in seen]
            seen.update(children[obj])
    return family


def parents_first(objects: Iterable[Object]) -> list[Object]:
    objects, depths = list(objects), {}
    for child in [obj for obj in objects if obj.parent]:
        line = list(takewhile(lambda link: link not in depths, lineage(child)))
        for link in reversed(line):
            depths[link] = depths[link.parent] + 1 if link.parent else 0
    return sorted(objects, key=lambda obj: depths.get(obj, 0)) if depths else objects


def objects_in_use() -> list[Object]:
    return [obj for obj in bpy.data.objects if obj.users]


def homes_by_object() -> dict[Object, list[Collection]]:
    """`Object.users_collection` searches the whole file each time."""
    homes: dict[Object, list[Collection]] = {}
    for collection in (*bpy.data.collections, *(scene.collection for scene in bpy.data.scenes)):
        for obj in collection.objects:
            homes.setdefault(obj, []).append(collection)
    return homes


def collections_in_use() -> set[Collection]:
    """Those that are instanced or read by a modifier, where a new object would show elsewhere."""
    targets = {ref.target for obj in bpy.data.objects for ref in references(obj)}
    used = {target for target in targets if isinstance(target, Collection)}
    return used | {child for collection in used for child in collection.children_recursive}


def collider_collections() -> set[Collection]:
    """Those that are marked by their setting or their name, and all below them."""
    marked = [c for c in bpy.data.collections if is_marked_collection(c) or names_colliders(c.name)]
    return {inner for outer in marked for inner in (outer, *outer.children_recursive)}


def simulation_collections() -> set[Collection]:
    """Those that list the rigid bodies and joints of each scene."""
    worlds = [scene.rigidbody_world for scene in bpy.data.scenes if scene.rigidbody_world]
    return {home for world in worlds for home in (world.collection, world.constraints) if home}


def is_simulated(obj: Object) -> bool:
    """Whether a running simulation would move it."""
    body = obj.rigid_body
    return bool(body and body.type == "ACTIVE" and body.enabled and not body.kinematic)


def all_members(collection: Collection) -> set[ID]:
    return {*collection.all_objects, *collection.children_recursive}


def is_linked(block: ID) -> bool:
    """From a library, so that a change would be lost on reload."""
    return bool(block.library or block.override_library)


def objects_of(block: ID) -> list[Object]:
    """An object itself, or all in a collection."""
    if isinstance(block, Collection):
        return list(block.all_objects)
    return [block] if isinstance(block, Object) else []


def constraints_of(obj: Object) -> list[Any]:
    bones = obj.pose.bones if obj.pose else ()
    return [*obj.constraints, *(constraint for bone in bones for constraint in bone.constraints)]


def references(obj: Object) -> list[Reference]:
    found = []
    if parent := obj.parent:
        found.append(Reference(obj, "parent", parent, Use.PARENT))
    if content := instanced_collection(obj):
        found.append(Reference(obj, "instance_collection", content, Use.CONTENT))
    bare = not (obj.modifiers or obj.constraints or obj.animation_data or obj.rigid_body_constraint)
    if bare and obj.type in ("MESH", "EMPTY"):
        return found
    return [*found, *_targets(obj), *_joined_bodies(obj), *_profiles(obj)]


def _targets(obj: Object) -> Iterator[Reference]:
    """Of its modifiers, constraints and drivers."""
    for holder in _holders(obj):
        values = [(key, getattr(holder, key)) for key in _pointer_keys(type(holder))]
        if isinstance(holder, bpy.types.NodesModifier) and not hasattr(holder, "properties"):
            values += [(f"[{key}]", value) for key, value in holder.items()]
        for key, value in values:
            if isinstance(value, Object | Collection) and value != obj:
                yield Reference(holder, key, value, Use.TARGET)


def _joined_bodies(obj: Object) -> Iterator[Reference]:
    for key in ("object1", "object2"):
        if body := getattr(obj.rigid_body_constraint, key, None):
            yield Reference(obj.rigid_body_constraint, key, body, Use.JOINT)


def _profiles(obj: Object) -> Iterator[Reference]:
    """What its particles scatter, and what shapes its curve or text."""
    for settings in (system.settings for system in obj.particle_systems):
        for key in ("instance_object", "instance_collection"):
            if scattered := getattr(settings, key):
                yield Reference(settings, key, scattered, Use.PROFILE)
    if obj.type in ("CURVE", "FONT"):
        for key in ("bevel_object", "taper_object", "follow_curve"):
            if profile := getattr(obj.data, key, None):
                yield Reference(obj.data, key, profile, Use.PROFILE)


def fixed_targets(obj: Object) -> set[Object]:
    """Objects that it depends on in ways that cannot be pointed at a stand-in.

    Those are the children it instances, and what its shared data and node trees name.
    """
    found = set(instanced_children(obj))
    read = (target.id for target in driver_targets(data_drivers(obj)))
    found.update(block for block in read if isinstance(block, Object) and block != obj)
    if isinstance(obj.data, Camera) and obj.data.dof and obj.data.dof.focus_object:
        found.add(obj.data.dof.focus_object)
    if not obj.modifiers:
        return found
    trees: list[NodeTree] = [
        tree for m in obj.modifiers if (tree := getattr(m, "node_group", None))
    ]
    for tree in trees:
        for node in tree.nodes:
            inner = getattr(node, "node_tree", None)
            if inner and inner not in trees:
                trees.append(inner)
            for socket in node.inputs:
                if isinstance(socket, NodeSocketObject | NodeSocketCollection):
                    found.update(objects_of(socket.default_value) if socket.default_value else ())
    return found


def material_targets(material: Material) -> set[Object]:
    """The objects that place its textures or drive its values."""
    tree = material.node_tree
    read = [target.id for target in driver_targets(drivers_of(material) + drivers_of(tree))]
    read += [getattr(node, "object", None) for node in tree.nodes] if tree else []
    return {block for block in read if isinstance(block, Object)}


def depends_on(obj: Object) -> set[Object]:
    named = {other for reference in references(obj) for other in objects_of(reference.target)}
    return named | fixed_targets(obj)


def _holders(obj: Object) -> list[Any]:
    holders = [*obj.modifiers, *constraints_of(obj)]
    if obj.type == "GPENCIL":
        holders += obj.grease_pencil_modifiers
    for holder in list(holders):
        holders += [*getattr(holder, "targets", ()), *getattr(holder, "projectors", ())]
        # Since Blender 5.2 each input of a node tree is a struct of its own.
        if inputs := getattr(getattr(holder, "properties", None), "inputs", None):
            sockets = (p for p in inputs.bl_rna.properties[1:] if p.type == "POINTER")
            holders += [getattr(inputs, socket.identifier) for socket in sockets]
    return holders + driver_targets(drivers_of(obj))


@cache
def _pointer_keys(struct: Any) -> tuple[str, ...]:
    return tuple(
        prop.identifier
        for prop in struct.bl_rna.properties
        if prop.type == "POINTER"
        and not prop.is_readonly
        and prop.fixed_type.identifier in ("Object", "Collection", "ID")
    )
