"""Updating one part of a symmetric level: the copies of one turn."""

from collections.abc import Iterable, Mapping, Set
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property

from bpy.types import ID, Collection, Object

from ....core.progress import Steps, portion
from ...access import current_scene
from ...derived.duplicates import light_linking_collections
from ...mirror.request import Result
from ...notes import Note
from ...scene.relations import (
    collections_in_use,
    collider_collections,
    is_linked,
    simulation_collections,
)
from ...write.accepted import accept_among_copies
from ...write.journal import Journal
from ..stored.aspects import HOMES, PLACEMENT
from ..stored.copy_digests import CopyDigests, Digested
from ..stored.ledger import NAME, NO_SOURCE, CopyEntry, Requirement
from ..stored.source_changes import SourceChanges, closure
from .collection_copies import CollectionCopies
from .expected_copies import expected_copies
from .merging import Merger, move_homes
from .plain_moves import PlainMoves, axes_key


@dataclass
class Tally:
    """What the parts of one update have done."""

    added: set[Object] = field(default_factory=set)
    changed: set[Object] = field(default_factory=set)
    failed: set[str] = field(default_factory=set)
    """The sources that got no image."""
    made: set[ID] = field(default_factory=set)
    spare: set[ID] = field(default_factory=set)
    """Blocks of ours that are to go unless something uses them."""
    successors: dict[ID, ID] = field(default_factory=dict)
    """For a copy's former data or prefab, what it has now."""
    notes: list[Note] = field(default_factory=list)
    edit_notes: list[tuple[Object, Note]] = field(default_factory=list)
    """Each with its copy, which has no final name yet."""


class Part:
    def __init__(
        self, journal: Journal, changes: SourceChanges, prints: CopyDigests, turn: int, tally: Tally
    ) -> None:
        self._journal, self._changes, self._prints = journal, changes, prints
        self._turn, self._tally = turn, tally
        self._links = changes.ledger.links.setdefault(turn, {})
        self._copies = changes.copies.setdefault(turn, {})
        self._homes: dict[str, list[Collection]] = {}
        """Of the copies that this update has served."""
        self._wanted: dict[str, bool] = {}
        """For each source, whether this part has a copy of it."""
        self._resets: Set[str] = set()
        self._restored: Set[str] = set()
        """Of the resets, those whose copy had been deleted."""
        self._merger = Merger(journal, changes.tokens, prints)
        self.branches = CollectionCopies(journal, changes, turn)

    def update(self, needs: Mapping[str, Requirement], resets: Set[str]) -> Steps[None]:
        """`resets` are the sources whose copies lose their own edits."""
        changes = self._changes
        self.branches.follow()
        for image in self.branches.images.values():
            self._prints.add_lasting(image)
        self._wanted = {token: self._turn in need.turns for token, need in needs.items()}
        self._resets, self._restored = resets, resets - self._copies.keys()
        batch = closure(self._after_plain_moves(), changes.users)
        while served := self._to_serve(batch):
            altered = yield from self._serve(served)
            # What was only brought along has changed after all, so its other users must follow.
            if (wider := closure(altered - batch, changes.users)) <= served:
                break
            batch |= wider

    def _after_plain_moves(self) -> set[str]:
        """Returns the sources that need a fresh image."""
        changes, sources = self._changes, self._changes.ledger.sources
        renamed = {
            token
            for token in changes.changed & sources.keys()
            if sources[token].stamp[1:] == changes.stamps[token][1:]
            and changes.ledger.recipe == changes.recipe.stamp
        }
        rejudged = {
            token
            for token, wanted in self._wanted.items()
            if wanted != (token in self._links and NO_SOURCE not in self._links[token].conflicts)
        }
        moves = PlainMoves(self._journal, changes, self._prints, self._turn)
        rejudged |= {token for turn, token in changes.orphans if turn == self._turn}
        candidates = changes.changed - renamed - rejudged - self._resets
        moved = {token for token in candidates if moves.carry_out(token, self._wanted)}
        self._tally.changed.update(self._copies[token] for token in moved)
        stale = (candidates - moved) | rejudged | self._resets | moves.left_behind(moved)
        return stale | self._borrowers(stale)

    def _borrowers(self, stale: Set[str]) -> set[str]:
        """Of a mirrored pair of meshes or prefabs in the source, each serves the other's copies."""
        members = self._changes.members
        lent = {block for token in stale for block in _contents(members[token]) if block}
        return {
            token
            for token, copy in (self._copies.items() if lent else ())
            if token in members and token not in stale
            for own, model in zip(_contents(copy), _contents(members[token]), strict=True)
            if own != model and own in lent
        }

    def _to_serve(self, batch: Set[str]) -> set[str]:
        """With all that they hang on, since an image is made relative to its parent's."""

        def has_place(token: str) -> bool:
            return self._wanted[token] and (token in self._copies or token not in self._links)

        return set(filter(has_place, closure(filter(has_place, batch), self._changes.uses)))

    def _serve(self, tokens: Set[str]) -> Steps[set[str]]:
        """Returns the sources whose image is not what it was."""
        changes, tally = self._changes, self._tally
        sources = [obj for token, obj in changes.members.items() if token in tokens]
        making = expected_copies(self._journal, changes, self._turn, sources, self.branches.images)
        result = yield from portion(making, 0.0, 0.7)
        tally.made |= result.made
        tally.spare |= result.made
        for obj, fault in result.left.items():
            tally.failed.add(changes.token_of[obj])
            tally.notes.append(fault.note(obj.name, "has no image"))
        new = {s: i for s, i in result.images.items() if changes.token_of[s] not in self._copies}
        for source, image in new.items():
            self._links[changes.token_of[source]] = CopyEntry(self._prints.add_lasting(image))
        names, altered = {image.name: source for source, image in result.images.items()}, set()
        for done, (source, image) in enumerate(result.images.items()):
            token = changes.token_of[source]
            base = self._links[token].packed_base
            self._take_image(token, image, result)
            if base != self._links[token].packed_base:
                altered.add(token)
            yield 0.7 + 0.3 * done / len(result.images)
        for note in result.notes:
            if note.name in names:
                tally.edit_notes.append((self._copies[changes.token_of[names[note.name]]], note))
            else:
                tally.notes.append(note)
        accept_among_copies(self._journal, current_scene(), new)
        _show_like_sources(new)
        return altered

    def _take_image(self, token: str, image: Object, result: Result) -> None:
        link, homes = self._links[token], self._homes_for(self._changes.members[token])
        if link.detached:
            return
        theirs, carrier = self._prints.read(image, homes), result.carriers.get(image)
        conflicts: set[str] = set()
        if token in self._copies:
            conflicts = self._merge(token, image, theirs, homes)
            conflicts |= {NAME}.intersection(link.conflicts)  # Naming settles that one later.
        else:
            self._copies[token] = image
            self._tally.added.add(image)
            self._rehome(token, (), homes)
        copy = self._copies[token]
        self._tally.spare.discard(copy)
        if carrier and copy.parent == carrier:
            move_homes(self._journal, carrier, (), dict.fromkeys(homes.keys() - self._simulations))
        axes = axes_key(result.axes.get(image))
        link = link._replace(axes=axes, conflicts=(*sorted(conflicts),))
        self._links[token] = link.with_base(theirs.digests)

    def _merge(
        self, token: str, image: Object, theirs: Digested, homes: dict[Collection, Object | None]
    ) -> set[str]:
        link, old, tally = self._links[token], self._copies[token], self._tally
        old_homes, had = self._homes.get(token) or self._changes.homes.get(old, []), _contents(old)
        readings = self._prints.read(old, old_homes), theirs
        merged = self._merger.merge(
            old, image, readings, link.base, link.conflicts, self._overruled(token, *readings)
        )
        self._copies[token] = merged.copy
        if HOMES in merged.followed:
            self._rehome(token, old_homes, homes)
        else:
            self._homes[token] = old_homes
        tally.spare |= merged.dropped
        if merged.followed:
            tally.changed.add(merged.copy)
        pairs = zip(had, _contents(merged.copy), strict=True)
        tally.successors |= {a: b for a, b in pairs if a and b and a != b}
        return merged.conflicts

    def _overruled(self, token: str, mine: Digested, theirs: Digested) -> set[str]:
        """What was reset, and what changed only because another copy was deleted."""
        if token in self._resets:
            return {*mine.digests, *theirs.digests}
        restored = {self._copies.get(other) for other in self._restored}
        cut_off = {aspect for aspect, blocks in theirs.reached.items() if blocks & restored}
        is_orphan = (self._turn, token) in self._changes.orphans
        return cut_off | PLACEMENT.keys() if is_orphan else cut_off

    def _rehome(
        self, token: str, old: Iterable[Collection], new: dict[Collection, Object | None]
    ) -> None:
        move_homes(self._journal, self._copies[token], old, new)
        self._homes[token] = list(new)

    def _homes_for(self, source: Object) -> dict[Collection, Object | None]:
        """The images of its collections, and those outside the source that give it a job."""
        homes: dict[Collection, Object | None] = {}
        for home in self._changes.homes[source]:
            if home in self.branches.images:
                homes[self.branches.images[home]] = None
            elif home in self._lit:
                homes[home] = source
            elif home in self._simulations or home in self._collider_homes:
                homes[home] = None
        return homes

    @cached_property
    def _simulations(self) -> set[Collection]:
        return simulation_collections()

    @cached_property
    def _lit(self) -> set[Collection]:
        return {home for home in light_linking_collections() if not is_linked(home)}

    @cached_property
    def _collider_homes(self) -> set[Collection]:
        return {
            home for home in collider_collections() - collections_in_use() if not is_linked(home)
        }


def _contents(obj: Object) -> tuple[ID | None, ...]:
    return obj.data, obj.instance_collection, obj.animation_data and obj.animation_data.action


def _show_like_sources(copies: Mapping[Object, Object]) -> None:
    """Hidden with them, but not selected with them: the next move is meant for the source."""
    for source, copy in copies.items():
        if source.hide_get() or source.select_get():
            copy.visible_get()  # Gives a new object its place in the view layer, if it has one.
            with suppress(RuntimeError):
                copy.select_set(False)
                copy.hide_set(source.hide_get())
