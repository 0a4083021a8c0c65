"""Flat convex polygons in space, as their corners in order."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from math import dist, hypot

from ..maths.linalg import Vec3
from .vectors import Triangle, area_vector, between

Ring = Sequence[Vec3]


def behind(ring: Ring, normal: Vec3, level: float) -> Ring:
    """The part whose product with the normal is below the level; empty if it has no area."""
    u, v, w = normal
    rises = [u * x + v * y + w * z - level for x, y, z in ring]
    if not rises or min(rises) > -1e-9:
        return ()
    if max(rises) < 1e-9:
        return ring
    kept, last, last_rise = [], ring[-1], rises[-1]
    for corner, rise in zip(ring, rises, strict=True):
        if min(rise, last_rise) < -1e-9 and max(rise, last_rise) > 1e-9:
            kept.append(between(last, corner, last_rise / (last_rise - rise)))
        if rise <= 1e-9:
            kept.append(corner)
        last, last_rise = corner, rise
    return kept


def fan(ring: Ring) -> Iterator[Triangle]:
    return ((ring[0], b, c) for b, c in pairwise(ring[1:]))


def sides_of(ring: Ring) -> Iterator[tuple[Vec3, Vec3]]:
    return pairwise((*ring, ring[0]))


def area_of(ring: Ring) -> float:
    return sum(hypot(*area_vector(*triangle)) for triangle in fan(ring)) / 2


def length_of(ring: Ring) -> float:
    return sum(dist(*side) for side in sides_of(ring))


def middle_of(ring: Ring) -> Vec3:
    x, y, z = (sum(values) / len(ring) for values in zip(*ring, strict=True))
    return x, y, z
