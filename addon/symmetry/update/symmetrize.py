"""What the operators and the command line ask of a source collection."""

from collections.abc import Set
from enum import Enum, auto
from functools import partial

from bpy.types import Collection, Object

from ....core.errors import SpiritLevelError
from ....core.maths.linalg import matrices_close
from ....core.maths.symmetry import Symmetry
from ....core.progress import Steps, finish, portion
from ...access import is_source, symmetry_settings
from ...notes import LINKED
from ...scene.relations import is_linked
from ...settings.common import SYMMETRY
from ...write.journal import Journal, transaction
from ..stored.ledger import NO_SOURCE, CopyEntry, write_ledger
from ..stored.recipe import (
    Options,
    scene_defaults,
    set_team_words,
    store_options,
    symmetry_in,
    team_words,
)
from ..stored.source_changes import SourceChanges
from ..stored.sources import sources_in
from .steps import Update, changes_in, update_copies


class Remedy(Enum):
    RESET = auto()
    """The copy loses its own edits."""
    KEEP = auto()
    """It keeps them, and is no longer listed."""
    DETACH = auto()
    """It becomes the user's own, and follows nothing."""


def symmetrize(source: Collection, options: Options) -> Steps[Update]:
    """Sources inside it go first, since their copies are part of it."""
    with transaction() as journal:
        stored = _store(journal, source, options)
        update = yield from _update_each(journal, [*sources_in(source), source])
        return update._replace(wrote=update.wrote or stored)


def update_all(sources: list[Collection]) -> Steps[Update]:
    with transaction() as journal:
        return (yield from _update_each(journal, sources))


def resolve(
    sources: list[Collection], objects: Set[Object], remedy: Remedy
) -> Steps[Update | None]:
    """For copies among the objects, and the deleted copies of sources. None if there are none."""
    update = None
    with transaction() as journal:
        for source in sources:
            changes = changes_in(journal, source)
            if chosen := _entries_of(changes, objects):
                done = yield from _resolve(journal, changes, chosen, remedy)
                update = done.plus(update) if update else done
    return update


def restore(
    sources: list[Collection], symmetry: Symmetry, leader: Object, follower: Object | None
) -> bool:
    """Resets the follower, or with None the deleted copies, if the leader's source has such copies.

    A counterpart from anywhere else would be doubled by the next update.
    """
    with transaction() as journal:
        for source in sources:
            changes = changes_in(journal, source)
            token = changes.token_of.get(leader) or _source_token(changes, leader)
            if token not in changes.members or not _is_same(changes.recipe.symmetry, symmetry):
                continue
            chosen = {
                (turn, of): entry
                for turn, of, entry in changes.entries()
                if of == token and changes.copies[turn].get(token) == follower
            }
            if chosen or (follower is None and token in changes.changed):
                finish(_resolve(journal, changes, chosen, Remedy.RESET))
                return True
    return False


def _source_token(changes: SourceChanges, copy: Object) -> str | None:
    copies = (item for own in changes.copies.values() for item in own.items())
    return next((token for token, other in copies if other == copy), None)


def detach_all(source: Collection) -> None:
    """The copies stay as they are, and the collection forgets its symmetry."""
    source.property_unset(SYMMETRY)


def _store(journal: Journal, source: Collection, options: Options) -> bool:
    if is_linked(source):
        raise SpiritLevelError(f'"{source.name}" cannot be symmetrized, because {LINKED}')
    symmetry_in(options)  # Refuses a bad one before anything is stored.
    if not is_source(source):
        if not source.is_property_set(SYMMETRY):
            journal.on_failure(partial(source.property_unset, SYMMETRY))
        if not symmetry_settings(source).has_own_teams and scene_defaults().has_own_teams:
            set_team_words(symmetry_settings(source), team_words(scene_defaults()))
    return store_options(journal, symmetry_settings(source), options)


def _update_each(journal: Journal, sources: list[Collection]) -> Steps[Update]:
    total = Update([])
    for done, source in enumerate(sources):
        shares = done / len(sources), (done + 1) / len(sources)
        total = total.plus(
            (yield from portion(update_copies(journal, changes_in(journal, source)), *shares))
        )
    return total


def _is_same(a: Symmetry, b: Symmetry) -> bool:
    pairs = zip(a.transforms, b.transforms, strict=False)
    return len(a.transforms) == len(b.transforms) and all(matrices_close(*p, 1e-6) for p in pairs)


def _entries_of(changes: SourceChanges, objects: Set[Object]) -> dict[tuple[int, str], CopyEntry]:
    return {
        (turn, token): entry
        for turn, token, entry in changes.entries()
        if (changes.copies[turn].get(token) or changes.members.get(token)) in objects
    }


def _resolve(
    journal: Journal,
    changes: SourceChanges,
    chosen: dict[tuple[int, str], CopyEntry],
    remedy: Remedy,
) -> Steps[Update]:
    entries = changes.ledger.entries
    for (turn, token), entry in chosen.items():
        is_lost = token not in changes.copies[turn]
        if remedy is Remedy.RESET:
            entries[turn][token] = entry._replace(detached=False)
        elif remedy is Remedy.DETACH or is_lost or NO_SOURCE in entry.conflicts:
            entries[turn][token] = entry._replace(detached=True, conflicts=())
        else:
            entries[turn][token] = entry._replace(conflicts=())
    if remedy is Remedy.RESET:
        return (yield from update_copies(journal, changes, _with_joined(changes, chosen)))
    write_ledger(journal, changes.source, changes.ledger)
    return Update(changes.conflict_notes(), changed=len(chosen), wrote=True)


def _with_joined(
    changes: SourceChanges, chosen: dict[tuple[int, str], CopyEntry]
) -> set[tuple[int, str]]:
    """The copies of sources that were joined are reset together."""
    hosts = {(turn, entry.joined or token) for (turn, token), entry in chosen.items()}
    guests = {(turn, token) for turn, token, e in changes.entries() if (turn, e.joined) in hosts}
    return {*chosen, *hosts, *guests}
