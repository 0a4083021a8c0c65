"""Symmetrize: making the other parts of a level, and bringing them up to date.

The steps: find what has changed, judge which copies are required, update each part, retire the
copies that are left over, name the rest, follow the eyes and accepted pairs, and write the ledger.
"""

from collections.abc import Set
from typing import NamedTuple

from bpy.types import Collection

from ....core.errors import SpiritLevelError
from ....core.progress import Steps, portion
from ....core.wording import counted
from ...derived.tokens import note_name
from ...notes import Note
from ...write.journal import Journal
from ..stored.copy_digests import CopyDigests
from ..stored.ledger import Source, Stamp, write_ledger
from ..stored.source_changes import SourceChanges
from .accepted_pairs import follow_accepted_pairs
from .collection_copies import CollectionCopies
from .data_names import name_data
from .migrate_digests import migrate_digests
from .naming import name_copies
from .part import Part
from .required_copies import RequiredCopies
from .retiring import discard_spares, retire_copies
from .tally import Tally
from .visibility import follow_visibility


class Update(NamedTuple):
    notes: list[Note]
    added: int = 0
    changed: int = 0
    deleted: int = 0
    wrote: bool = False
    is_exact: bool = True
    """False after a conflict, or where an image is not as it should be."""

    def plus(self, other: "Update") -> "Update":
        return Update(
            self.notes + other.notes,
            self.added + other.added,
            self.changed + other.changed,
            self.deleted + other.deleted,
            self.wrote or other.wrote,
            self.is_exact and other.is_exact,
        )

    @property
    def summary(self) -> str:
        counts = {"made": self.added, "updated": self.changed, "deleted": self.deleted}
        done = [f"{verb} {counted(n, 'copy', 'copies')}" for verb, n in counts.items() if n]
        return ", ".join(done).capitalize() or "Every copy is up to date"


def changes_in(journal: Journal, source: Collection) -> SourceChanges:
    changes = SourceChanges(source)
    if not (changes.members or changes.ledger.entries):
        raise SpiritLevelError(f'"{source.name}" holds no object to copy')
    if changes.ledger.is_foreign:
        migrate_digests(journal, changes)
        changes = SourceChanges(source)
    return changes


def update_copies(
    journal: Journal, changes: SourceChanges, resets: Set[tuple[int, str]] = frozenset()
) -> Steps[Update]:
    """`resets` name copies, by turn and source, that lose their own edits."""
    tally, notes, deleted = Tally(), [], 0
    changes.count_sharing_as_changed()
    is_due = bool(resets) or not changes.is_current
    if is_due:
        yield 0.1
        notes, deleted = yield from portion(_update_parts(journal, changes, resets, tally), 0.1, 1)
    tally.changed |= follow_visibility(journal, changes, tally.added)
    follow_accepted_pairs(journal, changes)
    wrote = write_ledger(journal, changes.source, changes.ledger) or is_due
    told = [*tally.notes, *(note._replace(name=copy.name) for copy, note in tally.edit_notes)]
    counts = len(tally.added), len(tally.changed - tally.added), deleted
    is_exact = not any(note.warning for note in told)
    return _with_conflicts(Update([*notes, *told], *counts, wrote, is_exact), changes)


def _update_parts(
    journal: Journal, changes: SourceChanges, resets: Set[tuple[int, str]], tally: Tally
) -> Steps[tuple[list[Note], int]]:
    """Returns the notes on what needs a copy, and how many copies were deleted."""
    _mark_sources(journal, changes)
    required = RequiredCopies(changes)
    yield from portion(required.judge(), 0.0, 0.1)
    digests, turns = CopyDigests(journal, changes), changes.recipe.symmetry.turns
    trees = [
        CollectionCopies(journal, changes, turn)
        for turn in changes.ledger.collection_copies.keys() - turns
    ]
    for turn in turns:
        part = Part(journal, changes, digests, turn, tally)
        own = {token for of, token in resets if of == turn and token in changes.members}
        shares = (0.1 + 0.8 * (turn - before) / len(turns) for before in (1, 0))
        yield from portion(part.update(required.by_source, own), *shares)
        trees.append(part.collections)
    deleted = retire_copies(journal, changes, digests, required.by_source, resets, tally)
    discard_spares(journal, tally)
    for tree in trees:
        tree.prune()
    yield 0.95
    tally.changed |= name_copies(journal, changes, resets)
    name_data(journal, changes, tally, resets)
    _note_in_ledger(changes, required, digests, tally.failed)
    return required.notes, deleted


def _with_conflicts(update: Update, changes: SourceChanges) -> Update:
    notes = changes.conflict_notes()
    return update.plus(Update(notes, is_exact=not notes))


def _mark_sources(journal: Journal, changes: SourceChanges) -> None:
    for block in (*changes.tree, *map(changes.members.__getitem__, changes.changed)):
        changes.tokens.written(journal, block)
        note_name(journal, block)
    if not changes.ledger.recipe:  # Any copies were adopted.
        for copies in changes.copies.values():
            for copy in copies.values():
                changes.tokens.written(journal, copy)


def _note_in_ledger(
    changes: SourceChanges, required: RequiredCopies, digests: CopyDigests, failed: Set[str]
) -> None:
    """A source that got no image stays out of date, so that it is named again."""
    ledger = changes.ledger
    ledger.recipe = changes.recipe.stamp
    ledger.tree = changes.tree_stamp
    ledger.shared, ledger.sharing = digests.shared, []
    ledger.sources = {
        token: Source(
            Stamp(stamp.name, "", "") if token in failed else stamp, required.by_source[token]
        )
        for token, stamp in changes.stamps.items()
    }
    ledger.entries = {turn: entries for turn, entries in ledger.entries.items() if entries}
    ledger.collection_copies = {
        turn: collections for turn, collections in ledger.collection_copies.items() if collections
    }
