"""The other team's materials, prefabs and texts."""

from functools import cached_property
from typing import TypeVar

import bpy
from bpy.types import Collection, Material

from ....core.symmetry.teams import Teams
from ...derived.records import Role, read_record

_Block = TypeVar("_Block", Material, Collection)


class Counterparts:
    def __init__(self, teams: Teams, barred: frozenset[Collection] = frozenset()) -> None:
        """`barred` collections are parts of the level, and no prefabs."""
        self._teams, self._barred = teams, barred

    def of(self, block: _Block, turn: int) -> _Block:
        """Itself, where nothing has the other name."""
        name = self._teams.swapped(block.name, turn)
        if name == block.name:
            return block
        if isinstance(block, Material):
            return bpy.data.materials.get(name) or block
        other = bpy.data.collections.get(name)
        if other is None or not self._barred.isdisjoint((block, other)) or _is_ours(other):
            return block
        return other

    def of_text(self, text: str, turn: int) -> str:
        """A sentence stays as it is."""
        swapped = self._teams.swapped(text, turn)
        if swapped == text or self._teams.reads_as_name(text) or text in self._names:
            return swapped
        return text

    @cached_property
    def _names(self) -> set[str]:
        data = bpy.data
        kinds = data.objects, data.collections, data.materials, data.actions
        return {block.name for blocks in kinds for block in blocks}


def _is_ours(prefab: Collection) -> bool:
    record = read_record(prefab)
    return bool(record) and record.role is not Role.SOURCE
