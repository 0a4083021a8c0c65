"""Pairs with a concave shape, measured on whole outlines so that no cut can affect them.

Depth is how far one shape reaches into the other: the distance from its deepest point to the
other's outline. The shortest move that parts them would not do, because a tile that fits a notch
to within rounding can only be freed by lifting it right out.
"""

from heapq import nlargest
from math import dist, hypot

from ..maths.tolerances import FLOAT64_NOISE
from .body import Body, between, outward_normal
from .convex import Measure, measure_gap
from .outlines import closest_points, crossing_shares, farthest_point, outline_pieces
from .predicates import Vec2, bounds_of, extent
from .rings import Edge

# From how many of the longest stretches of the overlap's outline its inside is probed.
_PROBES = 8


def measure_concave(a: Body, b: Body, floor: float) -> Measure | None:
    radii = a.radius + b.radius
    b_in_a = outline_pieces(b, a) if a.solid else []
    a_in_b = outline_pieces(a, b) if b.solid else []
    best = None
    if b_in_a or a_in_b:
        middles = _middles(a, b, a_in_b + b_in_a) if a.solid and b.solid else []
        noise = FLOAT64_NOISE * extent(bounds_of((b_in_a or a_in_b)[0]))
        deepest = max(floor - radii, noise)
        searches = (b_in_a, a, 1), (a_in_b, b, -1), (middles, a, 1), (middles, b, -1)
        for pieces, host, sign in searches:
            if found := farthest_point(pieces, host, deepest):
                point, (deepest, foot, _) = found
                dx, dy = sign * (foot[0] - point[0]), sign * (foot[1] - point[1])
                length = hypot(dx, dy) or 1.0
                best = radii + deepest, (dx / length + 0.0, dy / length + 0.0), point
                deepest += noise  # A tie goes to the outlines, whose direction is the more telling.
    if best or floor > radii:
        return best
    return measure_gap(a, b, floor, _touch_normal(a, b, a.radius + b.radius - floor))


def _middles(a: Body, b: Body, pieces: list[Edge]) -> list[Edge]:
    """Points midway across the overlap. Shapes stacked on each other are deepest there."""
    middles = []
    for piece in nlargest(_PROBES, pieces, key=lambda piece: dist(*piece)):
        x, y = start = between(*piece, 0.5)
        nx, ny = outward_normal(piece)
        span = max(dist(start, node[i : i + 2]) for node in a.tree for i in (0, 2)) * 2
        ray = start, (x - nx * span, y - ny * span)
        least = FLOAT64_NOISE * (1 + max(abs(x), abs(y)) / span)
        exits = [s for s in crossing_shares(ray, a) + crossing_shares(ray, b) if s > least]
        if exits:
            middle = between(*ray, min(exits) / 2)
            if a.locate(middle) > 0 and b.locate(middle) > 0:
                middles.append((middle, middle))
    return middles


def _touch_normal(a: Body, b: Body, within: float) -> Vec2:
    """The normal of an edge at the place where the outlines are closest."""
    found = closest_points(a, b, within)
    if found is None:
        return 1.0, 0.0
    _, on_a, on_b = found
    # At a corner of a, the edge that is touched is b's.
    host, point, sign = (b, on_b, -1) if b.solid and on_a in a.vertices else (a, on_a, 1)
    if not host.solid:
        host, point, sign = b, on_b, -1
    nearest = host.nearest(point)
    assert nearest
    nx, ny = outward_normal(nearest[2])
    return sign * nx + 0.0, sign * ny + 0.0
