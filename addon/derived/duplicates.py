"""Duplicates: copies that are the user's own, beside their sources and named for the other side."""

from collections.abc import Mapping
from typing import Any

import bpy
from bpy.types import Collection, Object

from ...core.level.copy_names import names_for_copies
from ..access import current_scene, present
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
from .records import Record, Role, new_token, write_record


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
    linking = [obj.light_linking for obj in bpy.data.objects if obj.light_linking]
    lit = {home for rule in linking for home in (rule.receiver_collection, rule.blocker_collection)}
    for source, copy in made.items():
        copy.name = names[source.name]
        for home in homes.get(source, ()):
            if (home in in_use or home.library) and home not in annexes:
                annexes[home] = _annex(journal, home)
            annexes.get(home, home).objects.link(copy)
            if home in lit and home not in annexes:
                index = home.objects.find(source.name)
                state = home.collection_objects[index].light_linking.link_state
                home.collection_objects[-1].light_linking.link_state = state
        earlier = copies.origins.records.get(source)
        generation = earlier.generation + 1 if earlier else 1
        write_record(
            journal,
            copy,
            Record(new_token(), new_token(), Role.SOURCE, copy.name, generation=generation),
        )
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
        _hide_like(annex, home)
    else:
        annex.use_fake_user = True
    return annex


def _hide_like(annex: Collection, home: Collection) -> None:
    """Its home may be hidden by the view layer, or by any collection above it."""
    for view_layer in current_scene().view_layers:
        paths = [[present(view_layer.layer_collection)]]
        for path in paths:
            paths += [[*path, child] for child in path[-1].children]
        above = next(path for path in paths if path[-1].collection == home)
        own = next(path[-1] for path in paths if path[-1].collection == annex)
        own.exclude = above[-1].exclude
        own.hide_viewport = any(layer.hide_viewport for layer in above)
        for key in ("hide_viewport", "hide_render"):
            setattr(annex, key, any(getattr(layer.collection, key) for layer in above))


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
