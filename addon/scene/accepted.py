"""The parts of an accepted pair, as they are called today."""

from collections.abc import Iterator
from typing import Any

from bpy.types import Object

from ...core.check.causes import SCATTERED
from ...core.scene.collider import PART_SEPARATOR, label_of
from .relations import instanced_collection

SIDES = ("first", "second")


def labels_of(pair: Any) -> list[str]:
    """As its colliders are called today."""
    return [
        label_of(
            obj.name,
            _part_today(obj, getattr(pair, f"{side}_part"), getattr(pair, f"{side}_place")),
        )
        if (obj := getattr(pair, side))
        else "(deleted)"
        for side in SIDES
    ]


def places_of(obj: Object, part: str) -> Iterator[str]:
    """For each prefab on the way to the part: which of how many members leads there."""
    for name in part.split(PART_SEPARATOR) if part else ():
        content = instanced_collection(obj)
        index = content.all_objects.find(name) if content else -1
        if content is None or index < 0:
            return
        yield f"{index}/{len(content.all_objects)}"
        obj = content.all_objects[index]


def _part_today(obj: Object, part: str, places: str) -> str:
    """A member that was renamed, or swapped for its mirrored copy, is known by its place."""
    names = part.split(PART_SEPARATOR)
    for level, place in enumerate(places.split()):
        content, (index, _, count) = instanced_collection(obj), place.partition("/")
        members: Any = content.all_objects if content else {}
        if names[level] in members:
            obj = members[names[level]]
        elif members and count == str(len(members)) and not SCATTERED.search(names[level]):
            obj = members[int(index)]
            names[level] = obj.name
        else:
            break
    return PART_SEPARATOR.join(names)
