"""Bounding boxes in 3D. `box_around` and `box_of` take flat ones too."""

from collections.abc import Iterable, Sequence
from math import dist
from operator import sub

from ..maths.linalg import Vec3

Box = Sequence[float]
"""The least x, y and z, then the greatest."""


def center_of(box: Box) -> Vec3:
    return (box[0] + box[3]) / 2, (box[1] + box[4]) / 2, (box[2] + box[5]) / 2


def size_of(box: Box) -> float:
    """Its diagonal."""
    return dist(box[:3], box[3:])


def box_distance(a: Box, b: Box) -> float:
    """How far apart their like sides are at most: never more than the gap of what they bound."""
    return max(map(abs, map(sub, a, b)))


def box_around(boxes: Iterable[Box]) -> tuple[float, ...]:
    columns = list(zip(*boxes, strict=True))
    half = len(columns) // 2
    return (*map(min, columns[:half]), *map(max, columns[half:]))


def box_of(points: Iterable[Sequence[float]]) -> tuple[float, ...]:
    columns = list(zip(*points, strict=True))
    return (*map(min, columns), *map(max, columns))


def moved_box(box: Box, offset: Vec3) -> tuple[float, ...]:
    (a, b, c, d, e, f), (x, y, z) = box, offset
    return a + x, b + y, c + z, d + x, e + y, f + z


def grown(box: Box, margin: float) -> Box:
    a, b, c, d, e, f = box
    return a - margin, b - margin, c - margin, d + margin, e + margin, f + margin


def holds_point(box: Box, point: Vec3) -> bool:
    x, y, z = point
    return box[0] <= x <= box[3] and box[1] <= y <= box[4] and box[2] <= z <= box[5]


def boxes_meet(a: Box, b: Box) -> bool:
    """Touching counts."""
    return (
        a[0] <= b[3]
        and b[0] <= a[3]
        and a[1] <= b[4]
        and b[1] <= a[4]
        and a[2] <= b[5]
        and b[2] <= a[5]
    )
