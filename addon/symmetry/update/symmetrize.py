"""What the operators and the command line ask of a source collection."""

from collections.abc import Set
from enum import Enum, auto
from functools import partial

from bpy.types import Collection, Object

from ....core.errors import SpiritLevelError
from ....core.maths.linalg import matrices_close
from ....core.progress import Steps, finish, portion
from ....core.symmetry.symmetry import Symmetry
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
            changes = changes_in(source)
            if chosen := _links_of(changes, objects):
                done = yield from _resolve(journal, changes, chosen, remedy)
                update = done.plus(update) if update else done
    return update


def restore(
    sources: list[Collection], symmetry: Symmetry, leader: Object, follower: Object | None
) -> bool:
    """Resets the follower, or with None the deleted copies, if the leader's source has such copies.

    A counterpart from anywhere else would be doubled by the next update.
    """
    for changes in map(changes_in, sources):
        copies = ((token, copy) for own in changes.copies.values() for token, copy in own.items())
        token = changes.token_of.get(leader) or next((t for t, c in copies if c == leader), None)
        if token not in changes.members or not _is_same(changes.recipe.symmetry, symmetry):
            continue
        chosen = {
            (turn, of): link
            for turn, of, link in changes.links()
            if of == token and changes.copies[turn].get(token) == follower
        }
        if chosen or (follower is None and token in changes.changed):
            with transaction() as journal:
                finish(_resolve(journal, changes, chosen, Remedy.RESET))
            return True
    return False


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
            (yield from portion(update_copies(journal, changes_in(source)), *shares))
        )
    return total


def _is_same(a: Symmetry, b: Symmetry) -> bool:
    pairs = zip(a.transforms, b.transforms, strict=False)
    return len(a.transforms) == len(b.transforms) and all(matrices_close(*p, 1e-6) for p in pairs)


def _links_of(changes: SourceChanges, objects: Set[Object]) -> dict[tuple[int, str], CopyEntry]:
    return {
        (turn, token): link
        for turn, token, link in changes.links()
        if (changes.copies[turn].get(token) or changes.members.get(token)) in objects
    }


def _resolve(
    journal: Journal,
    changes: SourceChanges,
    chosen: dict[tuple[int, str], CopyEntry],
    remedy: Remedy,
) -> Steps[Update]:
    links = changes.ledger.links
    for (turn, token), link in chosen.items():
        is_lost = token not in changes.copies[turn]
        if remedy is Remedy.RESET and is_lost:
            del links[turn][token]
        elif remedy is Remedy.RESET:
            links[turn][token] = link._replace(detached=False)
        elif remedy is Remedy.DETACH or is_lost or NO_SOURCE in link.conflicts:
            links[turn][token] = link._replace(detached=True, conflicts=())
        else:
            links[turn][token] = link._replace(conflicts=())
    if remedy is Remedy.RESET:
        return (yield from update_copies(journal, changes, chosen.keys()))
    write_ledger(journal, changes.source, changes.ledger)
    return Update(changes.conflict_notes(), changed=len(chosen), wrote=True)
