"""Deleting copies of ours that nothing uses."""

from collections.abc import Set

import bpy
from bpy.types import ID, Collection, Object, Scene

from ...core.progress import Steps, finish, portion
from ..scene.relations import all_members, collections_in_use, homes_by_object
from ..write.journal import Journal, transaction
from .copies import STORE
from .records import Origins


def leftovers() -> list[ID]:
    """For Clean Up. The user may have edited these, so no edit deletes them unasked."""
    return sorted(finish(_find_leftovers()), key=lambda block: (block.id_type, block.name))


def delete_leftovers() -> Steps[int]:
    """Deleting is one call that cannot be taken back, so it follows the last step."""
    with transaction() as journal:
        unused = yield from portion(_find_leftovers(), 0.0, 0.5)
        journal.discard(_with_emptied_store(unused))
    return len(unused)


def _find_leftovers() -> Steps[set[ID]]:
    origins = Origins()
    yield 0.3
    copies = set(filter(origins.is_unclaimed, origins.records))
    for prefab in [block for block in copies if isinstance(block, Collection)]:
        copies |= {member for member in all_members(prefab) if not member.library}
    yield 0.5
    unused = _unused_among(copies, origins, set(filter(origins.is_stand_in, copies)), set())
    yield 1.0
    return unused


def discard_unused(
    journal: Journal, blocks: set[ID], origins: Origins, stand_ins: Set[ID]
) -> set[ID]:
    """Returns those that will be deleted: the ones that only others among them use."""
    unused = _with_emptied_store(_unused_among(blocks, origins, stand_ins, journal.discarded))
    journal.discard(unused)
    return unused


def _with_emptied_store(unused: set[ID]) -> set[ID]:
    store = bpy.data.collections.get((STORE, None))
    if store is None or not unused:
        return unused
    return unused | {store} if unused >= all_members(store) else unused


def _unused_among(
    blocks: set[ID], origins: Origins, stand_ins: Set[ID], discarded: Set[ID]
) -> set[ID]:
    if not blocks:
        return set()
    users = bpy.data.user_map(subset=list(blocks))
    _pass_over_homes(users, [block for block in stand_ins if isinstance(block, Object)])
    idle = {*discarded, bpy.data.collections.get((STORE, None))}
    unused = {
        block
        for block in blocks
        if origins.is_unclaimed(block) or not (block.use_fake_user or block.asset_data)
    }
    while needed := {block for block in unused if users[block] - idle - unused}:
        unused -= needed
    return unused


def _pass_over_homes(users: dict[ID, set[ID]], stand_ins: list[Object]) -> None:
    """Lying in a scene is no use of a stand-in. Being part of a prefab, or pointed at, is."""
    if not stand_ins:
        return
    homes = homes_by_object()
    shown = {c for scene in bpy.data.scenes for c in scene.collection.children_recursive}
    shown -= collections_in_use()
    for obj in stand_ins:
        if obj.users == len(homes.get(obj, ())):
            users[obj] = {
                user
                for user in users[obj] - shown
                if not isinstance(user, Scene) or user.camera == obj
            }
