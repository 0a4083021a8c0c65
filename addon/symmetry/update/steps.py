"""Symmetrize: making the other parts of a level, and bringing them up to date.

The steps: find what has changed, judge which copies are needed, update each part, retire the
copies that are left over, name the rest, and write the ledger.
"""

from collections.abc import Set
from typing import NamedTuple

from bpy.types import Collection

from ....core.errors import SpiritLevelError
from ....core.progress import Steps, portion
from ....core.reports.plain import counted
from ...derived.tokens import note_name
from ...notes import Note
from ...write.journal import Journal
from ..stored.copy_digests import CopyDigests
from ..stored.ledger import Source, Stamp, write_ledger
from ..stored.source_changes import SourceChanges
from .collection_copies import CollectionCopies
from .naming import name_copies
from .part import Part, Tally
from .required_copies import RequiredCopies
from .retiring import discard_spares, retire_copies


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


def changes_in(source: Collection) -> SourceChanges:
    changes = SourceChanges(source)
    if not (changes.members or changes.ledger.links):
        raise SpiritLevelError(f'"{source.name}" holds no object to copy')
    return changes


def update_copies(
    journal: Journal, changes: SourceChanges, resets: Set[tuple[int, str]] = frozenset()
) -> Steps[Update]:
    """`resets` name copies, by turn and source, that lose their own edits."""
    if changes.is_current and not resets:
        return _with_conflicts(Update([]), changes)
    yield 0.1
    _mark_sources(journal, changes)
    needs = RequiredCopies(changes)
    yield from portion(needs.judge(), 0.1, 0.2)
    prints, tally, turns = CopyDigests(journal, changes), Tally(), changes.recipe.symmetry.turns
    branches = [
        CollectionCopies(journal, changes, turn) for turn in changes.ledger.branches.keys() - turns
    ]
    for turn in turns:
        part = Part(journal, changes, prints, turn, tally)
        own = {token for of, token in resets if of == turn and token in changes.members}
        shares = (0.2 + 0.7 * (turn - before) / len(turns) for before in (1, 0))
        yield from portion(part.update(needs.by_source, own), *shares)
        branches.append(part.branches)
    deleted = retire_copies(journal, changes, prints, needs.by_source, resets, tally)
    discard_spares(journal, tally)
    for tree in branches:
        tree.prune()
    yield 0.95
    tally.changed |= name_copies(journal, changes, resets)
    _write_down(journal, changes, needs, prints, tally.failed)
    told = [*tally.notes, *(note._replace(name=copy.name) for copy, note in tally.edit_notes)]
    counts = len(tally.added), len(tally.changed - tally.added), deleted
    is_exact = not any(note.warning for note in told)
    return _with_conflicts(Update([*needs.notes, *told], *counts, True, is_exact), changes)


def _with_conflicts(update: Update, changes: SourceChanges) -> Update:
    notes = changes.conflict_notes()
    return update.plus(Update(notes, is_exact=not notes))


def _mark_sources(journal: Journal, changes: SourceChanges) -> None:
    for block in (*changes.tree, *map(changes.members.__getitem__, changes.changed)):
        changes.tokens.written(journal, block)
        note_name(journal, block)
    for copies in changes.copies.values() if not changes.ledger.recipe else ():
        for copy in copies.values():  # They were adopted.
            changes.tokens.written(journal, copy)


def _write_down(
    journal: Journal,
    changes: SourceChanges,
    needs: RequiredCopies,
    prints: CopyDigests,
    failed: Set[str],
) -> None:
    """A source that got no image stays out of date, so that it is named again."""
    ledger = changes.ledger
    ledger.recipe = changes.recipe.stamp
    ledger.tree = changes.tree_stamp
    ledger.shared = prints.shared
    ledger.sources = {
        token: Source(
            Stamp(stamp.name, "", "") if token in failed else stamp, needs.by_source[token]
        )
        for token, stamp in changes.stamps.items()
    }
    ledger.links = {turn: links for turn, links in ledger.links.items() if links}
    ledger.branches = {turn: branches for turn, branches in ledger.branches.items() if branches}
    write_ledger(journal, changes.source, ledger)
