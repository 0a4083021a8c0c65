"""Convex solids, and the one query between them."""

from collections.abc import Sequence
from math import hypot
from typing import NamedTuple

from ..maths.linalg import Vec3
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


def _contact(
    a: Convex, depth: float, normal: Vec3, on_a: Vec3, floor: float
) -> SolidContact | None:
    step = a.radius - depth / 2
    x, y, z = (start + step * part for start, part in zip(on_a, normal, strict=True))
    unit = normal[0] + 0.0, normal[1] + 0.0, normal[2] + 0.0
    return SolidContact(depth, unit, (x, y, z)) if depth > floor else None
