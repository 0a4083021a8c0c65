"""A source beside its ledger: what has changed since the last update. It writes nothing."""

from collections.abc import Iterable, Iterator, Mapping, Set
from functools import cached_property
from typing import Any

from bpy.types import ID, Collection, Material, Mesh, Object

from ...access import symmetry_settings
from ...derived.duplicates import light_linking_collections
from ...derived.fingerprints import digest
from ...derived.records import token_on
from ...derived.tokens import Tokens
from ...notes import Note
from ...scene.relations import homes_by_object
from ...settings.common import COLLECTION_MARK
from .adoption import ledger_of_duplicate
from .aspects import label_of
from .counterparts import Counterparts
from .ledger import NO_SOURCE, CopyEntry, Stamp, read_ledger
from .recipe import options_in, recipe_of, team_words
from .resting import placed, resting_world
from .shapes import points_of
from .sightings import unpacked
from .sources import taking_part, tree_of
from .stamps import Stamper

_COLLECTION_SETTINGS = ("hide_viewport", "hide_render", "hide_select", "color_tag", COLLECTION_MARK)
# Copies share these, so only which one it is matters.
SHARED_TYPES = frozenset({
    "BRUSH", "CACHEFILE", "FONT", "IMAGE", "LIBRARY", "LINESTYLE", "MASK", "MATERIAL", "MOVIECLIP",
    "PALETTE", "PARTICLE", "SCENE", "SCREEN", "SOUND", "TEXT", "TEXTURE", "WINDOWMANAGER",
    "WORKSPACE", "WORLD",
})  # fmt: skip
# A texture may have shaped a copy whose modifiers had to be applied.
_BY_NAME = SHARED_TYPES - {"TEXTURE"}


def collection_settings(collection: Collection) -> dict[str, object]:
    """What its copies take from it: some settings, and its custom numbers and texts."""
    custom = {
        key: value for key, value in collection.items() if isinstance(value, str | float | int)
    }
    own = {
        f"[{key}]": custom[key] for key in sorted(custom) if key not in collection.bl_rna.properties
    }
    return {**{key: getattr(collection, key) for key in _COLLECTION_SETTINGS}, **own}


def closure(start: Iterable[str], edges: Mapping[str, Set[str]]) -> set[str]:
    """These, and all that they lead to at any remove."""
    found = list(start)
    seen = set(found)
    for token in found:
        further = edges.get(token, set()) - seen
        found += further
        seen |= further
    return seen


class SourceChanges:
    def __init__(self, source: Collection) -> None:
        settings = symmetry_settings(source)
        self.source, self.recipe = source, recipe_of(options_in(settings), team_words(settings))
        self.tokens = tokens = Tokens()
        ledger = read_ledger(source)
        is_own = ledger.owner == token_on(source) and tokens.find(ledger.owner) == source
        self.ledger = ledger if is_own else ledger_of_duplicate(source, ledger, tokens)
        collections = (b for own in self.ledger.collection_copies.values() for b in own.values())
        images = {c for b in collections if isinstance(c := tokens.find(b.copy), Collection)}
        self.tree = tree_of(source, images)
        self._places = {collection: tokens.of(collection) for collection in self.tree}
        objects = list({obj: None for collection in self.tree for obj in collection.objects})
        tokens.near = self._near = {*objects, *(obj for image in images for obj in image.objects)}
        self.copies = {turn: self._copies_in(turn) for turn in self.ledger.entries}
        """By turn and source. Those that were deleted are absent."""
        ours = {copy for own in self.copies.values() for copy in own.values()}
        ours |= {copy.parent for copy in ours if copy.parent and tokens.is_copy(copy.parent)}
        self.members = {tokens.of(obj): obj for obj in taking_part(objects) if obj not in ours}
        self.token_of: dict[ID, str] = {obj: token for token, obj in self.members.items()}
        self.reached: set[ID] = set()
        """All that the sources lead to. This and the next two are filled in as they are read."""
        self.users: dict[str, set[str]] = {}
        self.uses: dict[str, set[str]] = {}
        self._by_name = ours | light_linking_collections()
        self._forget_lost_parts()
        self.counterparts = Counterparts(self.recipe.teams, frozenset({*self.tree, *images}))
        self.orphans = set(self._orphans())
        """By turn and source, the copies whose parent was deleted, which made them jump."""
        stamper = Stamper(self.tree, self._identify)
        self.stamps = {t: self._stamp(t, obj, stamper) for t, obj in self.members.items()}

    @cached_property
    def homes(self) -> dict[Object, list[Collection]]:
        return homes_by_object()

    @cached_property
    def tree_stamp(self) -> str:
        return digest([(c.name, c.children.keys(), collection_settings(c)) for c in self.tree])

    @property
    def has_same_recipe(self) -> bool:
        return self.ledger.recipe == self.recipe.stamp

    @cached_property
    def changed(self) -> set[str]:
        """The sources that are not as the ledger has them."""
        known = self.ledger.sources if self.has_same_recipe and not self.ledger.is_foreign else {}
        changed = {
            t for t, stamp in self.stamps.items() if t not in known or known[t].stamp != stamp
        }
        twins = (
            twin for t in changed | self.gone if t in known for twin in known[t].required.twins
        )
        return changed | (self.members.keys() & set(twins)) | {token for _, token in self.orphans}

    @cached_property
    def gone(self) -> set[str]:
        return self.ledger.sources.keys() - self.members.keys()

    @property
    def outdated_names(self) -> list[str]:
        """Of the source objects with changes that their copies lack."""
        changed = (self.stamps[token].name for token in closure(self.changed, self.users))
        return sorted([*changed, *(self.ledger.sources[token].stamp.name for token in self.gone)])

    @property
    def is_current(self) -> bool:
        same = self.has_same_recipe and self.ledger.tree == self.tree_stamp
        return same and not (self.changed or self.gone)

    def count_sharing_as_changed(self) -> None:
        """Copies that release 1.1 left with their source's data look right, but need their own."""
        self.changed.update(self.members.keys() & self.ledger.sharing)

    def entries(self) -> Iterator[tuple[int, str, CopyEntry]]:
        for turn, own in self.ledger.entries.items():
            yield from ((turn, token, entry) for token, entry in list(own.items()))

    def conflict_notes(self) -> list[Note]:
        found = []
        for turn, token, entry in self.entries():
            copy = self.copies[turn].get(token)
            if entry.detached:
                continue
            if copy is None:
                if token in self.members and not self._was_joined(turn, entry):
                    found.append(
                        Note(
                            self.members[token].name,
                            "has a copy that was deleted; Reset brings it back",
                        )
                    )
            elif NO_SOURCE in entry.conflicts:
                text = (
                    "is no longer the copy of anything, and was kept because it is edited or in use"
                )
                found.append(Note(copy.name, text))
            elif entry.conflicts:
                text = "keeps its own edit, though its source has changed too"
                found.append(Note(copy.name, text, True, ", ".join(map(label_of, entry.conflicts))))
        return sorted(set(found))

    def _was_joined(self, turn: int, entry: CopyEntry) -> bool:
        """Whether a copy that is gone still shows, as a part of another."""
        seen = unpacked(entry.copy_seen or entry.image_seen)
        if seen is None:
            return False
        return any(
            seen.lies_in(placed(points_of(copy), resting_world(copy)))
            for token, copy in self.copies[turn].items()
            if token in self.members and _vertex_count(copy) > _vertex_count(self.members[token])
        )

    def _copies_in(self, turn: int) -> dict[str, Object]:
        found = (
            (token, self.tokens.find(entry.copy))
            for token, entry in self.ledger.entries[turn].items()
        )
        # Whatever points at a deleted object keeps it in the file, in no collection.
        return {
            token: copy
            for token, copy in found
            if isinstance(copy, Object) and (copy in self._near or copy in self.homes)
        }

    def _forget_lost_parts(self) -> None:
        """A part that was deleted whole, or not appended, is made anew."""
        for turn, copies in self.copies.items():
            root = self.ledger.collection_copies.get(turn, {}).get(self.ledger.owner)
            lost = self.ledger.entries[turn].keys() - copies.keys()
            uprooted = root and not self.tokens.find(root.copy)
            if uprooted:
                self.ledger.tree = ""
            if uprooted or (len(lost) > 1 and not copies):
                for token in lost:
                    del self.ledger.entries[turn][token]
                    self.ledger.sources.pop(token, None)

    def _orphans(self) -> Iterator[tuple[int, str]]:
        for turn, copies in self.copies.items():
            entries = self.ledger.entries[turn]
            lost = {self.members.get(token) for token in entries.keys() - copies.keys()} - {None}
            if not lost:
                continue
            for token, copy in copies.items():
                has_lost = token in self.members and self.members[token].parent in lost
                if has_lost and not copy.parent and not entries[token].detached:
                    yield turn, token

    def _identify(self, block: Any) -> str | None:
        if isinstance(block, Material):
            others = (self.counterparts.of(block, turn) for turn in self.recipe.symmetry.turns)
            return repr([material.name_full for material in (block, *others)])
        named = block in self.token_of or block in self._by_name or block.id_type in _BY_NAME
        return block.name_full if named else None

    def _stamp(self, token: str, obj: Object, stamper: Stamper) -> Stamp:
        homes = (*sorted([self._places.get(home) or home.name for home in self.homes[obj]]),)
        place, rest, reached = stamper.stamp(obj, homes)
        if others := self._other_prefabs(reached):
            contents, behind_them = stamper.of_blocks(others)
            rest, reached = digest((rest, contents)), reached | behind_them
        self.reached |= reached
        for block in reached:
            if block in self.token_of and block != obj:
                self.users.setdefault(self.token_of[block], set()).add(token)
                self.uses.setdefault(token, set()).add(self.token_of[block])
        return Stamp(obj.name, place, rest)

    def _other_prefabs(self, blocks: Set[ID]) -> set[Collection]:
        """What the other teams show in place of the prefabs among these."""
        prefabs = [block for block in blocks if isinstance(block, Collection)]
        turns = self.recipe.symmetry.turns
        return {self.counterparts.of(prefab, turn) for prefab in prefabs for turn in turns} - blocks


def _vertex_count(obj: Object) -> int:
    return len(obj.data.vertices) if isinstance(obj.data, Mesh) else 0
