"""Making the copies that an edit needs. Each is fresh; `settle` later finds which were there."""

from collections.abc import Callable, Hashable, Iterable, Mapping
from functools import cached_property, partial
from typing import Any, NamedTuple, TypeVar

import bpy
from bpy.types import ID, Collection, Object

from ..scene.relations import Use, references, simulation_collections, with_instanced
from ..write.journal import Journal
from .legacy import upgrade_records
from .names import keep_ending
from .records import FOLLOWED, Origins, Role, clear_record

_Block = TypeVar("_Block", bound=ID)
STORE = "Spirit Level Stand-ins"


class Derivation(NamedTuple):
    source: ID | None
    role: Role | None
    """None for a copy that is never looked for by itself, such as a member of a prefab."""
    family: str = ""
    """For one that is built from nothing, and so has no source to take it from."""
    redo: Callable[[Any], ID] | None = None
    """Derives from another block likewise. For a mirror that does not quite undo itself."""
    side: str = ""
    """Images of one source are reused for each other only where this agrees."""


class Copies:
    """All that one edit derives, those of the prefabs inside it included."""

    def __init__(
        self, journal: Journal, originals: Iterable[Object] | None = None, followed: bool = False
    ) -> None:
        """`originals` are given by an edit that duplicates: its copies share nothing with them.

        `followed` says that the duplicates will be kept in step with them.
        """
        upgrade_records(journal)
        self.for_duplicates = originals is not None
        self._originals, self._purpose = list(originals or ()), FOLLOWED if followed else ""
        self.journal, self.origins = journal, Origins()
        self.fresh: dict[ID, Derivation] = {}
        self.changed: dict[ID, None] = {}
        """What was there before and is changed in place."""
        self.data_in_use = {obj.data for obj in bpy.data.objects if obj.users}
        """As the edit began."""
        self._results: dict[tuple[ID | None, Hashable], Any] = {}
        self._shared: dict[ID, None] = {}
        self._backstage: dict[Object, None] = {}

    def of(
        self,
        source: _Block,
        role: Role | None = None,
        redo: Callable[[ID], ID] | None = None,
        side: str = "",
    ) -> _Block:
        copy: Any = self.journal.made(source.copy())
        keep_ending(copy, source.name)
        clear_record(copy)
        copy.use_fake_user = False
        self._put(self.fresh, copy, Derivation(source, role, redo=redo, side=side))
        return copy

    def built(self, block: _Block, role: Role, family: str = "") -> _Block:
        """Takes charge of a new block that is no copy of any other."""
        clear_record(self.journal.made(block))
        self._put(self.fresh, block, Derivation(None, role, family))
        return block

    def once(self, source: ID | None, change: Hashable, make: Callable[[], _Block]) -> _Block:
        """All that need the same change of the same source share the result."""
        if (source, change) not in self._results:
            self._put(self._results, (source, change), result := make())
            for block in filter(None, (source, result)):
                self._put(self._shared, block, None)
        return self._results[source, change]

    def may_change_in_place(self, block: ID) -> bool:
        """Not where its mirror image may exist already, which its users should then share."""
        return block not in self._shared and len(self.origins.relatives(block)) < 2

    def note_changed(self, blocks: Iterable[ID]) -> None:
        new = dict.fromkeys(block for block in blocks if block not in self.changed)
        self.journal.on_failure(lambda: [self.changed.pop(block, None) for block in new])
        self.changed |= new

    def of_objects(
        self, sources: Iterable[Object], role: Role | None = None
    ) -> dict[Object, Object]:
        """In no collection, and referring to each other as their sources do."""
        copies = {source: self.of_unlinked(source, role) for source in sources}
        self.tie(copies)
        for copy in copies.values():
            self._put(self._backstage, copy, None)
        return copies

    def of_unlinked(self, source: Object, role: Role | None = None) -> Object:
        """Blender adds the copy of a rigid body to the simulation, where it would collide."""
        copy = self.of(source, role)
        if copy.rigid_body or copy.rigid_body_constraint:
            for home in self._simulations:
                if home.objects.get(copy.name) == copy:
                    home.objects.unlink(copy)
        return copy

    def tie(self, copies: Mapping[Object, Object]) -> None:
        """Makes fresh copies of objects refer to each other as their sources do."""
        for copy in copies.values():
            for holder, key, target, use in references(copy):
                if target in copies and use is not Use.PROFILE:
                    self.journal.set(holder, key, copies[target])

    def of_collection(
        self, source: Collection, member_for: Callable[[Object], Object | None], role: Role | None
    ) -> Collection:
        """The same tree of collections, outside every scene, with its objects swapped."""
        copy = self.of(source, role)
        for obj in list(copy.objects):
            copy.objects.unlink(obj)
            if member := member_for(obj):
                copy.objects.link(member)
        for child in list(copy.children):
            copy.children.unlink(child)
            copy.children.link(self.of_collection(child, member_for, None))
        return copy

    def store(self, block: Object | Collection) -> None:
        """Keeps it in the file but outside every scene. Being a modifier's target would not."""
        store = bpy.data.collections.get((STORE, None))
        if store is None:
            store = self.journal.made(bpy.data.collections.new(STORE))
            store.use_fake_user = True
        self.journal.link(store, block)

    def side_of(self, obj: Object) -> str:
        """A prefab's parts and stand-ins share no data with the followed copies in the level.

        Nobody can select them, so Set Origin on such a copy would shift them all unseen.
        """
        return " backstage" if self._purpose and obj in self._backstage else ""

    def image_key(self, block: ID, family: str) -> str:
        """What a fresh image of a block of this family shares with all that could serve for it."""
        return family + self.fresh[block].side + self._purpose

    def is_stand_in(self, block: ID) -> bool:
        derivation = self.fresh.get(block)
        return derivation.role is Role.STAND_IN if derivation else self.origins.is_stand_in(block)

    @cached_property
    def in_originals(self) -> set[ID | None]:
        """The data and prefabs of the objects that are duplicated."""
        parts = with_instanced(self._originals)
        return {block for part in parts for block in (part.data, part.instance_collection)}

    @cached_property
    def _simulations(self) -> set[Collection]:
        return simulation_collections()

    def _put(self, table: dict[Any, Any], key: Hashable, value: object) -> None:
        if key not in table:
            self.journal.on_failure(partial(table.pop, key, None))
            table[key] = value
