"""Convex solids, and the one query between them."""

from collections.abc import Sequence
from math import hypot
from typing import NamedTuple

from ..maths.linalg import Vec3
from .boxes import Box
from .difference import Difference
from .distance import closest_points
from .penetration import least_penetration

_ORIGIN = (0.0, 0.0, 0.0)


class Convex(NamedTuple):
    """All that lies within `radius` of the hull of the points. It may be flat, or a point."""

    points: Sequence[Vec3]
    radius: float = 0.0


class SolidContact(NamedTuple):
    depth: float
    """The shortest move that parts them. Where they are apart, minus their distance."""
    normal: Vec3
    """The unit direction from a to b: moving b this way relieves the overlap."""
    point: Vec3
    """Midway between the two points that such a move would bring together."""


def measure_solids(
    a: Convex, b: Convex, floor: float, offset: Vec3 = _ORIGIN
) -> SolidContact | None:
    """With b moved by `offset`. None unless the depth is above `floor`, which may be negative.

    Only the hulls are searched: the radii add to whatever those give.
    """
    difference, radii = Difference(a.points, b.points, offset), a.radius + b.radius
    if floor < radii:
        on_a, between = closest_points(difference)
        distance = hypot(*between)
        if distance > difference.noise * 100:
            x, y, z = (-part / distance for part in between)
            return _contact(a, radii - distance, (x, y, z), on_a, floor)
    found = least_penetration(difference, floor - radii if floor >= radii else -float("inf"))
    if found is None:
        return None
    depth, (x, y, z) = found
    # Just parted, they are nearest where they were deepest.
    apart = depth + difference.noise * 1e4
    parted = offset[0] + x * apart, offset[1] + y * apart, offset[2] + z * apart
    on_a, _ = closest_points(Difference(a.points, b.points, parted))
    return _contact(a, radii + depth, (x, y, z), on_a, floor)


def distance_between(a: Convex, b: Convex, limit: float, offset: Vec3) -> SolidContact | None:
    """As `measure_solids` with a floor of minus the limit, but it finds no depth above zero."""
    difference = Difference(a.points, b.points, offset)
    on_a, between = closest_points(difference)
    distance = hypot(*between)
    if distance <= a.radius + b.radius + difference.noise * 100:
        return SolidContact(0.0, (0.0, 0.0, 1.0), on_a)
    x, y, z = (-part / distance for part in between)
    return _contact(a, a.radius + b.radius - distance, (x, y, z), on_a, -limit)


def measure_boxes(a: Box, b: Box, floor: float) -> SolidContact | None:
    """As `measure_solids`, for two boxes along the axes."""
    moves = [(a[i + 3] - b[i], b[i + 3] - a[i]) for i in range(3)]
    depth, axis = min((min(moves[i]), -i) for i in range(3))
    if depth <= floor:
        return None
    way = [0.0, 0.0, 0.0]
    point = [(max(a[i], b[i]) + min(a[i + 3], b[i + 3])) / 2 for i in range(3)]
    if depth < 0:
        way = [-min(ahead, 0.0) + min(back, 0.0) + 0.0 for ahead, back in moves]
        depth = -hypot(*way)
        way = [part / -depth for part in way]
    elif moves[i := -axis][0] <= moves[i][1]:
        way[i], point[i] = 1.0, (a[i + 3] + b[i]) / 2
    else:
        way[i], point[i] = -1.0, (a[i] + b[i + 3]) / 2
    (x, y, z), (u, v, w) = way, point
    return SolidContact(depth, (x, y, z), (u, v, w)) if depth > floor else None


def _contact(
    a: Convex, depth: float, normal: Vec3, on_a: Vec3, floor: float
) -> SolidContact | None:
    step = a.radius - depth / 2
    x, y, z = (start + step * part for start, part in zip(on_a, normal, strict=True))
    unit = normal[0] + 0.0, normal[1] + 0.0, normal[2] + 0.0
    return SolidContact(depth, unit, (x, y, z)) if depth > floor else None
