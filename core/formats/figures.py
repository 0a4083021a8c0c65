"""Shapes as editors hold them: a plain shape about an origin, under a 2D transform."""

from functools import lru_cache, reduce
from math import atan2, cos, hypot, isfinite, sin

from ..errors import GeometryError
from ..flat.outline.placing import Affine, placed, placed_circle
from ..flat.outline.tracing import capsule_ring
from ..flat.predicates import Vec2, convex_hull
from ..flat.shapes import Capsule, Circle, Polygon, Rect, Shape, parts_of

IDENTITY: Affine = (1.0, 0.0, 0.0, 0.0, 1.0, 0.0)
TRANSPOSE: Affine = (0.0, 1.0, 0.0, 1.0, 0.0, 0.0)
DOWN: Vec2 = (0.0, 1.0)
# Pixels. The editors' own 32-bit numbers have long lost whole pixels by here.
_FARTHEST = 1e12
# Axes that differ from square or from equal by less than this share are so.
_SQUARE, _ROUND = 1e-9, 1e-5
# A stretched round shape becomes a polygon within this share of its radius: 128 corners.
_CURVE_ERROR, _HALF_CIRCLE_STEPS = 3.02e-4, 64


def translation(x: float, y: float) -> Affine:
    return 1.0, 0.0, x, 0.0, 1.0, y


def scaling(x: float, y: float) -> Affine:
    return x, 0.0, 0.0, 0.0, y, 0.0


def flipping(horizontal: object, vertical: object) -> Affine:
    return scaling(-1.0 if horizontal else 1.0, -1.0 if vertical else 1.0)


def rotation(radians: float) -> Affine:
    c, s = cos(radians), sin(radians)
    if abs(c * s) < 1e-15:  # No float is exactly a quarter turn.
        c, s = float(round(c)), float(round(s))
    return c, -s, 0.0, s, c, 0.0


def chained(*affines: Affine) -> Affine:
    """The last is applied first."""
    return reduce(_product, affines)


def _product(outer: Affine, inner: Affine) -> Affine:
    a, b, x, c, d, y = outer
    e, f, u, g, h, v = inner
    first_row = a * e + b * g, a * f + b * h, a * u + b * v + x
    return *first_row, c * e + d * g, c * f + d * h, c * u + d * v + y


def mapped(point: Vec2, affine: Affine) -> Vec2:
    a, b, x, c, d, y = affine
    return a * point[0] + b * point[1] + x, c * point[0] + d * point[1] + y


def halfway(a: Vec2, b: Vec2) -> Vec2:
    return (a[0] + b[0]) / 2, (a[1] + b[1]) / 2


def untranslated(affine: Affine) -> Affine:
    a, b, _, c, d, _ = affine
    return a, b, 0.0, c, d, 0.0


def stadium(center: Vec2, width: float, height: float) -> Shape:
    """The capsule that fills this box."""
    (x, y), radius = center, min(width, height) / 2
    dx, dy = width / 2 - radius, height / 2 - radius
    if not (dx or dy):
        return Circle(center, radius)
    return Capsule((x - dx, y - dy), (x + dx, y + dy), radius)


def transformed(shape: Shape, affine: Affine) -> Shape | None:
    """Of the same kind where the transform allows, else a polygon. None if it is squashed flat."""
    a, b, _, c, d, _ = affine
    reach = max(map(abs, shape.bounds))
    if not (isfinite(sum(affine)) and max(map(abs, affine)) * (1 + reach) < _FARTHEST):
        raise GeometryError(f"it reaches past the limit of {_FARTHEST:g} pixels")
    width, height = hypot(a, c), hypot(b, d)
    if abs(a * d - b * c) <= _SQUARE * width * height:
        return None
    lean = abs(a * b + c * d) / (width * height)
    if isinstance(shape, Rect) and not shape.angle and lean <= _SQUARE:
        center, size = mapped(shape.center, affine), (shape.size[0] * width, shape.size[1] * height)
        if not (a and c):
            return Rect(center, size if a else size[::-1])
        return Rect(center, size, atan2(c, a))
    if isinstance(shape, Circle):
        return placed_circle(shape, affine, _CURVE_ERROR * shape.radius * max(width, height))
    if isinstance(shape, Capsule):
        if lean <= _ROUND and abs(width - height) <= _ROUND * width:
            return Capsule(mapped(shape.a, affine), mapped(shape.b, affine), shape.radius * width)
        shape = _polygon_of(shape)
    return placed(shape, affine)


@lru_cache(256)  # A prefab's instances are each stretched in their own way.
def _polygon_of(capsule: Capsule) -> Polygon:
    return Polygon(
        convex_hull(capsule_ring(capsule.a, capsule.b, capsule.radius, _HALF_CIRCLE_STEPS))
    )


def heading(direction: Vec2, affine: Affine) -> Vec2:
    """Where the transform turns a direction, as a unit vector."""
    x, y = mapped(direction, untranslated(affine))
    length = hypot(x, y) or 1.0
    return x / length + 0.0, y / length + 0.0


def corner_count(shape: Shape) -> int:
    return sum(part.corner_count if isinstance(part, Polygon) else 4 for part in parts_of(shape))
