"""The Outliner's eyes and check boxes: a copy is hidden and shown when its source is."""

from collections.abc import Set
from functools import partial

from bpy.types import Collection, LayerCollection, Object

from ...access import current_layer, present
from ...write.journal import Journal
from ..stored.source_changes import SourceChanges

_SWITCHES = ("exclude", "hide_viewport")


def follow_visibility(journal: Journal, changes: SourceChanges, added: Set[Object]) -> set[Object]:
    """Returns the copies that it hid or showed."""
    _follow_collections(journal, changes)
    due = []
    for turn, token, entry in changes.entries():
        source, copy = changes.members.get(token), changes.copies[turn].get(token)
        if source and copy and not entry.detached and source.hide_get() != entry.hidden:
            due.append((turn, token, source, copy))
    for *_, copy in due[:1]:
        copy.visible_get()  # This gives all new objects their place in the view layer.
    listed, changed = set(current_layer().objects) if due else set(), set()
    for turn, token, source, copy in due:
        if source not in listed or copy not in listed:
            continue
        entries, hidden = changes.ledger.entries[turn], source.hide_get()
        entries[token] = entries[token]._replace(hidden=hidden)
        if copy in added and copy.select_get():
            copy.select_set(False)  # The next move is meant for the source.
        if copy.hide_get() != hidden:
            journal.on_failure(partial(copy.hide_set, not hidden))
            copy.hide_set(hidden)
            changed.add(copy)
    return changed


def _follow_collections(journal: Journal, changes: SourceChanges) -> None:
    """But the whole source is hidden to look at the other parts, so those stay shown."""
    layers = _layers_by_collection()
    for copies in changes.ledger.collection_copies.values():
        for source in changes.tree:
            token = changes.tokens.of(source)
            was = copies.get(token)
            image = was and changes.tokens.find(was.copy)
            if not (was and source in layers and isinstance(image, Collection) and image in layers):
                continue
            now = [getattr(layers[source], key) for key in _SWITCHES]
            for key, old, new in zip(_SWITCHES, was.hidden or now, now, strict=True):
                if old != new and not (new and getattr(layers[changes.source], key)):
                    journal.set(layers[image], key, new)
            copies[token] = was._replace(hidden=now)


def _layers_by_collection() -> dict[Collection, LayerCollection]:
    layers = [present(current_layer().layer_collection)]
    for layer in layers:
        layers += layer.children
    return {layer.collection: layer for layer in reversed(layers)}
