"""Symmetrize: making the other parts of a level, and bringing them up to date.

The steps: survey what has changed, judge which copies are needed, update each part, retire the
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
from ..stored.copy_digests import CopyPrints
from ..stored.ledger import Source, Stamp, write_ledger
from ..stored.source_changes import Survey
from .collection_copies import Branches
from .naming import name_copies
from .part import Part, Tally
from .required_copies import Needs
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


def survey_of(source: Collection) -> Survey:
    survey = Survey(source)
    if not (survey.members or survey.ledger.links):
        raise SpiritLevelError(f'"{source.name}" holds no object to copy')
    return survey


def update_copies(
    journal: Journal, survey: Survey, resets: Set[tuple[int, str]] = frozenset()
) -> Steps[Update]:
    """`resets` name copies, by turn and source, that lose their own edits."""
    if survey.is_current and not resets:
        return _with_conflicts(Update([]), survey)
    yield 0.1
    _mark_sources(journal, survey)
    needs = Needs(survey)
    yield from portion(needs.judge(), 0.1, 0.2)
    prints, tally, turns = CopyPrints(journal, survey), Tally(), survey.recipe.symmetry.turns
    branches = [Branches(journal, survey, turn) for turn in survey.ledger.branches.keys() - turns]
    for turn in turns:
        part = Part(journal, survey, prints, turn, tally)
        own = {token for of, token in resets if of == turn and token in survey.members}
        shares = (0.2 + 0.7 * (turn - before) / len(turns) for before in (1, 0))
        yield from portion(part.update(needs.by_source, own), *shares)
        branches.append(part.branches)
    deleted = retire_copies(journal, survey, prints, needs.by_source, resets, tally)
    discard_spares(journal, tally)
    for tree in branches:
        tree.prune()
    yield 0.95
    tally.changed |= name_copies(journal, survey, resets)
    _write_down(journal, survey, needs, prints, tally.failed)
    told = [*tally.notes, *(note._replace(name=copy.name) for copy, note in tally.edit_notes)]
    counts = len(tally.added), len(tally.changed - tally.added), deleted
    is_exact = not any(note.warning for note in told)
    return _with_conflicts(Update([*needs.notes, *told], *counts, True, is_exact), survey)


def _with_conflicts(update: Update, survey: Survey) -> Update:
    notes = survey.conflict_notes()
    return update.plus(Update(notes, is_exact=not notes))


def _mark_sources(journal: Journal, survey: Survey) -> None:
    for block in (*survey.tree, *map(survey.members.__getitem__, survey.changed)):
        survey.tokens.written(journal, block)
        note_name(journal, block)
    for copies in survey.copies.values() if not survey.ledger.recipe else ():
        for copy in copies.values():  # They were adopted.
            survey.tokens.written(journal, copy)


def _write_down(
    journal: Journal, survey: Survey, needs: Needs, prints: CopyPrints, failed: Set[str]
) -> None:
    """A source that got no image stays out of date, so that it is named again."""
    ledger = survey.ledger
    ledger.recipe = survey.recipe.stamp
    ledger.tree = survey.tree_stamp
    ledger.shared = prints.shared
    ledger.sources = {
        token: Source(
            Stamp(stamp.name, "", "") if token in failed else stamp, needs.by_source[token]
        )
        for token, stamp in survey.stamps.items()
    }
    ledger.links = {turn: links for turn, links in ledger.links.items() if links}
    ledger.branches = {turn: branches for turn, branches in ledger.branches.items() if branches}
    write_ledger(journal, survey.source, ledger)
