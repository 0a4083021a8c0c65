"""The closest points of segments and triangles."""

from math import dist

from ..maths.linalg import Vec3, cross, dot
from .vectors import Triangle, along, between, minus


def on_segment(point: Vec3, start: Vec3, end: Vec3) -> Vec3:
    x, y, z = start
    u, v, w = end[0] - x, end[1] - y, end[2] - z
    reach = (point[0] - x) * u + (point[1] - y) * v + (point[2] - z) * w
    if reach <= 0:
        return start
    length = u * u + v * v + w * w
    if reach >= length:
        return end
    share = reach / length
    return x + u * share, y + v * share, z + w * share


def on_triangle(point: Vec3, triangle: Triangle, normal: Vec3) -> Vec3:
    """`normal` is its own, of unit length."""
    a, b, c = triangle
    (x, y, z), (u, v, w) = point, normal
    best = None
    for start, end in ((a, b), (b, c), (c, a)):
        i, j, k = start
        p, q, r = end[0] - i, end[1] - j, end[2] - k
        if (x - i) * (v * r - w * q) + (y - j) * (w * p - u * r) + (z - k) * (u * q - v * p) < 0:
            foot = on_segment(point, start, end)
            if best is None or dist(point, foot) < dist(point, best):
                best = foot
    return best or along(point, normal, (a[0] - x) * u + (a[1] - y) * v + (a[2] - z) * w)


def of_segments(a: Vec3, b: Vec3, c: Vec3, d: Vec3) -> tuple[Vec3, Vec3]:
    """One on ab, and one on cd."""
    first, second = minus(b, a), minus(d, c)
    across = cross(first, second)
    square = dot(across, across)
    share = dot(cross(minus(c, a), second), across) / square if square else 0.0
    on_second = on_segment(between(a, b, min(max(share, 0.0), 1.0)), c, d)
    return on_segment(on_second, a, b), on_second


def of_segment_and_triangle(
    start: Vec3, end: Vec3, triangle: Triangle, normal: Vec3
) -> tuple[Vec3, Vec3]:
    """One on the segment, and one on the triangle."""
    if start == end:
        return start, on_triangle(start, triangle, normal)
    a, b, c = triangle
    tried = [start, end]
    first, last = dot(minus(start, a), normal), dot(minus(end, a), normal)
    if first * last < 0:
        tried.append(between(start, end, first / (first - last)))
    pairs = [(point, on_triangle(point, triangle, normal)) for point in tried]
    pairs += [of_segments(start, end, *side) for side in ((a, b), (b, c), (c, a))]
    return min(pairs, key=lambda pair: dist(*pair))
