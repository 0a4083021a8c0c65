"""What the writers of all formats are given, what they give back, and what they share."""

from collections.abc import Callable, Container
from math import acos, ceil, pi
from typing import NamedTuple
from zlib import crc32

from ..edit.notes import Note
from ..flat.outline.pieces import convex_pieces
from ..flat.outline.tracing import capsule_ring
from ..flat.shapes import Capsule, Circle, Point, Polygon, Rect, Segment, Shape, body_of
from ..scene.collider import Collider
from ..scene.scene import Scene
from .conversion import unturned
from .output_files import FileKind

PLACES = 9
"""The decimals of a written number."""

# Pixels that a polygon may lie inside the capsule which it stands for.
_CAPSULE_ERROR = 0.05
_CAP_SIDES = (16, 128)
_NUMBERS = 9_999_991


class WriteOptions(NamedTuple):
    scale: float = 1.0
    """Pixels per unit, for a level with y up that goes to a format in pixels."""
    merge: bool = False
    convex: int = 0
    """The most corners of a convex piece. Zero leaves polygons whole."""
    godot: int = 4
    source: str = ""
    """The name of the level's own file."""


class Written(NamedTuple):
    text: str
    shapes: int
    notes: list[Note]
    """What the format cannot hold."""


class Writer(NamedTuple):
    kind: FileKind
    write: Callable[[Scene, WriteOptions], Written]
    for_engine: bool = True
    """Whether it takes pixels with y down, and polygons without holes."""


class UniqueNames:
    def __init__(self, separator: str) -> None:
        self._separator = separator
        self._last_numbers: dict[str, int] = {}

    def take(self, wanted: str) -> str:
        name = wanted
        while name in self._last_numbers:
            self._last_numbers[wanted] += 1
            name = f"{wanted}{self._separator}{self._last_numbers[wanted]}"
        self._last_numbers[name] = 1
        return name


def steady_number(key: str, taken: Container[int]) -> int:
    """An id that follows from the key, so that one more collider does not renumber the others."""
    number = crc32(key.encode("utf-8", "replace")) % _NUMBERS + 1
    while number in taken:
        number += 1
    return number


def name_in_layer(collider: Collider) -> str:
    """A reader may have put the layer's name in front."""
    return collider.label.removeprefix(f"{collider.layer}/") if collider.layer else collider.label


def note_on(collider: Collider, text: str) -> Note:
    return Note(collider.name, text, detail=collider.part)


def decimal(value: float, places: int = PLACES) -> str:
    """With no exponent and no negative zero, which not every importer reads."""
    return f"{round(value, places) + 0.0:.{places}f}".rstrip("0").removesuffix(".")


def plainest(shape: Shape) -> Shape:
    """As a point, a segment, or a circle, capsule, rect or polygon that has an area."""
    if isinstance(shape, Rect) and min(shape.size) > 0:
        return unturned(shape)
    body = body_of(shape)
    if body.solid:
        return shape if isinstance(shape, Polygon) else Polygon(body.hull)
    first, last = body.hull[0], body.hull[-1]
    if first == last:
        return Circle(first, body.radius) if body.radius else Point(first)
    return shape if body.radius else Segment(first, last)


def capsule_polygons(capsule: Capsule, options: WriteOptions) -> list[Shape]:
    """One polygon with its corners on the capsule, or its convex pieces if those are asked for."""
    widest = 2 * acos(max(0.0, 1 - _CAPSULE_ERROR / capsule.radius))
    sides = 2 * ceil(max(_CAP_SIDES[0], pi / max(widest, pi / _CAP_SIDES[1])) / 2)
    polygon = Polygon(capsule_ring(capsule.a, capsule.b, capsule.radius, sides))
    return convex_pieces(polygon, options.convex, y_down=True) if options.convex else [polygon]
