"""Stand-ins: copies that play a target's part when the target and its user part ways.

A reflected object needs its unselected cutter reflected too, and an unselected object needs its
reflected cutter to stay. Either way the user is pointed at a copy, and the target is left in peace.
"""

from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Any

import bpy
from bpy.types import ID, Collection, Object

from ..scene.relations import (
    Reference,
    Role,
    instanced_collection,
    is_linked,
    objects_of,
    references,
)
from .copies import collections_in_use, copy_collection, copy_objects, homes_by_object
from .fingerprints import Fingerprints
from .journal import Journal
from .outcome import Note
from .twins import discard

_TAG = "stand-in for "
_STORE = "Spirit Level Stand-ins"


def _is_stand_in(block: ID) -> bool:
    return block.spirit_level_origin.startswith(_TAG)


class StandIns:
    def __init__(self, journal: Journal) -> None:
        self._journal = journal
        self.notes: list[Note] = []

    def bring_along(self, movers: dict[Object, Any], parents: bool) -> dict[Object, Object]:
        """Gives the movers copies of targets that stay behind. Returns each copy's first user.

        With `parents`, those are copied too, so that nothing outside has a hold on the movers.
        """
        roles = (Role.TARGET, Role.PARENT) if parents else (Role.TARGET,)
        users: dict[Object, Object] = {}
        made: dict[ID, Any] = {}
        queue = list(movers)

        def stand_in(target: Object, user: Object) -> Object:
            if target in movers or target in users:
                return target
            if target not in made:
                made[target] = copy = self._copy(target, shown=not parents)
                users[copy] = users.get(user, user)
                queue.append(copy)
            return made[target]

        for user in queue:
            for reference in references(user):
                staying = (
                    o for o in objects_of(reference.target) if o not in movers and o not in users
                )
                if reference.role in roles and any(staying):
                    self._retarget(reference, made, lambda obj, user=user: stand_in(obj, user))
                    if user in movers:
                        self._note(user, "uses a reflected copy of", reference, "was not selected")
        return users

    def leave_behind(
        self, needs: Iterable[tuple[Object, Reference]], changing: set[Object]
    ) -> None:
        """Points these references at copies of the changing objects, as those are now."""
        made: dict[ID, Any] = {}
        queue = list(needs)

        def stand_in(target: Object) -> Object:
            if target in changing and target not in made:
                made[target] = copy = self._copy(target, shown=False)
                queue.extend((copy, reference) for reference in references(copy))
            return made.get(target, target)

        for user, reference in queue:
            if changing.isdisjoint(objects_of(reference.target)) or is_linked(
                reference.holder.id_data
            ):
                continue
            self._retarget(reference, made, stand_in)
            if not _is_stand_in(user):
                self._note(user, "keeps its look with a copy of", reference, "was changed")

    def _retarget(
        self, reference: Reference, made: dict[ID, Any], stand_in: Callable[[Object], Object]
    ) -> None:
        target = reference.target
        if isinstance(target, Collection) and target not in made:
            made[target] = copy_collection(self._journal, target, stand_in)
            made[target].spirit_level_origin = _tag_for(target)
            if reference.role is Role.TARGET:
                self._store().children.link(made[target])
        new = made[target] if isinstance(target, Collection) else stand_in(target)
        self._journal.set(reference.holder, reference.key, new)

    def _note(self, user: Object, what: str, reference: Reference, why: str) -> None:
        if not _is_stand_in(reference.target):
            self.notes.append(
                Note(user.name, f'{what} "{reference.target.name}", which {why}', False)
            )

    def _copy(self, source: Object, shown: bool) -> Object:
        copy = copy_objects(self._journal, [source])[source]
        copy.spirit_level_origin = _tag_for(source)
        homes, in_use = self._whereabouts
        # Helpers stay at hand in the scene. Anything that would render or export stays out of it.
        helper = source.hide_render or source.type in ("EMPTY", "LATTICE")
        beside = [
            home for home in homes.get(source, ()) if home not in in_use and not is_linked(home)
        ]
        if shown and helper and beside and not instanced_collection(source):
            beside[0].objects.link(copy)
            copy.spirit_level.shape = "NONE"
        else:
            self._store().objects.link(copy)
        return copy

    @cached_property
    def _whereabouts(self) -> tuple[dict[Object, list[Collection]], set[Collection]]:
        return homes_by_object(), collections_in_use()

    def _store(self) -> Collection:
        store = bpy.data.collections.get((_STORE, None))
        if store is None:
            store = self._journal.made(bpy.data.collections.new(_STORE))
            store.use_fake_user = True
        return store


def _tag_for(source: ID) -> str:
    return source.spirit_level_origin if _is_stand_in(source) else _TAG + source.name_full


def dismiss_stand_ins(journal: Journal) -> None:
    """Users go back to a target that again equals its stand-in. Unused stand-ins are deleted."""
    blocks = [*bpy.data.objects, *bpy.data.collections]
    stand_ins = {block for block in blocks if _is_stand_in(block) and not block.library}
    if not stand_ins:
        return
    sources = {(type(block), _TAG + block.name_full): block for block in blocks}
    digest = Fingerprints(with_collider_settings=False)
    equals = {
        block: source
        for block in stand_ins
        if (source := sources.get((type(block), block.spirit_level_origin)))
        and digest(source) == digest(block)
    }
    needed = [obj for obj in bpy.data.objects if obj not in stand_ins and obj.users]
    for user in needed:
        for holder, key, target, _ in references(user):
            if target in equals:
                journal.set(holder, key, equals[target])
            elif target in stand_ins:
                used = stand_ins & {target, *objects_of(target)}
                stand_ins -= used
                needed += [block for block in used if isinstance(block, Object)]
    for block in sorted(stand_ins, key=lambda block: isinstance(block, Collection)):
        discard(block)
    store = bpy.data.collections.get((_STORE, None))
    if store and not store.objects and not store.children:
        bpy.data.collections.remove(store)
