"""The distance between two hulls, by Gilbert, Johnson and Keerthi's method.

Up to four points of the difference are kept. Each round adds its farthest point towards the
origin, and keeps those that the new nearest point is made of, until no round comes nearer.
"""

from collections.abc import Iterator, Sequence
from itertools import combinations
from math import hypot

from ..maths.linalg import Vec3, cross, dot
from .difference import Difference
from .vectors import minus

_Corner = tuple[Vec3, Vec3]
"""A point of the difference, and the point of the first hull that gives it."""


def closest_points(difference: Difference) -> tuple[Vec3, Vec3]:
    """The first hull's nearest point, and the way to it from the second's."""
    corners, weights = [difference.support((1.0, 0.0, 0.0))], (1.0,)
    nearest = corners[0][0]
    while (distance := hypot(*nearest)) > difference.noise and len(corners) < 4:
        new = difference.support((-nearest[0], -nearest[1], -nearest[2]))
        if distance - dot(new[0], nearest) / distance <= difference.noise:
            break
        length, point, kept, shares = min(_nearest_with(corners, new))
        if length >= distance:
            break
        nearest, corners, weights = point, kept, shares
    inside = len(corners) == 4
    return _mix([on_a for _, on_a in corners], weights), (0.0, 0.0, 0.0) if inside else nearest


def _nearest_with(
    corners: list[_Corner], new: _Corner
) -> Iterator[tuple[float, Vec3, list[_Corner], tuple[float, ...]]]:
    """The nearest point of each corner, edge, face or body that holds the new one."""
    for count in range(len(corners) + 1):
        for others in combinations(corners, count):
            points = [new[0], *(point for point, _ in others)]
            weights = _weights(points)
            if weights and min(weights) >= 0:
                point = _mix(points, weights)
                yield hypot(*point), point, [new, *others], weights


def _weights(points: list[Vec3]) -> tuple[float, ...]:
    """Of the origin's foot on their line, plane or space. Empty where they are degenerate."""
    a, *rest = points
    sides = [minus(point, a) for point in rest]
    if not sides:
        return (1.0,)
    if len(sides) == 1:
        total, parts = dot(sides[0], sides[0]), [-dot(a, sides[0])]
    elif len(sides) == 2:
        normal = cross(*sides)
        total = dot(normal, normal)
        parts = [dot(cross(sides[1], a), normal), dot(cross(a, sides[0]), normal)]
    else:
        u, v, w = sides
        total = dot(u, cross(v, w))
        parts = [-dot(a, cross(v, w)), -dot(a, cross(w, u)), -dot(a, cross(u, v))]
    return (1 - sum(parts) / total, *(part / total for part in parts)) if total else ()


def _mix(points: Sequence[Vec3], weights: Sequence[float]) -> Vec3:
    x = y = z = 0.0
    for (a, b, c), weight in zip(points, weights, strict=True):
        x, y, z = x + a * weight, y + b * weight, z + c * weight
    return x, y, z
