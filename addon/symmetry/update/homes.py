"""The collections that a copy lies in."""

from collections.abc import Iterable, Mapping
from functools import cached_property, partial

import bpy
from bpy.types import Collection, Object

from ...derived.duplicates import light_last_like, light_linking_collections
from ...scene.relations import (
    collections_in_use,
    collider_collections,
    is_linked,
    simulation_collections,
)
from ...write.journal import Journal
from ..stored.source_changes import SourceChanges

Homes = dict[Collection, Object | None]
"""For a collection that links lights, the object whose part the copy shares there."""


class CopyHomes:
    def __init__(
        self, journal: Journal, changes: SourceChanges, images: Mapping[Collection, Collection]
    ) -> None:
        self._journal, self._changes, self._images = journal, changes, images
        self._moved: dict[str, list[Collection]] = {}

    def of_copy(self, token: str, copy: Object) -> list[Collection]:
        return self._moved.setdefault(token, self._changes.homes.get(copy, []))

    def wanted(self, source: Object) -> Homes:
        """The images of its collections, and those outside the source that give it a job."""
        homes: Homes = {}
        for home in self._changes.homes[source]:
            if home in self._images:
                homes[self._images[home]] = None
            elif home in self._lit:
                homes[home] = source
            elif home in self._simulations or home in self._collider_homes:
                homes[home] = None
        return homes

    def move(self, token: str, copy: Object) -> None:
        old, new = self.of_copy(token, copy), self.wanted(self._changes.members[token])
        for home, model in new.items():
            if home in old:
                continue
            if home in self._simulations and not copy.rigid_body:
                self._journal.on_failure(partial(_end_rigid_body, copy))
            self._journal.link(home, copy)
            if model:
                light_last_like(home, model)
        for home in set(old) - new.keys():
            self._journal.unlink(home, copy)
        self._moved[token] = list(new)

    def add_carrier(self, carrier: Object, homes: Iterable[Collection]) -> None:
        for home in set(homes) - self._simulations:
            self._journal.link(home, carrier)

    @cached_property
    def _simulations(self) -> set[Collection]:
        return simulation_collections()

    @cached_property
    def _lit(self) -> set[Collection]:
        return {home for home in light_linking_collections() if not is_linked(home)}

    @cached_property
    def _collider_homes(self) -> set[Collection]:
        marked = collider_collections() - collections_in_use()
        return {home for home in marked if not is_linked(home)}


def _end_rigid_body(obj: Object) -> None:
    """Blender makes one of whatever joins the simulation, and only an operator takes it away."""
    if obj.rigid_body:
        with bpy.context.temp_override(object=obj, active_object=obj):
            bpy.ops.rigidbody.object_remove()
