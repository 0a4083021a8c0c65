"""Duplicates: copies that are the user's own, beside their sources and named for the other side."""

from collections.abc import Mapping, Set

import bpy
from bpy.types import Collection, Object

from ...core.progress import Steps, each
from ...core.symmetry.copy_names import names_for_copies
from ..access import current_scene, present
from ..scene.relations import (
    Use,
    collections_in_use,
    collider_collections,
    homes_by_object,
    references,
)
from ..settings.common import COLLECTION_MARK
from ..write.journal import Journal
from .copies import Copies
from .names import longest_name, rename
from .node_targets import expose_targets
from .records import Record, Role, new_token, write_record


def duplicate_in_steps(
    copies: Copies, sources: list[Object], apart: Set[Collection]
) -> Steps[tuple[dict[Object, Object], dict[Collection, Collection]]]:
    """Each source's copy, and the annexes. With `apart`, those are the only homes."""
    journal, homes = copies.journal, homes_by_object()
    # Only the copying pauses: once copies are in the scene, each pause rebuilds Blender's graph.
    made = dict(zip(sources, (yield from each(copies.of_unlinked, sources)), strict=True))
    expose_targets(copies, made.values())
    copies.tie(made)
    annexes: dict[Collection, Collection] = {}
    in_use, lit = (set(), set()) if apart else (collections_in_use(), light_linking_collections())
    if not apart:
        names = names_for_copies([source.name for source in sources], _taken(made), longest_name())
        rename(journal, {copy: names[source.name] for source, copy in made.items()})
    for source, copy in made.items():
        for home in homes.get(source, ()):
            if apart and home not in apart:
                continue
            if home not in annexes and apart:
                annexes[home] = journal.made(bpy.data.collections.new(".annex"))
            elif home not in annexes and (home in in_use or home.library):
                annexes[home] = _annex(journal, home)
            annexes.get(home, home).objects.link(copy)
            if home in lit and home not in annexes:
                light_last_like(home, source)
        earlier = copies.origins.records.get(source)
        generation = earlier.generation + 1 if earlier else 1
        record = Record(new_token(), new_token(), Role.SOURCE, copy.name, generation=generation)
        write_record(journal, copy, record)
    if annexes:
        _retarget_collections(journal, made, annexes)
    return made, annexes


def light_linking_collections() -> set[Collection]:
    rules = [obj.light_linking for obj in bpy.data.objects if obj.light_linking]
    return {c for rule in rules for c in (rule.receiver_collection, rule.blocker_collection) if c}


def light_last_like(home: Collection, source: Object) -> None:
    """Includes or excludes the collection's newest object as it does `source`."""
    state = home.collection_objects[home.objects.find(source.name)].light_linking.link_state
    home.collection_objects[-1].light_linking.link_state = state


def _taken(made: Mapping[Object, Object]) -> set[str]:
    return set(bpy.data.objects.keys()) - {copy.name for copy in made.values()}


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
        hide_like(annex, home)
    else:
        annex.use_fake_user = True
    return annex


def hide_like(annex: Collection, home: Collection, inherited: bool = True) -> None:
    """As the view layers hide its home, and with `inherited` as any collection above that does."""
    for view_layer in current_scene().view_layers:
        paths = [[present(view_layer.layer_collection)]]
        for path in paths:
            paths += [[*path, child] for child in path[-1].children]
        above = next(path for path in paths if path[-1].collection == home)
        above = above if inherited else above[-1:]
        own = next(path[-1] for path in paths if path[-1].collection == annex)
        own.exclude = above[-1].exclude
        own.hide_viewport = any(layer.hide_viewport for layer in above)
        for key in ("hide_viewport", "hide_render"):
            setattr(annex, key, any(getattr(layer.collection, key) for layer in above))


def _retarget_collections(
    journal: Journal, copies: Mapping[Object, Object], annexes: Mapping[Collection, Collection]
) -> None:
    """A Boolean that cuts with a collection goes on to cut with the copies of its objects."""
    for copy in copies.values():
        for holder, key, target, use in references(copy):
            whole = (
                target in annexes and not target.children and set(target.objects) <= copies.keys()
            )
            if use is Use.TARGET and whole:
                journal.set(holder, key, annexes[target])
