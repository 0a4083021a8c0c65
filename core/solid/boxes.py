"""Bounding boxes in 3D."""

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


def box_around(boxes: Iterable[Box]) -> Box:
    columns = list(zip(*boxes, strict=True))
    return (*map(min, columns[:3]), *map(max, columns[3:]))
