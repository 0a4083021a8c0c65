"""The pairs that the user has accepted. They point at their objects, and so survive renaming."""

from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

from bpy.types import Object, Scene

from ...core.level.causes import SCATTERED
from ...core.level.findings import PART_SEPARATOR, label_of
from ..access import has_settings, scene_settings
from ..scene.relations import instanced_collection
from ..write.journal import Journal

_SIDES = ("first", "second")
_FIELDS = ("by_part", *(f"{side}_{what}" for side in _SIDES for what in ("part", "place")))


def accept(scene: Scene, first: Object, second: Object) -> None:
    """With all their parts."""
    accepted = scene_settings(scene).accepted
    if all(pair.by_part or {pair.first, pair.second} != {first, second} for pair in accepted):
        pair = accepted.add()
        pair.first, pair.second = first, second


def accept_parts(scene: Scene, first: tuple[Object, str], second: tuple[Object, str]) -> None:
    pair = scene_settings(scene).accepted.add()
    pair.by_part = True
    for side, (obj, part) in zip(_SIDES, (first, second), strict=True):
        setattr(pair, side, obj)
        setattr(pair, f"{side}_part", part)
        setattr(pair, f"{side}_place", " ".join(_places(obj, part)))


def labels_of(pair: Any) -> list[str]:
    """As its colliders are called today."""
    return [
        label_of(
            obj.name,
            _part_today(obj, getattr(pair, f"{side}_part"), getattr(pair, f"{side}_place")),
        )
        if (obj := getattr(pair, side))
        else "(deleted)"
        for side in _SIDES
    ]


def _places(obj: Object, part: str) -> Iterator[str]:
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


def forget_deleted(scene: Scene) -> None:
    """An accepted pair would otherwise keep a deleted object in the file, and its name taken."""
    accepted = scene_settings(scene).accepted
    present = set(scene.objects) if accepted else set()
    for index in reversed(range(len(accepted))):
        if not {accepted[index].first, accepted[index].second} <= present:
            accepted.remove(index)


def accept_among_copies(journal: Journal, scene: Scene, copies: Mapping[Object, Object]) -> None:
    accepted: Any = scene_settings(scene).accepted if has_settings(scene) else []
    for index in range(len(accepted)):
        if accepted[index].first in copies and accepted[index].second in copies:
            new = accepted.add()
            journal.on_failure(partial(accepted.remove, len(accepted) - 1))
            old = accepted[index]  # Adding may have moved it.
            new.first, new.second = copies[old.first], copies[old.second]
            for key in _FIELDS:
                setattr(new, key, getattr(old, key))
