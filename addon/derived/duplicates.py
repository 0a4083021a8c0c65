"""Duplicates: copies that are the user's own, beside their sources and named for the other side."""

from collections.abc import Mapping
from typing import Any

import bpy
from bpy.types import Collection, Object

from ...core.level.copy_names import names_for_copies
from ..access import current_scene
from ..scene.relations import (
    Use,
    collections_in_use,
    collider_collections,
    homes_by_object,
    references,
)
from ..settings import COLLECTION_MARK
from ..write.journal import Journal
from .copies import Copies


def duplicate(copies: Copies, sources: list[Object]) -> dict[Object, Object]:
    journal, homes, in_use = copies.journal, homes_by_object(), collections_in_use()
    taken = {obj.name for obj in bpy.data.objects}
    name_property: Any = Object.bl_rna.properties["name"]
    names = names_for_copies([s.name for s in sources], taken, name_property.length_max - 1)
    made = copies.of_objects(sources)
    for source, copy in made.items():
        if copy.name != names[source.name]:
            copy.name = f".{copy.session_uid}"  # Blender's choice may be the one meant for another.
    annexes: dict[Collection, Collection] = {}
    for source, copy in made.items():
        copy.name = names[source.name]
        for home in homes.get(source, ()):
            if (home in in_use or home.library) and home not in annexes:
                annexes[home] = _annex(journal, home)
            annexes.get(home, home).objects.link(copy)
    _retarget_collections(journal, made, annexes)
    return made


def _annex(journal: Journal, home: Collection) -> Collection:
    """For the copies of a prefab's members, which would otherwise show in all its instances."""
    annex = journal.made(bpy.data.collections.new(f"{home.name} reflected"))
    for key in ("hide_viewport", "hide_render", "color_tag", "instance_offset"):
        setattr(annex, key, getattr(home, key))
    if home in collider_collections():
        setattr(annex, COLLECTION_MARK, True)
    root = current_scene().collection
    if home in root.children_recursive:
        journal.link(root, annex)
    else:
        annex.use_fake_user = True
    return annex


def _retarget_collections(
    journal: Journal, copies: Mapping[Object, Object], annexes: Mapping[Collection, Collection]
) -> None:
    """A Boolean that cuts with a collection goes on to cut with the copies of its objects."""
    for copy in copies.values() if annexes else ():
        for holder, key, target, use in references(copy):
            whole = (
                target in annexes and not target.children and set(target.objects) <= copies.keys()
            )
            if use is Use.TARGET and whole:
                journal.set(holder, key, annexes[target])
