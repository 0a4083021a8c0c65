"""How two shapes lie. Touching is defined here, once, for every query."""

from collections.abc import Callable, Iterator
from enum import StrEnum
from math import isfinite
from typing import Any, NamedTuple

from ..errors import GeometryError
from ..maths.tolerances import FLOAT32_ALLOWANCE, FLOAT64_NOISE
from . import direct
from .box_tree import leaves_near
from .concave import measure_concave
from .containment import covers
from .convex import Measure, measure_convex
from .exact import penetration_sign
from .predicates import Vec2, extent, grown
from .shapes import Circle, Compound, Rect, Shape, body_of, parts_of


class Relation(StrEnum):
    SEPARATE = "separate"
    TOUCHING = "touching"
    OVERLAPPING = "overlapping"


class Contact(NamedTuple):
    depth: float
    """Between convex shapes, the shortest move that parts them; zero if they only touch.

    With a concave shape, how far the deepest point of one is from the other's outline.
    """
    normal: Vec2
    """The unit direction from a to b: moving b this way relieves the overlap."""
    point: Vec2
    """A point that lies in both shapes."""


def relate(a: Shape, b: Shape, tolerance: float = 0.0) -> Relation:
    """Overlapping: deeper than the tolerance, or the same shape in the same place.

    Touching: not overlapping, with a gap of at most the tolerance.
    """
    tolerance = checked_tolerance(tolerance)
    signs = [sign for sign, _ in _verdicts(a, b, tolerance)]
    return _RELATIONS[max(signs, default=-1)]


def contact(a: Shape, b: Shape) -> Contact | None:
    """None exactly when `relate(a, b)` is separate."""
    found = [measured for sign, measured in _verdicts(a, b, 0.0) if sign >= 0]
    if not found:
        return None
    depth, normal, point = max(found)
    return Contact(max(0.0, depth), normal, point)


def checked_tolerance(value: float, what: str = "the tolerance") -> float:
    try:
        if isfinite(value) and value >= 0:
            return float(value)
    except (TypeError, OverflowError):
        pass
    raise GeometryError(f"{what} must be a finite number, zero or more, not {value!r:.60}")


_RELATIONS = {-1: Relation.SEPARATE, 0: Relation.TOUCHING, 1: Relation.OVERLAPPING}
_DIRECT: dict[tuple[type, type], Callable[[Any, Any, float], Measure | None]] = {
    (Rect, Rect): direct.rect_rect,
    (Circle, Circle): direct.circle_circle,
    (Circle, Rect): direct.circle_rect,
    (Rect, Circle): direct.rect_circle,
}


def measure(a: Shape, b: Shape, floor: float) -> Measure | None:
    """The signed depth of two shapes, or None if it is below `floor`."""
    if routine := _DIRECT.get((type(a), type(b))):
        return routine(a, b, floor)
    if type(a) is Compound or type(b) is Compound:
        found = (measure(p, q, floor) for p, q in _part_pairs(a, b, max(0.0, -floor)))
        return max(filter(None, found), default=None)
    first, second = body_of(a), body_of(b)
    if first.hull and second.hull:
        return measure_convex(first, second, floor)
    return measure_concave(first, second, floor)


def overlap(a: Shape, b: Shape, tolerance: float, noise: float) -> Measure | None:
    """The measure of an overlapping pair, and None for any other, as `relate` decides it.

    `noise` is any bound on the rounding of both shapes: one figure can serve a whole level.
    """
    if type(a) is not Compound and type(b) is not Compound:
        found = measure(a, b, tolerance - noise)
        if found and found[0] > tolerance + noise:
            return found
        if not found and not _alike(a, b, tolerance):
            return None
    return max((found for sign, found in _verdicts(a, b, tolerance) if sign > 0), default=None)


def _verdicts(a: Shape, b: Shape, tolerance: float) -> Iterator[tuple[int, Measure]]:
    """For each pair of parts that is near: 1 overlapping, 0 touching or -1 separate."""
    for p, q in _part_pairs(a, b, tolerance):
        size = max(extent(p._bounds), extent(q._bounds))
        noise = FLOAT64_NOISE * size
        found = measure(p, q, -tolerance - 4 * noise)
        if found is None:
            continue
        depth = found[0]
        if tolerance <= noise and abs(depth) <= 2 * noise:
            sign = penetration_sign(body_of(p), body_of(q))
        else:
            sign = 1 if depth > tolerance else 0 if depth >= -tolerance else -1
        if sign == 0 and _alike(p, q, tolerance):
            sign = int(_same_place(p, q, min(tolerance, 4 * FLOAT32_ALLOWANCE * max(size, 1.0))))
        yield sign, found


def _alike(a: Shape, b: Shape, tolerance: float) -> bool:
    """Whether their bounds allow the shapes to be the same."""
    p, q = a._bounds, b._bounds
    return (
        abs(p[0] - q[0]) <= tolerance
        and abs(p[1] - q[1]) <= tolerance
        and abs(p[2] - q[2]) <= tolerance
        and abs(p[3] - q[3]) <= tolerance
    )


def _same_place(a: Shape, b: Shape, slack: float) -> bool:
    first, second = body_of(a), body_of(b)
    if first.radius == second.radius and set(first.edges) == set(second.edges):
        return True
    return slack > 0 and covers(a, b, slack) and covers(b, a, slack)


def _part_pairs(a: Shape, b: Shape, margin: float) -> list[tuple[Shape, Shape]]:
    if isinstance(b, Compound):
        return [
            (part, node[4])
            for part in parts_of(a)
            for node in leaves_near(b._tree, grown(part._bounds, margin))
        ]
    if isinstance(a, Compound):
        return [(p, q) for q, p in _part_pairs(b, a, margin)]
    return [(*parts_of(a), *parts_of(b))]  # pyright: ignore[reportReturnType]
