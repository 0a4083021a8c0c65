"""Which polygons Godot is sure to split into convex parts.

It clips ears in 32 bits. Where a chord passes within rounding of a corner, as on a turned wall that
a box pokes through, it may run out of ears, and then leaves the node with no shape at all.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from math import atan2, dist, gcd, hypot, tau

from ...flat.predicates import Vec2
from ...flat.rings import signed_area

# Per pixel from the node's origin: the rounding of three points, and of the test on them.
_ROUNDING = 2.0**-21
_PARTS_OF_A_PIXEL = 256
# Grid steps. Products of two such lengths keep their order in 32 bits.
_MOST_STEPS = 2**11
# Off a grid, nearly every polygon with more corners has three in line, so none is searched.
_MOST_CORNERS = 200


def is_split_safely(points: Sequence[Vec2]) -> bool:
    """`points` are a simple ring, as they are written."""
    if _is_on_a_coarse_grid(points):
        return True
    slack = _ROUNDING * max(abs(value) for point in points for value in point)
    ring = list(points if signed_area(tuple(points)) > 0 else reversed(points))
    corners = zip(ring[-1:] + ring[:-1], ring, ring[1:] + ring[:1], strict=True)
    dents = [corner for before, corner, after in corners if not _juts(before, corner, after, slack)]
    if dents and len(ring) > _MOST_CORNERS:
        return False
    return len(set(ring)) == len(ring) and not any(_grazes(dent, ring, slack) for dent in dents)


def _is_on_a_coarse_grid(points: Sequence[Vec2]) -> bool:
    """There 32 bits hold every corner, and decide every test as exact numbers would."""
    scaled = [value * _PARTS_OF_A_PIXEL for point in points for value in point]
    if not all(value.is_integer() for value in scaled) or len(set(points)) < len(points):
        return False
    whole = [int(value) for value in scaled]
    common = gcd(*whole)
    if max(map(abs, whole)) >= 2**23 * (common & -common):
        return False
    return all(
        max(axis) - min(axis) <= _MOST_STEPS * gcd(*(value - axis[0] for value in axis))
        for axis in (whole[::2], whole[1::2])
    )


def _juts(before: Vec2, corner: Vec2, after: Vec2, slack: float) -> bool:
    (ax, ay), (x, y), (bx, by) = before, corner, after
    turn = (x - ax) * (by - y) - (y - ay) * (bx - x)
    return turn > slack * (dist(before, corner) + dist(corner, after))


def _grazes(corner: Vec2, ring: Sequence[Vec2], slack: float) -> bool:
    """Whether a chord passes that near. One that runs exactly along an axis is not rounded."""
    offsets = [(x - corner[0], y - corner[1]) for x, y in ring if (x, y) != corner]
    angles = sorted(atan2(y + 0.0, x) + turns for x, y in offsets for turns in (-tau, 0, tau))
    for x, y in offsets:
        opposite, spread = atan2(0.0 - y, -x), 2 * slack / hypot(x, y)
        facing = angles[
            bisect_left(angles, opposite - spread) : bisect_right(angles, opposite + spread)
        ]
        if any(angle != opposite or (x and y) for angle in facing):
            return True
    return False
