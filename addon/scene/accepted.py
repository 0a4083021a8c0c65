"""What the user has accepted, as its parts are called today."""

from collections.abc import Iterator
from typing import Any

from bpy.types import Object, Scene

from ...core.check.causes import SCATTERED
from ...core.scene.collider import PART_SEPARATOR, label_of
from ...core.scene.findings import Finding
from ..access import current_scene, has_settings, scene_settings
from .relations import instanced_collection

_Accepted = frozenset[tuple[str, frozenset[str]]]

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


def accepted_findings(scene: Scene) -> _Accepted:
    """Each one's code, and its labels."""
    stored = scene_settings(scene).accepted_findings if has_settings(scene) else ()
    return frozenset((item.code, frozenset(labels_in(item))) for item in stored)


def labels_in(item: Any) -> list[str]:
    """Of an accepted finding."""
    return [
        label_of(it.object.name, _part_today(it.object, it.part, it.place))
        for it in item.parts
        if it.object
    ]


def without_accepted(findings: list[Finding], accepted: _Accepted | None = None) -> list[Finding]:
    """By default, without those of the current scene."""
    accepted = accepted_findings(current_scene()) if accepted is None else accepted
    if not accepted:
        return findings
    return [
        finding
        for finding in findings
        if not any(code == finding.code and finding.labels <= labels for code, labels in accepted)
    ]


def places_of(obj: Object, part: str) -> Iterator[str]:
    """For each prefab on the way to the part: which of how many members leads there."""
    for name in filter(None, part.split(PART_SEPARATOR)):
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
