"""Sources that were joined into one, whose copies would not make the image of the whole."""

from collections.abc import Mapping

from bpy.types import Mesh, Object

from ...scene.matrices import lineage
from ...write.journal import Journal
from ..stored.aspects import MATERIALS, is_of_data
from ..stored.copy_digests import CopyDigests
from ..stored.resting import placed, resting_world
from ..stored.shapes import points_of
from ..stored.sightings import alike, unpacked
from ..stored.source_changes import SourceChanges
from .following import Courses, Pair, is_displaced, own_edits
from .naming import is_named_by_user
from .placing import set_world


def copies_to_keep_apart(
    changes: SourceChanges,
    turn: int,
    pairs: Mapping[str, Pair],
    courses: Courses,
    digests: CopyDigests,
) -> dict[str, list[str]]:
    """For a source that others were joined into, those others, if any of the copies is edited.

    Giving its copy the joined mesh would undo those edits, or show the others twice.
    """
    entries, copies = changes.ledger.entries[turn], changes.copies[turn]
    gone = {
        token: seen
        for token in changes.gone & copies.keys()
        if not entries[token].detached and (seen := unpacked(entries[token].image_seen))
    }
    apart: dict[str, list[str]] = {}
    for host, pair in pairs.items():
        course = courses[pair.copy]
        if not (gone and course.image_reshaped and isinstance(pair.image.data, Mesh)):
            continue
        if pair.copy.data == pair.image.data:  # It shows the others already.
            continue
        points = placed(points_of(pair.image), course.image_seen.world)
        guests = [token for token, seen in gone.items() if seen.lies_in(points)]
        edits = own_edits(pair.copy, pair.mine, pair.entry, digests) if guests else set()
        is_edited = not alike(course.mine, course.base) or MATERIALS in edits
        for token in guests:
            copy, entry = copies[token], entries[token]
            digested = digests.read(copy, changes.homes.get(copy, ()))
            is_edited |= bool(own_edits(copy, digested, entry, digests))
            is_edited |= is_displaced(copy, digested, entry, digests)
            is_edited |= is_named_by_user(copy, entry)
            del gone[token]
        if guests and (is_edited or any(map(is_of_data, edits))):
            apart[host] = guests
    return apart


def tie_to(journal: Journal, guest: Object, host: Object) -> None:
    """So that it goes on moving with what it is now a part of."""
    if guest not in lineage(host) and not guest.animation_data:
        world = resting_world(guest)
        journal.set(guest, "parent", host)
        journal.set(guest, "parent_type", "OBJECT")
        set_world(journal, guest, world)
