"""Copies of objects and collections that refer to each other as their sources do."""

from collections.abc import Callable, Iterable, Mapping

import bpy
from bpy.types import Collection, Object

from ...core.level.names import names_for_copies
from ..scene.relations import Role, references
from .journal import Journal


def copy_objects(journal: Journal, sources: Iterable[Object]) -> dict[Object, Object]:
    copies = {source: journal.made(source.copy()) for source in sources}
    for copy in copies.values():
        for reference in references(copy):
            if reference.target in copies and reference.role is not Role.PROFILE:
                journal.set(reference.holder, reference.key, copies[reference.target])
    return copies


def copy_collection(
    journal: Journal, source: Collection, member_for: Callable[[Object], Object | None]
) -> Collection:
    """The same tree of collections, outside every scene, with each object swapped or left out."""
    copy = journal.made(source.copy())
    copy.use_fake_user, copy.spirit_level_origin = False, ""
    for obj in list(copy.objects):
        copy.objects.unlink(obj)
        if member := member_for(obj):
            copy.objects.link(member)
    for child in list(copy.children):
        copy.children.unlink(child)
        copy.children.link(copy_collection(journal, child, member_for))
    return copy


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


def duplicate(journal: Journal, sources: list[Object]) -> dict[Object, Object]:
    """Copies beside their sources, named for the other side."""
    homes, in_use = homes_by_object(), collections_in_use()
    taken = {obj.name for obj in bpy.data.objects}
    longest = Object.bl_rna.properties["name"].length_max - 1
    names = names_for_copies([source.name for source in sources], taken, longest)
    copies = copy_objects(journal, sources)
    annexes: dict[Collection, Collection] = {}
    for source, copy in copies.items():
        if copy.name != names[source.name]:
            copy.name = f".{copy.session_uid}"  # Blender's choice may be the one meant for another.
    for source, copy in copies.items():
        copy.name = names[source.name]
        for home in homes.get(source, ()):
            if home in in_use or home.library:
                if home not in annexes:
                    annexes[home] = _annex(journal, home)
                home = annexes[home]
            home.objects.link(copy)
    _retarget_collections(journal, copies, annexes)
    return copies


def _annex(journal: Journal, home: Collection) -> Collection:
    annex = journal.made(bpy.data.collections.new(f"{home.name} reflected"))
    for key in (
        "hide_viewport",
        "hide_render",
        "color_tag",
        "instance_offset",
        "spirit_level_colliders",
    ):
        setattr(annex, key, getattr(home, key))
    scene = bpy.context.scene.collection
    if home in scene.children_recursive:
        scene.children.link(annex)
    else:
        annex.use_fake_user = True
    return annex


def _retarget_collections(
    journal: Journal, copies: Mapping[Object, Object], annexes: Mapping[Collection, Collection]
) -> None:
    """A Boolean that cuts with a collection goes on to cut with the copies of its objects."""
    for copy in copies.values() if annexes else ():
        for holder, key, target, role in references(copy):
            whole = (
                target in annexes and not target.children and set(target.objects) <= copies.keys()
            )
            if role is Role.TARGET and whole:
                journal.set(holder, key, annexes[target])
