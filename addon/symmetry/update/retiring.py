"""Deleting the copies that are no longer asked for, unless they are edited or in use."""

from collections.abc import Mapping, Set

import bpy
from bpy.types import ID, Collection, Object, Scene

from ...derived.leftovers import discard_unused
from ...derived.names import hand_over_names
from ...derived.records import Origins, Role
from ...scene.relations import is_linked
from ...write.journal import Journal
from ..stored.copy_digests import CopyDigests
from ..stored.ledger import NO_SOURCE, Requirement
from ..stored.source_changes import SourceChanges
from .following import own_edits
from .naming import is_named_by_user
from .tally import Tally


def retire_copies(
    journal: Journal,
    changes: SourceChanges,
    digests: CopyDigests,
    required: Mapping[str, Requirement],
    resets: Set[tuple[int, str]],
    tally: Tally,
) -> int:
    """Returns how many go. One that is reset goes in any case."""
    surplus: dict[Object, tuple[int, str]] = {}
    for turn, token, entry in changes.entries():
        if token not in required or turn not in required[token].turns:
            copy = changes.copies[turn].get(token)
            is_part = entry.joined in required and turn in required[entry.joined].turns
            if copy and is_part and (turn, token) not in resets:
                continue
            if copy and not entry.detached:
                surplus[copy] = turn, token
            elif not copy or token not in required:
                del changes.ledger.entries[turn][token]
    doomed = set()
    for copy, (turn, token) in surplus.items():
        entry = changes.ledger.entries[turn][token]
        digested = digests.read(copy, changes.homes.get(copy, ()))
        if not (own_edits(copy, digested, entry, digests) or is_named_by_user(copy, entry)):
            doomed.add(copy)
            tally.spare.update(*digested.derived.values())
    forced = {copy for copy, key in surplus.items() if key in resets}
    doomed = _unused(doomed | forced, forced, tally.spare, journal.discarded)
    for copy, (turn, token) in surplus.items():
        entries = changes.ledger.entries[turn]
        if copy in doomed:
            del entries[token], changes.copies[turn][token]
        else:
            entries[token] = entries[token]._replace(conflicts=(NO_SOURCE,))
    journal.discard(doomed)
    return len(doomed)


def _unused(copies: set[Object], forced: Set[Object], spare: Set[ID], gone: Set[ID]) -> set[Object]:
    """Lying in a collection is no use. A spare block uses a copy only if it is used in turn."""
    if not copies:
        return set()
    users = bpy.data.user_map(subset=[*copies, *spare])
    cameras = {scene.camera for scene in bpy.data.scenes}
    for block, found in users.items():
        if isinstance(block, Object):
            found -= {u for u in found if isinstance(u, Collection | Scene) and u not in spare}
    unused: set[ID] = {*(copies - cameras), *spare, *forced}
    while needed := {block for block in unused - forced if users[block] - unused - gone}:
        unused -= needed
    return {copy for copy in copies if copy in unused}


def discard_spares(journal: Journal, tally: Tally) -> None:
    """What takes the place of a prefab or an action takes its name too."""
    if not tally.spare:
        return
    origins = Origins()
    new_blocks = tally.spare & tally.made
    ours = new_blocks | {block for block in tally.spare - new_blocks if _is_ours(block, origins)}
    gone = discard_made(journal, ours, origins)
    heirs = {old: new for old, new in tally.successors.items() if new in new_blocks}
    hand_over_names(journal, heirs, gone)


def discard_made(journal: Journal, blocks: Set[ID], origins: Origins) -> set[ID]:
    """Returns those that nothing uses. Lying in a collection is no use."""
    left = set(blocks - journal.discarded)
    return discard_unused(journal, left, origins, {b for b in left if isinstance(b, Object)})


def _is_ours(block: ID, origins: Origins) -> bool:
    """A mesh of the user's may serve as an image, where it happens to be one."""
    record = origins.records.get(block)
    if record is None:
        return not is_linked(block)
    return record.role is not Role.SOURCE and origins.is_unclaimed(block)
