"""A shape's outline as runs of points, for drawing."""

from math import atan2, cos, pi, sin

from ..predicates import Ring, Vec2
from ..shapes import Polygon, Shape, body_of, parts_of

_HALF_CIRCLE_STEPS = 24


def traced(shape: Shape) -> list[Ring]:
    """Closed rings. A segment is a ring of two points, and a point a ring of one."""
    if type(shape) is Polygon:
        return [shape.points, *shape.holes]
    parts = parts_of(shape)
    if parts[0] is not shape:
        return [ring for part in parts for ring in traced(part)]
    body = body_of(shape)
    if not body.radius:
        return [body.hull]
    return [capsule_ring(*body.edges[0], body.radius, _HALF_CIRCLE_STEPS)]


def capsule_ring(a: Vec2, b: Vec2, radius: float, steps: int) -> Ring:
    """Points on a capsule's outline, anticlockwise, with this many steps round each end."""
    (ax, ay), (bx, by) = a, b
    start = atan2(by - ay, bx - ax) + pi / 2
    angles = [start + pi * step / steps for step in range(steps + 1)]
    ends = (ax, ay, radius), (bx, by, -radius)
    return tuple((x + r * cos(t), y + r * sin(t)) for x, y, r in ends for t in angles)
