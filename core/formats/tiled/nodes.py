"""A map's layers and objects as the nodes of a scene."""

import re
from collections.abc import Hashable, Sequence
from typing import NamedTuple

from ...flat.predicates import Vec2
from ...maths.linalg import Matrix
from ...scene.collider import Collider, Place
from ...scene.grid import Colliders, grids_and_loose
from ...scene.marks import IGNORE_PROPERTY, ignored_codes
from ...scene.node import Node, Role
from .objects import SHAPE_KEYS, turn_of
from .records import Record

_COUNTER = re.compile(r"[\s_.-]*(copy)?[\s_.-]*\d*$", re.IGNORECASE)
_LOOKS = ("visible", "opacity", "tintcolor", "parallaxx", "parallaxy", "mode")


class Entry(NamedTuple):
    """A layer or an object, until the level's colliders are placed."""

    name: str
    record: Record
    place: Place
    role: Role = Role.SCENERY
    kind: str = ""
    content: Hashable = None
    """Its tile, or a layer's cells."""
    middle: Vec2 | None = None
    """Of an object that stands for a point but has a size."""
    ignored: frozenset[str] = frozenset()
    """By the groups and the map that hold it."""


def ignored_by(record: Record) -> frozenset[str]:
    return ignored_codes(record.properties().get(IGNORE_PROPERTY))


def nodes_of(entries: Sequence[Entry], colliders: Sequence[Collider]) -> list[Node]:
    grids, loose = grids_and_loose(colliders)
    of_layers = {grid.layer.name: Colliders([grid]) for grid in grids}
    of_objects: dict[int, list[Collider]] = {}
    for collider in loose:
        of_objects.setdefault(id(collider.place), []).append(collider)
    nodes, layer = [], None
    for entry in entries:
        is_layer = entry.name == entry.place.layer
        matrix = _matrix(entry)
        held = of_layers.get(entry.name) if is_layer else of_objects.get(id(entry.place))
        node = Node(
            entry.name,
            None if is_layer else layer,
            matrix,
            matrix,
            entry.role,
            kind=entry.kind,
            place=entry.place,
            is_sprite=entry.content is not None,
            colliders=held or (),
            traits=_layer_traits(entry) if is_layer else _object_traits(entry),
            ignored=entry.ignored | ignored_by(entry.record),
        )
        nodes.append(node)
        layer = node if is_layer else layer
    return nodes


def _matrix(entry: Entry) -> Matrix:
    (a, b, _, c, d, _), (x, y) = turn_of(entry.record), entry.middle or entry.place.position
    return (a, b, 0.0, x), (c, d, 0.0, y), (0.0, 0.0, 1.0, 0.0), (0.0, 0.0, 0.0, 1.0)


def _properties(record: Record) -> Hashable:
    own = record.properties()
    return frozenset((key, repr(own[key])) for key in own if key != IGNORE_PROPERTY)


def _layer_traits(entry: Entry) -> Hashable:
    """Layers of objects differ by their names; those of tiles, by what is seen."""
    looks = tuple(entry.record.text(key) for key in _LOOKS)
    return entry.content or entry.name, looks, _properties(entry.record)


def _object_traits(entry: Entry) -> Hashable:
    """A game finds an area by its name and its layer, but not a wall or a picture."""
    record = entry.record
    outline = [record.points(key) for key in ("polygon", "polyline") if record.has(key)]
    size = record.number("width"), record.number("height"), *map(record.has, SHAPE_KEYS)
    names: tuple[str, ...] = ()
    if entry.role is not Role.SCENERY:
        names = _COUNTER.sub("", record.text("name")[-200:]), entry.place.layer
    return entry.content, size, repr(outline), names, record.text("visible"), _properties(record)
