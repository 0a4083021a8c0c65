"""A record of every change, so that an edit that fails midway can be taken back whole."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from copy import copy
from functools import partial
from typing import Any, TypeVar

import bpy
from bpy.types import ID, Collection, Object, bpy_prop_array
from mathutils import Euler, Matrix, Quaternion, Vector

from ...core.collector import collector_paused

_Block = TypeVar("_Block", bound=ID)
Mark = tuple[int, int, int]


# Assigning a parent, or the object of a Hook modifier, makes Blender reset these.
_RESETS = {"parent": ("matrix_parent_inverse", "parent_type"), "object": ("matrix_inverse",)}


def _assign_keeping(holder: Any, key: str, value: Any) -> None:
    kept = {name: copy(getattr(holder, name)) for name in _RESETS[key] if hasattr(holder, name)}
    setattr(holder, key, value)
    for name, old in kept.items():
        if getattr(holder, name) != old:
            setattr(holder, name, old)


class Journal:
    def __init__(self) -> None:
        self._undo: list[Callable[[], Any]] = []
        self._made: list[ID] = []
        self._deferred: list[Callable[[], Any]] = []

    def set(self, holder: Any, key: str, value: Any) -> None:
        """`key` is an attribute's name, or "[name]" for a custom property."""
        if key[0] == "[":
            self.on_failure(partial(holder.__setitem__, key[1:-1], holder[key[1:-1]]))
            holder[key[1:-1]] = value
            holder.id_data.update_tag()
            return
        old = getattr(holder, key)
        if isinstance(old, Vector | Euler | Quaternion | bpy_prop_array):
            old = old[:]
        elif isinstance(old, Matrix):
            old = old.copy()
        assign = _assign_keeping if key in _RESETS else setattr
        self._undo.append(partial(assign, holder, key, old))
        assign(holder, key, Matrix(value) if isinstance(old, Matrix) else value)

    def made(self, block: _Block) -> _Block:
        """A new data-block. Changes to it need no record, since a failure deletes it."""
        self._made.append(block)
        return block

    def link(self, collection: Collection, obj: Object) -> None:
        collection.objects.link(obj)
        self.on_failure(partial(collection.objects.unlink, obj))

    def on_failure(self, undo: Callable[[], Any]) -> None:
        self._undo.append(undo)

    def on_success(self, tidy: Callable[[], Any]) -> None:
        """For what cannot be taken back, such as deleting."""
        self._deferred.append(tidy)

    def mark(self) -> Mark:
        return len(self._undo), len(self._made), len(self._deferred)

    def roll_back(self, mark: Mark = (0, 0, 0)) -> None:
        undo, made, deferred = mark
        while len(self._undo) > undo:
            self._undo.pop()()
        if self._made[made:]:
            bpy.data.batch_remove(self._made[made:])
        del self._made[made:], self._deferred[deferred:]
        bpy.context.view_layer.update()

    def commit(self) -> None:
        for tidy in self._deferred:
            tidy()
        bpy.context.view_layer.update()


@contextmanager
def transaction() -> Iterator[Journal]:
    bpy.context.view_layer.update()
    journal = Journal()
    try:
        with collector_paused():
            yield journal
    except BaseException:
        journal.roll_back()
        raise
    journal.commit()
