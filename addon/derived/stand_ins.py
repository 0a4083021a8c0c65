"""Stand-ins: copies that play a target's part when the target and its user part ways.

A reflected object needs its unselected cutter reflected too, and an unselected object needs its
reflected cutter to stay. Either way the user is pointed at a copy, and the target is left in peace.
Copies of empties and unrendered helpers may go into the scene; the rest are kept outside it.
"""

from collections.abc import Callable, Container, Iterable, Set
from functools import cached_property, partial
from typing import Any

from bpy.types import ID, Collection, Object

from ..notes import Note
from ..scene.relations import (
    Reference,
    Use,
    collections_in_use,
    homes_by_object,
    instanced_collection,
    is_linked,
    objects_of,
    references,
    simulation_collections,
)
from .copies import Copies
from .records import Role


class StandIns:
    def __init__(self, copies: Copies, shown: bool) -> None:
        """With `shown`, the stand-ins of helpers are put beside them in the scene."""
        self._copies, self._shown = copies, shown
        self._made: dict[ID, Any] = {}
        self.notes: list[Note] = []

    def bring_along(
        self, movers: Set[Object], parents: bool, plain: Container[Object] = ()
    ) -> dict[Object, Object]:
        """Gives the movers copies of targets that stay behind. Returns each copy's first user.

        With `parents`, those are copied too, so that nothing outside has a hold on the movers.
        The `plain` ones are known to have no targets.
        """
        uses = (Use.TARGET, Use.PARENT) if parents else (Use.TARGET,)
        users: dict[Object, Object] = {}
        queue = sorted((o for o in movers if o not in plain), key=lambda obj: obj.session_uid)

        def stays(target: Object) -> bool:
            return target not in movers and target not in users

        def stand_in(user: Object, target: Object) -> Object:
            if stays(target) and target not in self._made:
                copy = self._copy(target)
                users[copy] = users.get(user, user)
                queue.append(copy)
            return self._made.get(target, target)

        for user in queue:
            for reference in references(user):
                if reference.use in uses and any(map(stays, objects_of(reference.target))):
                    self._retarget(reference, partial(stand_in, user))
                    text = "now uses a mirrored copy of a target that was not selected"
                    self._note(user, text, reference)
        return users

    def leave_behind(
        self, needs: Iterable[tuple[Object, Reference]], changing: Set[Object]
    ) -> None:
        """Points these references at copies of the changing objects, as those are now."""
        queue = list(needs)

        def stand_in(target: Object) -> Object:
            if target in changing and target not in self._made:
                copy = self._copy(target)
                queue.extend((copy, reference) for reference in references(copy))
            return self._made.get(target, target)

        for user, reference in queue:
            affected = not changing.isdisjoint(objects_of(reference.target))
            if affected and not is_linked(reference.holder.id_data):
                self._retarget(reference, stand_in)
                text = "now uses a copy of its target, so that it looks as before"
                self._note(user, text, reference)

    def _retarget(self, reference: Reference, stand_in: Callable[[Object], Object]) -> None:
        holder, key, target, use = reference
        if isinstance(target, Collection) and target not in self._made:
            self._made[target] = self._copies.of_collection(target, stand_in, Role.STAND_IN)
            if use is Use.TARGET:
                self._copies.store(self._made[target])
        new = self._made[target] if isinstance(target, Collection) else stand_in(target)
        self._copies.journal.set(holder, key, new)

    def _note(self, user: Object, text: str, reference: Reference) -> None:
        if not any(map(self._copies.is_stand_in, (user, reference.target))):
            self.notes.append(Note(user.name, text, False, f'"{reference.target.name}"'))

    def _copy(self, source: Object) -> Object:
        self._made[source] = copy = self._copies.of_objects([source], Role.STAND_IN)[source]
        # Helpers stay at hand in the scene. Anything that would render or export stays out of it.
        helper = source.hide_render or source.type in ("EMPTY", "LATTICE")
        if (
            self._shown
            and helper
            and not instanced_collection(source)
            and (home := self._home(source))
        ):
            self._copies.journal.link(home, copy)
        else:
            self._copies.store(copy)
        return copy

    def _home(self, source: Object) -> Collection | None:
        homes, barred = self._whereabouts
        free = (
            home for home in homes.get(source, ()) if home not in barred and not is_linked(home)
        )
        return next(free, None)

    @cached_property
    def _whereabouts(self) -> tuple[dict[Object, list[Collection]], set[Collection]]:
        return homes_by_object(), collections_in_use() | simulation_collections()
