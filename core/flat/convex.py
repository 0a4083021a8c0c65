"""Convex pairs: separating axes while the outlines penetrate, closest points otherwise."""

from bisect import bisect_right
from collections.abc import Sequence
from math import atan2, hypot, inf

from ..maths.tolerances import FLOAT64_NOISE
from .body import Body, between
from .outlines import closest_points, crossing_shares, outline_pieces
from .predicates import Vec2
from .rings import ring_edges

Measure = tuple[float, Vec2, Vec2]
"""Depth (negative for a gap), the unit direction from a to b, and a point where they meet."""

# Up to this many corners, looking at each is quicker than a search.
_FEW_CORNERS = 16


def measure_convex(a: Body, b: Body, floor: float) -> Measure | None:
    radii = a.radius + b.radius
    within = radii - floor
    gap, nx, ny = _widest_gap(a, b, within)
    if gap > within:
        return None
    other, ox, oy = _widest_gap(b, a, within)
    if other > within:
        return None
    if other > gap:
        gap, nx, ny = other, -ox, -oy
    (x, y), (x2, y2) = a.hull[0], b.hull[0]
    noise = FLOAT64_NOISE * max(abs(x), abs(y), abs(x2), abs(y2))
    # Sides alone cannot tell how far apart corners, or segments on one line, are.
    if -inf < gap < -noise:
        return radii - gap, (nx + 0.0, ny + 0.0), _shared_point(a, b)
    return measure_gap(a, b, floor, (nx + 0.0, ny + 0.0))


def measure_gap(a: Body, b: Body, floor: float, touch_normal: Vec2) -> Measure | None:
    """For outlines that are apart or touch. Where they touch, only the caller has a direction."""
    found = closest_points(a, b, a.radius + b.radius - floor)
    if found is None:
        return None
    distance, (ax, ay), (bx, by) = found
    length = hypot(bx - ax, by - ay)
    if min(distance, length) > FLOAT64_NOISE * max(abs(ax), abs(ay)):
        touch_normal = (bx - ax) / length, (by - ay) / length
    return round_contact((ax, ay), touch_normal, distance, a.radius, b.radius)


def round_contact(start: Vec2, normal: Vec2, distance: float, ra: float, rb: float) -> Measure:
    """Two radii on centres `distance` apart, met in the middle of what they share of that line."""
    along = (max(-ra, distance - rb) + min(ra, distance + rb)) * 0.5
    return ra + rb - distance, normal, (start[0] + normal[0] * along, start[1] + normal[1] * along)


def _widest_gap(a: Body, b: Body, enough: float) -> tuple[float, float, float]:
    """The side of a that b's hull is farthest beyond: that distance, and the side's normal."""
    best = (-inf, 1.0, 0.0)
    corners = b.hull
    for nx, ny, x, y in a.planes:
        if len(b.hull) > _FEW_CORNERS:
            ordered = b.corners_by_angle
            index = bisect_right(ordered, (atan2(-ny, -nx),))
            corners = [ordered[(index + step) % len(ordered)][1:] for step in (-1, 0, 1)]
        gap = inf
        for px, py in corners:
            if (distance := nx * (px - x) + ny * (py - y)) < gap:
                gap = distance
        if gap > best[0]:
            best = gap, nx, ny
            if gap > enough:
                break
    return best


def _shared_point(a: Body, b: Body) -> Vec2:
    """The mean corner of what two penetrating hulls share."""
    if len(a.hull) > len(b.hull):
        a, b = b, a
    if not b.solid:
        return between(*a.edges[0], (crossing_shares(a.edges[0], b) or [0.5])[0])
    if len(a.hull) > _FEW_CORNERS:
        corners = [p for piece in outline_pieces(a, b) + outline_pieces(b, a) for p in piece]
    else:
        corners = _clipped(a.hull, b)
    xs, ys = zip(*(corners or a.hull), strict=True)
    return sum(xs) / len(xs), sum(ys) / len(ys)


def _clipped(ring: Sequence[Vec2], body: Body) -> Sequence[Vec2]:
    for nx, ny, x, y in body.planes:
        kept = []
        for p, q in ring_edges(ring):
            past_p, past_q = nx * (p[0] - x) + ny * (p[1] - y), nx * (q[0] - x) + ny * (q[1] - y)
            if past_p <= 0:
                kept.append(p)
            if (past_p <= 0) != (past_q <= 0):
                kept.append(between(p, q, past_p / (past_p - past_q)))
        ring = kept or ring
    return ring
