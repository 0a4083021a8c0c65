"""Updating one part of a symmetric level: the copies of one turn."""

from collections.abc import Mapping, Set
from functools import partial

from bpy.types import ID, Object

from ....core.progress import Steps, each, portion
from ...mirror.request import Result
from ...notes import Note
from ...scene.relations import parents_first
from ...write.journal import Journal
from ..stored.aspects import PLACEMENT
from ..stored.copy_digests import CopyDigests
from ..stored.ledger import DATA_NAME, NAME, NO_SOURCE, CopyEntry, Requirement
from ..stored.source_changes import SourceChanges, closure
from .collection_copies import CollectionCopies
from .expected_copies import expected_copies
from .following import Courses, Pair
from .homes import CopyHomes
from .joins import copies_to_keep_apart, tie_to
from .merging import Merged, Merger
from .plain_moves import PlainMoves, axes_key
from .tally import Tally


class Part:
    def __init__(
        self,
        journal: Journal,
        changes: SourceChanges,
        digests: CopyDigests,
        turn: int,
        tally: Tally,
    ) -> None:
        self._journal, self._changes, self._digests = journal, changes, digests
        self._turn, self._tally = turn, tally
        self._entries = changes.ledger.entries.setdefault(turn, {})
        self._copies = changes.copies.setdefault(turn, {})
        self._wanted: dict[str, bool] = {}
        """For each source, whether this part has a copy of it."""
        self._resets: Set[str] = set()
        self._restored: Set[str] = set()
        """Of the resets, those whose copy had been deleted."""
        self.collections = CollectionCopies(journal, changes, turn)
        self._homes = CopyHomes(journal, changes, self.collections.images)

    def update(self, required: Mapping[str, Requirement], resets: Set[str]) -> Steps[None]:
        """`resets` are the sources whose copies lose their own edits."""
        changes = self._changes
        self.collections.follow()
        for image in self.collections.images.values():
            self._digests.add_lasting(image)
        self._wanted = {token: self._turn in own.turns for token, own in required.items()}
        self._resets, self._restored = resets, resets - self._copies.keys()
        self._lose_sight_of_deleted()
        batch = closure(self._after_plain_moves(), changes.users)
        while served := self._to_serve(batch):
            altered = yield from self._serve(served)
            # What was only brought along has changed after all, so its other users must follow.
            if (wider := closure(altered - batch, changes.users)) <= served:
                break
            batch |= wider

    def _after_plain_moves(self) -> set[str]:
        """Returns the sources whose image must be made."""
        changes, sources = self._changes, self._changes.ledger.sources
        renamed = {
            token
            for token in changes.changed & sources.keys()
            if sources[token].stamp[1:] == changes.stamps[token][1:]
            and changes.ledger.recipe == changes.recipe.stamp
        }.difference(changes.ledger.sharing)
        rejudged = {
            token
            for token, wanted in self._wanted.items()
            if wanted
            != (token in self._entries and NO_SOURCE not in self._entries[token].conflicts)
        }
        moves = PlainMoves(self._journal, changes, self._digests, self._turn)
        rejudged |= {token for turn, token in changes.orphans if turn == self._turn}
        candidates = changes.changed - renamed - rejudged - self._resets
        moved = {token for token in candidates if self._wanted[token] and moves.carry_out(token)}
        self._tally.changed.update(self._copies[token] for token in moved)
        stale = (candidates - moved) | rejudged | self._resets
        return stale | self._borrowers(stale)

    def _borrowers(self, stale: Set[str]) -> set[str]:
        """Of a mirrored pair of meshes or prefabs in the source, each serves the other's copies."""
        members = self._changes.members
        lent = {block for token in stale for block in _contents(members[token]) if block}
        if not lent:
            return set()
        return {
            token
            for token, copy in self._copies.items()
            if token in members and token not in stale
            for own, model in zip(_contents(copy), _contents(members[token]), strict=True)
            if own != model and own in lent
        }

    def _to_serve(self, batch: Set[str]) -> set[str]:
        """With all that they hang on, since an image is made relative to its parent's."""

        def has_place(token: str) -> bool:
            return self._wanted[token] and (
                token in self._copies or token in self._restored or token not in self._entries
            )

        return set(filter(has_place, closure(filter(has_place, batch), self._changes.uses)))

    def _lose_sight_of_deleted(self) -> None:
        """A copy that the user joined into another is missed once its source changes."""
        for token in (self._changes.changed & self._entries.keys()) - self._copies.keys():
            self._entries[token] = self._entries[token]._replace(image_seen="", copy_seen="")

    def _serve(self, tokens: Set[str]) -> Steps[set[str]]:
        """Returns the sources whose image is not what it was."""
        changes, tally, entries = self._changes, self._tally, self._entries
        sources = parents_first(obj for token, obj in changes.members.items() if token in tokens)
        making = expected_copies(
            self._journal, changes, self._turn, sources, self.collections.images
        )
        result = yield from portion(making, 0.0, 0.5)
        tally.made |= result.made
        tally.spare |= result.made
        for obj, fault in result.left.items():
            tally.failed.add(changes.token_of[obj])
            tally.notes.append(fault.note(obj.name, "was not copied"))
        images = {changes.token_of[s]: result.images[s] for s in sources if s in result.images}
        for token in images.keys() - self._copies.keys():
            name = entries[token].name if token in entries else ""
            entries[token] = CopyEntry(self._digests.add_lasting(images[token]), name=name)
        named = {image.name: token for token, image in images.items()} if result.notes else {}
        read = yield from portion(each(lambda item: self._pair(*item), [*images.items()]), 0.5, 0.7)
        pairs = dict(zip(images, read, strict=True))
        yield from portion(self._merge_all(pairs, result), 0.7, 1.0)
        for note in result.notes:
            if note.name in named:
                tally.edit_notes.append((self._copies[named[note.name]], note))
            else:
                tally.notes.append(note)
        return {t for t, pair in pairs.items() if pair.entry.packed_base != entries[t].packed_base}

    def _pair(self, token: str, image: Object) -> Pair:
        source = self._changes.members[token]
        theirs = self._digests.read(image, self._homes.wanted(source))
        copy = self._copies.get(token)
        mine = self._digests.read(copy, self._homes.of_copy(token, copy)) if copy else theirs
        return Pair(self._entries[token], source, copy or image, image, mine, theirs)

    def _merge_all(self, pairs: Mapping[str, Pair], result: Result) -> Steps[None]:
        changes, digests = self._changes, self._digests
        courses = Courses(digests, pairs.values())
        apart = copies_to_keep_apart(changes, self._turn, pairs, courses, digests)
        merger = Merger(self._journal, changes.tokens, digests, courses, self._tally)
        for done, (token, pair) in enumerate(pairs.items()):
            if pair.entry.detached:
                self._entries[token] = pair.entry._replace(**merger.pass_over(pair).sightings)
                continue
            guests = [] if token in self._resets else apart.get(token, [])
            merged = self._merge(merger, token, pair, bool(guests))
            self._copies[token] = copy = merged.copy
            self._tally.spare.discard(copy)
            if (carrier := result.carriers.get(pair.image)) and copy.parent == carrier:
                self._homes.add_carrier(carrier, self._homes.wanted(pair.source))
            # Naming settles these later.
            conflicts = merged.conflicts | {NAME, DATA_NAME}.intersection(pair.entry.conflicts)
            self._entries[token] = pair.entry.with_base(pair.theirs.digests)._replace(
                axes=axes_key(result.axes.get(pair.image)),
                conflicts=(*sorted(conflicts),),
                **merged.sightings,
            )
            for guest in guests:
                self._keep_apart(guest, token)
            yield done / len(pairs)

    def _merge(self, merger: Merger, token: str, pair: Pair, stays_apart: bool) -> Merged:
        tally, is_new = self._tally, pair.copy == pair.image
        has_own_data = not is_new and not pair.mine.shares_shape
        tally.former_data.setdefault((self._turn, token), pair.copy.data if has_own_data else None)
        if is_new:
            tally.added.add(pair.image)
            self._homes.move(token, pair.image)
            return merger.take_new(pair)
        had, rehome = _contents(pair.copy)[1:], partial(self._homes.move, token)
        merged = merger.merge(pair, self._overruled(token, pair), stays_apart, rehome)
        blocks = zip(had, _contents(merged.copy)[1:], strict=True)
        tally.successors |= {old: new for old, new in blocks if old and new and old != new}
        return merged

    def _keep_apart(self, guest: str, host: str) -> None:
        copy = self._copies[guest]
        self._entries[guest] = self._entries[guest]._replace(joined=host, conflicts=())
        tie_to(self._journal, copy, self._copies[host])
        text = "was not joined as its source was, which would undo edits of copies; Reset joins it"
        self._tally.notes.append(Note(copy.name, text, False))

    def _overruled(self, token: str, pair: Pair) -> set[str]:
        """What was reset, and what changed only because another copy was deleted."""
        if token in self._resets:
            return {*pair.mine.digests, *pair.theirs.digests, *PLACEMENT}
        restored = {self._copies.get(other) for other in self._restored}
        cut_off = {aspect for aspect, blocks in pair.theirs.reached.items() if blocks & restored}
        is_orphan = (self._turn, token) in self._changes.orphans or "parent" in cut_off
        return cut_off | PLACEMENT.keys() if is_orphan else cut_off


def _contents(obj: Object) -> tuple[ID | None, ...]:
    return obj.data, obj.instance_collection, obj.animation_data and obj.animation_data.action
