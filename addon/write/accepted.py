"""What the user has accepted. It points at its objects, and so survives renaming."""

from collections.abc import Iterable, Mapping
from functools import partial
from typing import Any

from bpy.types import Object, Scene

from ..access import has_settings, scene_settings
from ..scene.accepted import SIDES, places_of
from .journal import Journal

_FIELDS = ("by_part", *(f"{side}_{what}" for side in SIDES for what in ("part", "place")))


def accept(scene: Scene, first: Object, second: Object) -> None:
    """With all their parts."""
    accepted = scene_settings(scene).accepted
    if all(pair.by_part or {pair.first, pair.second} != {first, second} for pair in accepted):
        pair = accepted.add()
        pair.first, pair.second = first, second


def accept_parts(scene: Scene, first: tuple[Object, str], second: tuple[Object, str]) -> None:
    pair = scene_settings(scene).accepted.add()
    pair.by_part = True
    for side, (obj, part) in zip(SIDES, (first, second), strict=True):
        setattr(pair, side, obj)
        setattr(pair, f"{side}_part", part)
        setattr(pair, f"{side}_place", " ".join(places_of(obj, part)))


def accept_finding(scene: Scene, code: str, parts: Iterable[tuple[Object, str]]) -> None:
    item = scene_settings(scene).accepted_findings.add()
    item.code = code
    for obj, part in parts:
        new = item.parts.add()
        new.object, new.part, new.place = obj, part, " ".join(places_of(obj, part))


def forget_deleted(scene: Scene) -> None:
    """An accepted pair would otherwise keep a deleted object in the file, and its name taken."""
    if not has_settings(scene):
        return
    accepted, findings = scene_settings(scene).accepted, scene_settings(scene).accepted_findings
    present = set(scene.objects) if accepted or findings else set()
    for index in reversed(range(len(findings))):
        parts = findings[index].parts
        for gone in reversed([at for at, part in enumerate(parts) if part.object not in present]):
            parts.remove(gone)
        if not parts:
            findings.remove(index)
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
