"""A record of every change, so that an edit that fails midway can be taken back whole."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from copy import copy
from functools import partial
from typing import Any, NamedTuple, TypeVar

import bpy
from bpy.types import ID, Collection, Object, bpy_prop_array
from mathutils import Euler, Matrix, Quaternion, Vector

from ...core.collector import collector_paused
from ..access import current_layer
from .unkeyed import update_keeping_unkeyed

_Block = TypeVar("_Block", bound=ID)

# Assigning a parent, or the object of a Hook modifier, makes Blender reset these.
_RESETS = {"parent": ("matrix_parent_inverse", "parent_type"), "object": ("matrix_inverse",)}


def _assign_keeping(holder: Any, key: str, value: Any) -> None:
    kept = {name: copy(getattr(holder, name)) for name in _RESETS[key] if hasattr(holder, name)}
    setattr(holder, key, value)
    for name, old in kept.items():
        if getattr(holder, name) != old:
            setattr(holder, name, old)


def _finder(holder: Any) -> Callable[[], Any]:
    """Finds a part of a block again later.

    A modifier that was removed and put back is another struct, and so are its inputs once it has
    had another node tree. Writing through the old pointer would crash Blender.
    """
    owner = holder.id_data
    if isinstance(owner, Object) and owner != holder:
        with suppress(ValueError):
            path = holder.path_from_id()
            if path.startswith("modifiers[") and owner.path_resolve(path) == holder:
                return partial(owner.path_resolve, path)
    return lambda: holder


class Mark(NamedTuple):
    """How long each of the journal's lists was."""

    changes: int = 0
    made: int = 0
    discarded: int = 0


class Journal:
    def __init__(self) -> None:
        self._undo: list[Callable[[], object]] = []
        self._made: list[ID] = []
        self._discarded: list[ID] = []
        self._removals: list[Callable[[], object]] = []

    def set(self, holder: Any, key: str, value: Any) -> None:
        """`key` is an attribute's name, or "[name]" for a custom property."""
        if key[0] == "[":
            self.on_failure(holder.id_data.update_tag)
            find, old = _finder(holder), holder[key[1:-1]]
            self.on_failure(lambda: find().__setitem__(key[1:-1], old))
            holder[key[1:-1]] = value
            holder.id_data.update_tag()
            return
        old = getattr(holder, key)
        if isinstance(old, Vector | Euler | Quaternion | bpy_prop_array):
            old = old[:]
        elif isinstance(old, Matrix):
            old = old.copy()
        assign = _assign_keeping if key in _RESETS else setattr
        if isinstance(holder, ID) or key == "name":
            self.on_failure(partial(assign, holder, key, old))
        else:
            find = _finder(holder)
            self.on_failure(lambda: assign(find(), key, old))
        assign(holder, key, Matrix(value) if isinstance(old, Matrix) else value)

    def made(self, block: _Block) -> _Block:
        """A new data-block. Changes to it need no record, since a failure deletes it."""
        self._made.append(block)
        return block

    def link(self, home: Collection, member: Object | Collection) -> None:
        members: Any = home.objects if isinstance(member, Object) else home.children
        members.link(member)
        self.on_failure(partial(members.unlink, member))

    def unlink(self, home: Collection, member: Object | Collection) -> None:
        members: Any = home.objects if isinstance(member, Object) else home.children
        members.unlink(member)
        self.on_failure(partial(members.link, member))

    def discard(self, blocks: Iterable[ID]) -> None:
        """Deleting cannot be taken back, so it waits for the very end, and is one step."""
        self._discarded += blocks

    def remove_at_end(self, items: Any, item: Any) -> None:
        """Likewise for a part of a block, such as a modifier."""
        self._removals.append(partial(items.remove, item))
        self.on_failure(self._removals.pop)

    @property
    def discarded(self) -> frozenset[ID]:
        return frozenset(self._discarded)

    def on_failure(self, undo: Callable[[], object]) -> None:
        self._undo.append(undo)

    def mark(self) -> Mark:
        return Mark(len(self._undo), len(self._made), len(self._discarded))

    def roll_back(self, mark: Mark) -> None:
        while len(self._undo) > mark.changes:
            self._undo.pop()()
        if made := self._made[mark.made :]:
            bpy.data.batch_remove(made)
        del self._made[mark.made :], self._discarded[mark.discarded :]
        update_keeping_unkeyed()

    def commit(self) -> None:
        for remove in self._removals:
            remove()
        if self._discarded:
            bpy.data.batch_remove(list(set(self._discarded)))
        self._undo.clear()
        self._made.clear()
        update_keeping_unkeyed()


@contextmanager
def transaction() -> Iterator[Journal]:
    current_layer().update()
    journal = Journal()
    try:
        with collector_paused():
            yield journal
        journal.commit()
    except BaseException:
        journal.roll_back(Mark())
        raise
