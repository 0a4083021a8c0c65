"""The few steps with vectors that the solids share."""

from collections.abc import Sequence
from math import hypot
from typing import TypeVar

from ..maths.linalg import Vec3, cross, dot, normalized

_Item = TypeVar("_Item")

Triangle = tuple[Vec3, Vec3, Vec3]
ZERO: Vec3 = (0.0, 0.0, 0.0)
AXES: tuple[Vec3, Vec3, Vec3] = ((1.0, 0.0, 0.0), (0.0, 1.0, 0.0), (0.0, 0.0, 1.0))


def plus(a: Vec3, b: Vec3) -> Vec3:
    return a[0] + b[0], a[1] + b[1], a[2] + b[2]


def minus(a: Vec3, b: Vec3) -> Vec3:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


def times(vector: Vec3, factor: float) -> Vec3:
    """Never with a negative zero, which reports would print."""
    return vector[0] * factor + 0.0, vector[1] * factor + 0.0, vector[2] * factor + 0.0


def along(point: Vec3, direction: Vec3, distance: float) -> Vec3:
    (x, y, z), (u, v, w) = point, direction
    return x + u * distance, y + v * distance, z + w * distance


def between(a: Vec3, b: Vec3, share: float = 0.5) -> Vec3:
    (x, y, z), (u, v, w) = a, b
    return x + (u - x) * share, y + (v - y) * share, z + (w - z) * share


def unit(vector: Vec3) -> Vec3:
    """A zero vector stays zero."""
    length = hypot(*vector)
    return times(vector, 1 / length) if length > 1e-150 else ZERO


def square_to(direction: Vec3) -> tuple[Vec3, Vec3]:
    """Two unit vectors that make a right-handed frame with this one, which comes last."""
    first = normalized(cross(min(AXES, key=lambda axis: abs(dot(axis, direction))), direction))
    return first, cross(direction, first)


def area_vector(a: Vec3, b: Vec3, c: Vec3) -> Vec3:
    """The triangle's normal, twice as long as its area."""
    x, y, z = a
    p, q, r, u, v, w = b[0] - x, b[1] - y, b[2] - z, c[0] - x, c[1] - y, c[2] - z
    return q * w - r * v, r * u - p * w, p * v - q * u


def centroid(a: Vec3, b: Vec3, c: Vec3) -> Vec3:
    return (a[0] + b[0] + c[0]) / 3, (a[1] + b[1] + c[1]) / 3, (a[2] + b[2] + c[2]) / 3


def heights(points: Sequence[Vec3], direction: Sequence[float]) -> list[float]:
    u, v, w = direction
    return [u * x + v * y + w * z for x, y, z in points]


def thinned(items: Sequence[_Item], most: int) -> Sequence[_Item]:
    """At most so many, evenly spread."""
    if len(items) <= most:
        return items
    return [items[index * len(items) // most] for index in range(most)]
