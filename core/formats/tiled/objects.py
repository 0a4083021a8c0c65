"""The shape of one of Tiled's objects, on a map or in a tile's collision editor."""

from math import radians

from ...flat.outline.placing import Affine
from ...flat.predicates import Vec2
from ...flat.shapes import Circle, Rect, Shape
from ..drawn_rings import filled
from ..figures import (
    chained,
    mapped,
    rotation,
    scaling,
    stadium,
    transformed,
    translation,
    untranslated,
)
from .records import Record

SHAPE_KEYS = ("polygon", "polyline", "ellipse", "capsule", "point", "text")


def position_of(record: Record, projection: Affine) -> Vec2:
    return mapped((record.number("x"), record.number("y")), projection)


def turn_of(record: Record) -> Affine:
    return rotation(radians(record.number("rotation") % 360))


def placement_of(record: Record, projection: Affine, outer: Affine) -> Affine:
    """Projected, turned about its position, and then taken through `outer`."""
    position = translation(*position_of(record, projection))
    return chained(outer, position, turn_of(record), untranslated(projection))


def shape_of(record: Record, projection: Affine, outer: Affine) -> Shape | None:
    """None without area."""
    affine = placement_of(record, projection, outer)
    if record.has("polygon"):
        shape = filled(record.points("polygon"))
        return shape and transformed(shape, affine)
    width, height = record.number("width"), record.number("height")
    if not (width and height) or any(map(record.has, ("polyline", "point", "text"))):
        return None
    center, size = (width / 2, height / 2), (abs(width), abs(height))
    if record.has("ellipse"):
        stretch = chained(affine, translation(*center), scaling(*center))
        return transformed(Circle((0, 0), 1), stretch)
    shape = stadium(center, *size) if record.has("capsule") else Rect(center, size)
    return transformed(shape, affine)
