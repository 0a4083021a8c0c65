"""Working out which objects must be read again, from what Blender says has changed."""

from collections.abc import Iterable
from typing import Any

import bpy
import numpy as np
from bpy.types import Collection, Depsgraph, Mesh, Object, PropertyGroup, Scene

from ..access import collider_settings, current_layer, current_scene, is_marked_collection, present
from ..scene.geometry import array_of, positions
from ..scene.relations import depends_on


def _glance(obj: Object) -> tuple[Any, ...]:
    """What can change in an object that Blender does not evaluate, and so does not report."""
    settings, data = collider_settings(obj), obj.data
    points = hash(positions(data).tobytes()) if isinstance(data, Mesh) else obj.empty_display_size
    place = obj.matrix_basis.copy(), obj.matrix_parent_inverse.copy(), obj.parent
    stored = dict(settings.items()) if isinstance(settings, PropertyGroup) else {}
    choices = {key: tuple(v) if hasattr(v, "to_list") else v for key, v in stored.items()}
    return obj.name, place, data, points, len(obj.modifiers), choices


class Changes:
    """Gathers changes to the current scene until they are taken."""

    def __init__(self) -> None:
        self._ids: set[int] = set()
        self._membership = self._collections = False
        self._only_moved = True
        self._survey()

    def __bool__(self) -> bool:
        return bool(self._ids or self._collections)

    def note(self, depsgraph: Depsgraph) -> None:
        for update in depsgraph.updates:
            block = present(present(update.id).original)
            if isinstance(block, Scene):
                self._membership = True
            elif isinstance(block, Collection):
                # A collection also reports the geometry of its objects, which they report too.
                self._membership = True
                self._collections |= self._known_collections != _collection_state()
            elif block.session_uid in self._objects or block.session_uid in self._dependents:
                self._ids.add(block.session_uid)
                self._only_moved &= update.is_updated_transform and not update.is_updated_geometry

    def note_frame(self) -> None:
        self._ids.update(uid for uid, (obj, _) in self._hidden.items() if obj.animation_data)

    def look(self, at_hidden: bool = True) -> None:
        """Finds what Blender does not report: objects added or deleted, and hidden ones changed."""
        if self._membership or at_hidden:
            self._membership = False
            self._collections |= not np.array_equal(self._roll, _roll_call())
        if at_hidden and not self._collections:
            try:
                edited = [uid for uid, (obj, seen) in self._hidden.items() if _glance(obj) != seen]
                self._ids.update(edited)
                self._only_moved &= not edited
                self._collections = self._known_collections != _collection_state()
            except ReferenceError:
                self._collections = True

    def take(self) -> tuple[list[Object], set[int], bool, bool]:
        """The arguments of `SceneLevel.update`."""
        ids, self._ids = self._ids, set()
        only_moved, self._only_moved = self._only_moved, True
        if self._collections:
            before, self._collections = set(self._objects), False
            self._survey()
            return list(self._objects.values()), before - self._objects.keys(), True, False
        queue = list(ids)
        for uid in queue:
            fresh = self._dependents.get(uid, set()) - ids
            ids |= fresh
            queue += fresh
        self._watch(self._everything[uid] for uid in ids if uid in self._everything)
        return [self._objects[uid] for uid in ids if uid in self._objects], set(), False, only_moved

    def _survey(self) -> None:
        self._roll = _roll_call()
        self._objects = dict(zip(self._roll[0].tolist(), current_scene().objects, strict=True))
        self._everything = dict(self._objects)
        """With the objects outside the scene that those in it depend on."""
        self._known_collections = _collection_state()
        self._dependents: dict[int, set[int]] = {}
        self._hidden: dict[int, tuple[Object, tuple[Any, ...]]] = {}
        self._watch(self._objects.values())

    def _watch(self, objects: Iterable[Object]) -> None:
        queue = list(objects)
        for obj in queue:
            uid = obj.session_uid
            if obj.visible_get():
                self._hidden.pop(uid, None)
            else:
                self._hidden[uid] = obj, _glance(obj)
            for source in filter(None, (obj.data, *depends_on(obj))):
                self._dependents.setdefault(source.session_uid, set()).add(uid)
                if isinstance(source, Object) and source.session_uid not in self._everything:
                    self._everything[source.session_uid] = source
                    queue.append(source)


def _roll_call() -> np.ndarray:
    """Which objects the scene has, and which of them are disabled."""
    objects = current_scene().objects
    return np.array(
        [array_of(objects, "session_uid", 1, np.int32), array_of(objects, "hide_viewport", 1, bool)]
    )


def _collection_state() -> list[tuple[Any, ...]]:
    layers = [current_layer().layer_collection]
    for layer in layers:
        layers += layer.children
    return [
        (
            c.name,
            is_marked_collection(c),
            c.instance_offset[:],
            c.hide_viewport,
            len(c.objects),
            len(c.children),
        )
        for c in bpy.data.collections
    ] + [(layer.name, layer.exclude) for layer in layers]
