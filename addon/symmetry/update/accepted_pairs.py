"""A pair of objects that the user has accepted is accepted in every part of the level."""

from functools import partial
from typing import Any, NamedTuple

from bpy.types import Object

from ...access import current_scene, has_settings, scene_settings
from ...derived.fingerprints import digest
from ...write.journal import Journal
from ..stored.source_changes import SourceChanges

_OBJECTS = ("first", "second")


class _Pair(NamedTuple):
    first: Object
    second: Object
    details: tuple[tuple[str, object], ...]


def follow_accepted_pairs(journal: Journal, changes: SourceChanges) -> None:
    """Those that were added here go again with the pair that they came from."""
    accepted: Any = scene_settings().accepted if has_settings(current_scene()) else ()
    ledger, tokens = changes.ledger, changes.tokens
    if not accepted:
        ledger.accepted = []
        return

    def key_of(pair: _Pair) -> str:
        return digest((*(tokens.written(journal, obj) for obj in pair[:2]), pair.details))

    places = {obj: (token, 0) for token, obj in changes.members.items()}
    for turn, copies in changes.copies.items():
        places |= {copy: (token, turn) for token, copy in copies.items()}
    listed = {
        index: pair
        for index, pair in enumerate(map(_read, accepted))
        if pair.first and pair.second and (pair.first in places or pair.second in places)
    }
    ours = set(ledger.accepted)
    given = [pair for pair in listed.values() if key_of(pair) not in ours]
    image = partial(_image, changes, places)
    images = (
        _Pair(image(pair.first, turn), image(pair.second, turn), pair.details)
        for pair in given
        for turn in changes.recipe.symmetry.turns
    )
    known = {*given, *(_Pair(b, a, details) for a, b, details in given)}
    wanted = dict.fromkeys(p for p in images if p not in known and p.first != p.second)
    for index in sorted(listed, reverse=True):
        if listed[index] not in known and listed[index] not in wanted:
            journal.on_failure(partial(_insert, accepted, listed[index], index))
            accepted.remove(index)
    present = set(listed.values())
    for pair in (pair for pair in wanted if pair not in present):
        journal.on_failure(partial(accepted.remove, len(accepted)))
        _insert(accepted, pair, len(accepted))
    ledger.accepted = sorted(map(key_of, wanted))


def _image(
    changes: SourceChanges, places: dict[Object, tuple[str, int]], obj: Object, turn: int
) -> Object:
    """Itself, for what stands in the middle or outside the source."""
    token, own = places.get(obj, ("", 0))
    if token not in changes.members:
        return obj
    target = changes.recipe.symmetry.product(own, turn)
    if not target:
        return changes.members[token]
    twins = (changes.members.get(twin) for twin in changes.ledger.sources[token].required.twins)
    return changes.copies.get(target, {}).get(token) or next(twins, None) or obj


def _read(item: Any) -> _Pair:
    listed = item.bl_rna.properties
    keys = (p.identifier for p in listed if p.is_runtime and p.identifier not in _OBJECTS)
    return _Pair(item.first, item.second, tuple((key, getattr(item, key)) for key in keys))


def _insert(accepted: Any, pair: _Pair, index: int) -> None:
    item = accepted.add()
    item.first, item.second = pair.first, pair.second
    for key, value in pair.details:
        setattr(item, key, value)
    accepted.move(len(accepted) - 1, index)
