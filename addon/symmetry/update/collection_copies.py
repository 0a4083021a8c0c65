"""The collections of one part: the source's tree, once more."""

from itertools import count

import bpy
from bpy.types import Collection

from ....core.scene.marks import name_stem, names_colliders
from ...access import current_scene
from ...derived.duplicates import hide_like
from ...derived.tokens import note_name
from ...scene.relations import collider_collections, is_linked
from ...settings.common import COLLECTION_MARK
from ...write.journal import Journal
from ..stored.ledger import CollectionCopy
from ..stored.source_changes import SourceChanges, collection_settings
from ..stored.sources import tree_of
from .transfer import set_custom


class CollectionCopies:
    def __init__(self, journal: Journal, changes: SourceChanges, turn: int) -> None:
        self._journal, self._changes, self._turn = journal, changes, turn
        self._known = changes.ledger.collection_copies.setdefault(turn, {})
        self.images: dict[Collection, Collection] = {}

    def follow(self) -> None:
        """A name, setting or place that the user gave one stays until the source's changes."""
        tree = self._changes.tree
        new = [source for source in tree if self._find_or_make(source)]
        for source in tree:
            self._follow(source, [parent for parent in tree if source.name in parent.children])
        shown = set(tree_of(current_scene().collection)) if new else set()
        for source in new:
            if {source, self.images[source]} <= shown:
                hide_like(self.images[source], source, inherited=False)

    def prune(self) -> None:
        """Deletes the copies of collections that are gone, unless they still hold anything."""
        current = {self._token(source) for source in self.images}
        stale = {token: self._image(token) for token in self._known.keys() - current}
        doomed = {image for image in stale.values() if image}
        if doomed:
            users = bpy.data.user_map(subset=list(doomed), value_types={"OBJECT"})
            idle = self._journal.discarded | doomed
            doomed = {
                image
                for image in doomed
                if idle >= {*image.all_objects, *image.children_recursive, *users[image]}
            }
        self._journal.discard(doomed)
        for token, image in stale.items():
            if image is None or image in doomed:
                del self._known[token]

    def _token(self, collection: Collection) -> str:
        return self._changes.tokens.written(self._journal, collection)

    def _image(self, token: str) -> Collection | None:
        found = token in self._known and self._changes.tokens.find(self._known[token].copy)
        return found if isinstance(found, Collection) else None

    def _find_or_make(self, source: Collection) -> bool:
        token = self._token(source)
        image = self._image(token)
        self.images[source] = made = image or self._journal.made(bpy.data.collections.new(".new"))
        if image is None:
            settings = collection_settings(made)
            self._known[token] = CollectionCopy(self._token(made), made.name, "", [], settings)
        return image is None

    def _follow(self, source: Collection, parents: list[Collection]) -> None:
        journal, image, token = self._journal, self.images[source], self._token(source)
        was, wish = self._known[token], self._wished_name(source)
        name = was.name
        if wish != was.wished_name and image.name == name:
            journal.set(image, "name", name := _free_name(wish, image))
            note_name(journal, image)
        settings = self._follow_settings(source, was.settings)
        above = [self._token(parent) for parent in parents]
        for old in filter(None, map(self._image, set(was.parents) - set(above))):
            if image.name in old.children:
                journal.unlink(old, image)
        homes = [self.images[p] for p in parents if self._token(p) not in was.parents]
        if not image.users:
            homes = [self.images[parent] for parent in parents] or [_home_of(source)]
        for home in homes:
            if image.name not in home.children:
                journal.link(home, image)
        self._known[token] = CollectionCopy(was.copy, name, wish, above, settings, was.hidden)

    def _follow_settings(self, source: Collection, was: dict[str, object]) -> dict[str, object]:
        image = self.images[source]
        settings = collection_settings(source)
        if source == self._changes.source and source in collider_collections():
            settings[COLLECTION_MARK] = True
        for key in sorted({*was, *settings}):
            value, is_custom = settings.get(key), key.startswith("[")
            if is_custom and isinstance(value, str):
                settings[key] = value = self._changes.counterparts.of_text(value, self._turn)
            if value == was.get(key):
                continue
            if is_custom:
                entry = None if value is None else (value, None)
                set_custom(self._journal, image, key[1:-1], entry)
            else:
                self._journal.set(image, key, value)
        return settings

    def _wished_name(self, source: Collection) -> str:
        name = self._changes.recipe.teams.name(source.name, self._turn)
        plain = name == source.name and source == self._changes.source and not names_colliders(name)
        stem = name_stem(name)
        return f"{stem} Mirror{name[len(stem) :]}" if plain else name


def _free_name(wish: str, image: Collection) -> str:
    """Blender would take the name from its holder, or not, depending on its version."""
    names = (f"{name_stem(wish)[:55]}.{number:03}" if number else wish for number in count())
    return next(n for n in names if bpy.data.collections.get((n, None)) in (None, image))


def _home_of(source: Collection) -> Collection:
    root = current_scene().collection
    parents = (c for c in tree_of(root) if source.name in c.children and not is_linked(c))
    return next(parents, root)
