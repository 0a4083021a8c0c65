"""Simple shapes fitted round a convex hull."""

from collections.abc import Iterable, Iterator
from math import atan2, dist, hypot
from random import Random

from ...maths.tolerances import FLOAT32_ALLOWANCE
from ..body import between, distance_to_edge
from ..predicates import Ring, Vec2, bounds_of
from ..rings import ring_edges
from ..shapes import Capsule, Circle, Point, Polygon, Rect, Segment, Shape, body_of

# Fits that differ by less than this share are equally good, given 32-bit vertices.
_TIE = 1e-5


def fit_hull(hull: Ring, rounding: float) -> Shape:
    """The hull itself; or a segment or a point, if it is no wider or longer than `rounding`."""
    ends = _diameter(hull)
    if dist(*ends) <= rounding:
        return Point(ends[0])
    if all(distance_to_edge(corner, ends)[0] <= rounding for corner in hull):
        return Segment(*ends)
    return Polygon(hull)


def as_rect_if_one(shape: Shape) -> Shape:
    """Rects are far quicker to test than polygons, and most colliders are rects."""
    if type(shape) is not Polygon or len(shape.points) != 4 or shape.holes:
        return shape
    (ax, ay), (bx, by) = shape.points[:2]
    level = ax == bx or ay == by
    rect = _rect_along(shape.points, (1.0, 0.0) if level else (bx - ax, by - ay))
    rounding = FLOAT32_ALLOWANCE * max(rect.size) / 2
    fits = all(
        min(dist(corner, p) for p in shape.points) <= rounding for corner in body_of(rect).hull
    )
    return rect if fits else shape


def fit_rect(hull: Ring, preferred: Iterable[Vec2] = ()) -> Rect:
    """The rect of least area. A tie goes to the first of the `preferred` directions."""
    tightest = min(_calipers(hull), default=(0.0, hull[0], hull[-1]))
    _, (ax, ay), (bx, by) = tightest
    best = _rect_along(hull, (bx - ax, by - ay))
    slack = _TIE * max(best.size) * sum(best.size)
    for direction in preferred:
        rect = _rect_along(hull, direction)
        if rect.size[0] * rect.size[1] <= best.size[0] * best.size[1] + slack:
            return rect
    return best


def fit_circle(hull: Ring) -> Circle:
    """The smallest circle that holds the hull, by Welzl's method."""
    points = list(hull)
    Random(0).shuffle(points)  # A fixed shuffle: linear time, and the same answer every run.
    center, radius = points[0], 0.0
    slack = 1 + 1e-12
    for i, p in enumerate(points):
        if dist(p, center) > radius * slack:
            center, radius = p, 0.0
            for j, q in enumerate(points[:i]):
                if dist(q, center) > radius * slack:
                    center, radius = between(p, q, 0.5), dist(p, q) / 2
                    for r in points[:j]:
                        if dist(r, center) > radius * slack:
                            center = _circumcenter(p, q, r) or center
                            radius = dist(center, r)
    return Circle(center, radius)


def fit_capsule(hull: Ring, preferred: Iterable[Vec2] = ()) -> Capsule:
    """The capsule that the corners lie on, if there is one; else the one that fills their rect."""
    (ax, ay), (bx, by) = _diameter(hull)
    capsule = _capsule_in(_rect_along(hull, (bx - ax, by - ay)))
    misfits = (distance_to_edge(p, (capsule.a, capsule.b))[0] - capsule.radius for p in hull)
    if len(hull) > 4 and max(map(abs, misfits)) <= 1e-3 * capsule.radius:
        return capsule
    return _capsule_in(fit_rect(hull, preferred))


def _capsule_in(rect: Rect) -> Capsule:
    x, y, width, height, c, s, _ = rect._frame
    if width < height:
        width, height, c, s = height, width, -s, c
    half = (width - height) / 2
    return Capsule((x - c * half, y - s * half), (x + c * half, y + s * half), height / 2)


def _rect_along(hull: Ring, direction: Vec2) -> Rect:
    length = hypot(*direction)
    c, s = (direction[0] / length, direction[1] / length) if length else (1.0, 0.0)
    u0, v0, u1, v1 = bounds_of((c * x + s * y, c * y - s * x) for x, y in hull)
    u, v = (u0 + u1) / 2, (v0 + v1) / 2
    return Rect((c * u - s * v, s * u + c * v), (u1 - u0, v1 - v0), atan2(s, c))


def _calipers(hull: Ring) -> Iterator[tuple[float, Vec2, Vec2]]:
    """For each side, the area of the rect that lies along it, and the side's ends."""
    if len(hull) < 3:
        return
    ahead = across = behind = 1
    for a, b in ring_edges(hull):
        dx, dy = b[0] - a[0], b[1] - a[1]
        ahead = _climb(hull, ahead, dx, dy)
        across = _climb(hull, max(ahead, across), -dy, dx)
        behind = _climb(hull, max(across, behind), -dx, -dy)
        p, q, r = (hull[index % len(hull)] for index in (ahead, across, behind))
        width = dx * (p[0] - r[0]) + dy * (p[1] - r[1])
        height = dx * (q[1] - a[1]) - dy * (q[0] - a[0])
        yield width * height / (dx * dx + dy * dy), a, b


def _climb(hull: Ring, index: int, dx: float, dy: float) -> int:
    """On round the hull from `index` while that goes farther in this direction."""
    for step in range(index, index + len(hull)):
        (x, y), (next_x, next_y) = hull[step % len(hull)], hull[(step + 1) % len(hull)]
        if dx * (next_x - x) + dy * (next_y - y) < 0:
            return step
    return index


def _diameter(hull: Ring) -> tuple[Vec2, Vec2]:
    best = (dist(hull[0], hull[-1]), hull[0], hull[-1])
    far = 1
    for a, b in ring_edges(hull) if len(hull) > 2 else ():
        far = _climb(hull, far, a[1] - b[1], b[0] - a[0])
        for other in (hull[far % len(hull)], hull[(far - 1) % len(hull)]):
            best = max(best, (dist(a, other), a, other), (dist(b, other), b, other))
    return best[1], best[2]


def _circumcenter(a: Vec2, b: Vec2, c: Vec2) -> Vec2 | None:
    bx, by, cx, cy = b[0] - a[0], b[1] - a[1], c[0] - a[0], c[1] - a[1]
    area, to_b, to_c = 2 * (bx * cy - by * cx), bx * bx + by * by, cx * cx + cy * cy
    if not area:
        return None
    return a[0] + (cy * to_b - by * to_c) / area, a[1] + (bx * to_c - cx * to_b) / area
