"""Pairs of triangles: which are near, how deeply they cross, and where they meet."""

from collections.abc import Iterator
from math import hypot, inf
from typing import NamedTuple

from ..maths.linalg import Vec3, cross, dot
from .boxes import size_of
from .faces import Face, Faces, Group, Part
from .vectors import Triangle, along, between, minus, plus, times, unit


class Pair(NamedTuple):
    """Of a triangle of the first solid and one of the second, in the first one's frame."""

    faces: tuple[Face, Face]
    corners: tuple[Triangle, Triangle]
    heights: tuple[Vec3, Vec3]
    """Of each corner, above the other triangle's plane."""


def near_faces(a: Faces, b: Faces, offset: Vec3, margin: float) -> Iterator[tuple[Face, Face]]:
    """Those whose bounds are within the margin, with b moved by `offset`."""
    waiting: list[tuple[Part, Part]] = [(a.root, b.root)]
    back = times(offset, -1)
    while waiting:
        first, second = waiting.pop()
        if isinstance(first, Group) and (
            isinstance(second, Face) or size_of(first.bounds) > size_of(second.bounds)
        ):
            waiting += [(part, second) for part in _parts_near(a, first, second, offset, margin)]
        elif isinstance(second, Group):
            waiting += [(first, part) for part in _parts_near(b, second, first, back, margin)]
        elif isinstance(first, Face):
            yield first, second


def _parts_near(faces: Faces, group: Group, other: Part, offset: Vec3, margin: float) -> list[Part]:
    (x0, y0, z0, x1, y1, z1), (x, y, z) = other[0], offset
    x0, y0, z0 = x0 + x - margin, y0 + y - margin, z0 + z - margin
    x1, y1, z1 = x1 + x + margin, y1 + y + margin, z1 + z + margin
    found = []
    for part in faces.parts(group):
        a, b, c, d, e, f = part[0]
        if a <= x1 and d >= x0 and b <= y1 and e >= y0 and c <= z1 and f >= z0:
            if isinstance(other, Face):
                # A large sloping face has much in its bounds that is far from its plane.
                u, v, w = other.normal
                middle = u * (a + d - 2 * x) + v * (b + e - 2 * y) + w * (c + f - 2 * z)
                extent = abs(u) * (d - a) + abs(v) * (e - b) + abs(w) * (f - c)
                if abs(middle - 2 * other.level) > extent + 2 * margin:
                    continue
            found.append(part)
    return found


def touching_pairs(a: Faces, b: Faces, offset: Vec3, slack: float) -> Iterator[Pair]:
    """Those that reach each other's planes."""
    for first, second in near_faces(a, b, offset, slack):
        own = _heights(first.corners, second.normal, second.level + dot(second.normal, offset))
        if min(own) > slack or max(own) < -slack:
            continue
        other = _heights(second.corners, first.normal, first.level - dot(first.normal, offset))
        if min(other) <= slack and max(other) >= -slack:
            p, q, r = second.corners
            moved = plus(p, offset), plus(q, offset), plus(r, offset)
            yield Pair((first, second), (first.corners, moved), (own, other))


def _heights(triangle: Triangle, normal: Vec3, level: float) -> Vec3:
    ((a, b, c), (d, e, f), (g, h, i)), (x, y, z) = triangle, normal
    return (
        a * x + b * y + c * z - level,
        d * x + e * y + f * z - level,
        g * x + h * y + i * z - level,
    )


def _sides(triangle: Triangle) -> Triangle:
    a, b, c = triangle
    return minus(b, a), minus(c, b), minus(a, c)


def crossing(pair: Pair, floor: float) -> tuple[float, Vec3] | None:
    """The shortest move of the second that parts them, if that is longer than `floor`."""
    own, other = pair.heights
    moves = [-min(other), max(other), max(own), -min(own)]
    depth = min(moves)
    if depth <= floor:
        return None
    way = moves.index(depth)
    direction = times(pair.faces[way // 2].normal, -1 if way % 2 else 1)
    first, second = pair.corners
    sides = _sides(second)
    for p, q, r in _sides(first):
        for u, v, w in sides:
            axis = q * w - r * v, r * u - p * w, p * v - q * u
            length = hypot(*axis)
            if length > 1e-150:  # Parallel sides give no axis.
                ours, theirs = _heights(first, axis, 0.0), _heights(second, axis, 0.0)
                ahead, back = max(ours) - min(theirs), max(theirs) - min(ours)
                if (move := min(ahead, back) / length) <= floor:
                    return None
                if move < depth:
                    depth, direction = move, times(axis, (1 if ahead <= back else -1) / length)
    return depth, direction


def is_level(pair: Pair, slack: float) -> bool:
    """Whether one lies in the other's plane."""
    return any(max(heights) <= slack and min(heights) >= -slack for heights in pair.heights)


def is_flush(pair: Pair, slack: float) -> bool:
    """Of a level pair: whether they share some area, and face the same way."""
    if dot(pair.faces[0].normal, pair.faces[1].normal) <= 0.9:
        return False
    for own, other, face in zip(pair.corners, pair.corners[::-1], pair.faces, strict=True):
        for corner, side in zip(own, _sides(own), strict=True):
            outward = unit(cross(side, face.normal))
            if min(_heights(other, outward, dot(outward, corner))) >= -slack:
                return False
    return True


def meeting_line(pair: Pair, slack: float) -> tuple[Vec3, Vec3] | None:
    """Of a pair that is not level: the ends of the line that they share."""
    line = unit(cross(pair.faces[0].normal, pair.faces[1].normal))
    low, high, anchor = -inf, inf, None
    for corners, heights in zip(pair.corners, pair.heights, strict=True):
        rises = [0.0 if abs(height) <= slack else height for height in heights]
        on_plane = [
            between(corners[i], corners[j], rises[i] / (rises[i] - rises[j]))
            if rises[i]
            else corners[i]
            for i, j in ((0, 1), (1, 2), (2, 0))
            if not rises[i] or rises[i] * rises[j] < 0
        ]
        if len(on_plane) < 2:
            return None
        reached = [dot(point, line) for point in on_plane]
        low, high, anchor = max(low, min(reached)), min(high, max(reached)), anchor or on_plane[0]
    if anchor is None or high - low <= slack:
        return None
    start = along(anchor, line, low - dot(anchor, line))
    return start, along(start, line, high - low)
