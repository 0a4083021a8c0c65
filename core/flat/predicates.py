"""Exact signs: floats where an error bound proves them right, integers otherwise."""

from collections.abc import Iterable

Vec2 = tuple[float, float]
Ring = tuple[Vec2, ...]
Bounds = tuple[float, float, float, float]
"""Least x, least y, greatest x, greatest y."""

# Shewchuk's bound for a 2x2 determinant of differences is 3.34e-16 of its terms.
ORIENTATION_ERROR = 4e-16
# Products this small have lost digits to underflow.
UNDERFLOW = 1e-290


def as_integers(*values: float) -> list[int]:
    """The values times one power of two that makes them all whole."""
    ratios = [value.as_integer_ratio() for value in values]
    scale = max([denominator for _, denominator in ratios])
    return [numerator * (scale // denominator) for numerator, denominator in ratios]


def orientation(ax: float, ay: float, bx: float, by: float, cx: float, cy: float) -> int:
    """1 if c is left of the line from a to b, -1 if right of it, 0 if exactly on it."""
    left = (bx - ax) * (cy - ay)
    right = (by - ay) * (cx - ax)
    bound = ORIENTATION_ERROR * (abs(left) + abs(right)) + UNDERFLOW
    if left - right > bound:
        return 1
    if right - left > bound:
        return -1
    if (cx == bx and cy == by) or ((ax == bx or ay == cy) and (ay == by or ax == cx)):
        return 0
    ax, ay, bx, by, cx, cy = as_integers(ax, ay, bx, by, cx, cy)
    area = (bx - ax) * (cy - ay) - (by - ay) * (cx - ax)
    return (area > 0) - (area < 0)


def turn(a: Vec2, b: Vec2, c: Vec2) -> int:
    return orientation(a[0], a[1], b[0], b[1], c[0], c[1])


def segments_cross(a: Vec2, b: Vec2, c: Vec2, d: Vec2) -> bool:
    """Whether each passes from one side of the other to its other side."""
    return turn(a, b, c) * turn(a, b, d) < 0 and turn(c, d, a) * turn(c, d, b) < 0


def on_segment(p: Vec2, a: Vec2, b: Vec2) -> bool:
    return (a <= p <= b or b <= p <= a) and turn(a, b, p) == 0


def bounds_of(points: Iterable[Vec2]) -> Bounds:
    xs, ys = zip(*points, strict=True)
    return min(xs), min(ys), max(xs), max(ys)


def bounds_around(boxes: Iterable[Bounds]) -> Bounds:
    x0, y0, x1, y1 = zip(*boxes, strict=True)
    return min(x0), min(y0), max(x1), max(y1)


def grown(bounds: Bounds, margin: float) -> Bounds:
    return bounds[0] - margin, bounds[1] - margin, bounds[2] + margin, bounds[3] + margin


def extent(bounds: Bounds) -> float:
    """The largest coordinate, on which all rounding errors depend."""
    return max(-bounds[0], -bounds[1], bounds[2], bounds[3])


def convex_hull(points: Iterable[Vec2]) -> Ring:
    """Anticlockwise corners only; one or two points where the input has no area."""
    ordered = sorted(set(points))
    if len(ordered) < 3:
        return tuple(ordered)
    hull: list[Vec2] = []
    for side in (ordered, ordered[::-1]):
        keep = len(hull) + 2
        for point in side:
            while len(hull) >= keep and turn(hull[-2], hull[-1], point) <= 0:
                hull.pop()
            hull.append(point)
        hull.pop()
    return tuple(hull)
