"""Pairs of triangles: which are near, how deeply they cross, and where they meet."""

from collections.abc import Iterator, Sequence
from math import hypot

from ..maths.linalg import Vec3, cross, dot
from .faces import Face, Faces, Group, Part
from .vectors import Triangle, along, between, times, unit

Pair = tuple[tuple[Face, Face], tuple[Vec3, Vec3], Vec3]
"""A triangle of the first solid and one of the second; the heights of each one's corners above the
other's plane; and the second one's offset. What is worked out from it is in the first one's frame.
"""


def near_faces(
    a: Faces, b: Faces, offset: Vec3, margin: float
) -> Iterator[tuple[Face, list[Face]]]:
    """Faces of a, each with those of b whose bounds are within the margin. `offset` moves b.

    It walks down a's tree, and carries along the parts of b that are near, opened to a like size.
    """
    x, y, z = offset
    low_x, low_y, low_z = -x - margin, -y - margin, -z - margin
    high_x, high_y, high_z = margin - x, margin - y, margin - z
    waiting: list[tuple[Sequence[Part], Sequence[Part]]] = [([a.root], [b.root])]
    while waiting:
        parts, others = waiting.pop()
        for part in parts:
            x0, y0, z0, x1, y1, z1 = part[0]
            is_group = type(part) is Group
            largest = x1 - x0 + y1 - y0 + z1 - z0 if is_group else -1.0
            x0, y0, z0 = x0 + low_x, y0 + low_y, z0 + low_z
            x1, y1, z1 = x1 + high_x, y1 + high_y, z1 + high_z
            near, lists = [], [others]
            for members in lists:
                for other in members:
                    p, q, r, s, t, u = other[0]
                    if p <= x1 and s >= x0 and q <= y1 and t >= y0 and r <= z1 and u >= z0:
                        if type(other) is not Group or s - p + t - q + u - r <= largest:
                            near.append(other)
                        elif type(part) is not Face or _meets_plane(other, part, offset, margin):
                            lists.append(b.parts(other))
            if near and type(part) is Group:
                waiting.append((a.parts(part), near))
            elif near and type(part) is Face:
                yield part, near


def _meets_plane(group: Group, face: Face, offset: Vec3, margin: float) -> bool:
    """A large sloping face has much in its bounds that is far from its plane."""
    (a, b, c, d, e, f), (x, y, z), (u, v, w) = group.bounds, offset, face.normal
    middle = u * (a + d + 2 * x) + v * (b + e + 2 * y) + w * (c + f + 2 * z)
    extent = abs(u) * (d - a) + abs(v) * (e - b) + abs(w) * (f - c)
    return abs(middle - 2 * face.level) <= extent + 2 * margin


def touching_pairs(a: Faces, b: Faces, offset: Vec3, slack: float) -> Iterator[Pair]:
    """Those that reach each other's planes."""
    (x, y, z), least = offset, -slack
    for first, others in near_faces(a, b, offset, slack):
        _, ((x0, y0, z0), (x1, y1, z1), (x2, y2, z2)), (u, v, w), level, _ = first
        x0, y0, z0, x1, y1, z1 = x0 - x, y0 - y, z0 - z, x1 - x, y1 - y, z1 - z
        x2, y2, z2, level = x2 - x, y2 - y, z2 - z, level - u * x - v * y - w * z
        for second in others:
            p, q, r = second[2]
            i = p * x0 + q * y0 + r * z0 - second[3]
            j = p * x1 + q * y1 + r * z1 - second[3]
            k = p * x2 + q * y2 + r * z2 - second[3]
            if (i > slack and j > slack and k > slack) or (i < least and j < least and k < least):
                continue
            own, ((a0, b0, c0), (a1, b1, c1), (a2, b2, c2)) = (i, j, k), second[1]
            i = u * a0 + v * b0 + w * c0 - level
            j = u * a1 + v * b1 + w * c1 - level
            k = u * a2 + v * b2 + w * c2 - level
            if (i > slack and j > slack and k > slack) or (i < least and j < least and k < least):
                continue
            yield (first, second), (own, (i, j, k)), offset


def corners_of(pair: Pair) -> tuple[Triangle, Triangle]:
    (first, second), _, (x, y, z) = pair
    (a, b, c), (d, e, f), (g, h, i) = second.corners
    return first.corners, ((a + x, b + y, c + z), (d + x, e + y, f + z), (g + x, h + y, i + z))


def _sides(triangle: Triangle) -> Triangle:
    (a, b, c), (d, e, f), (g, h, i) = triangle
    return (d - a, e - b, f - c), (g - d, h - e, i - f), (a - g, b - h, c - i)


def crossing(pair: Pair, floor: float) -> tuple[float, Vec3] | None:
    """The shortest move of the second that parts them, if that is longer than `floor`."""
    faces, (own, other), _ = pair
    if -min(own) <= floor or max(own) <= floor or -min(other) <= floor or max(other) <= floor:
        return None
    moves = [-min(other), max(other), max(own), -min(own)]
    depth = min(moves)
    way = moves.index(depth)
    direction, factor = faces[way // 2].normal, -1 if way % 2 else 1
    first, second = corners_of(pair)
    theirs = list(zip(second, _sides(second), (second[2], second[0], second[1]), strict=True))
    for (x0, y0, z0), (p, q, r), (x1, y1, z1) in zip(
        first, _sides(first), (first[2], first[0], first[1]), strict=True
    ):
        # Across two sides, each triangle reaches from its side to its third corner.
        for (x2, y2, z2), (u, v, w), (x3, y3, z3) in theirs:
            x, y, z = q * w - r * v, r * u - p * w, p * v - q * u
            length = hypot(x, y, z)
            if length > 1e-150:  # Parallel sides give no axis.
                a, b = x * x0 + y * y0 + z * z0, x * x1 + y * y1 + z * z1
                c, d = x * x2 + y * y2 + z * z2, x * x3 + y * y3 + z * z3
                ahead = (a if a > b else b) - (c if c < d else d)
                back = (c if c > d else d) - (a if a < b else b)
                if (move := (ahead if ahead < back else back) / length) <= floor:
                    return None
                if move < depth:
                    depth, direction, factor = move, (x, y, z), (1 if ahead < back else -1) / length
    return depth, times(direction, factor)


def is_level(pair: Pair, slack: float) -> bool:
    """Whether one lies in the other's plane."""
    (a, b, c), (d, e, f) = pair[1]
    least = -slack
    return (least <= a <= slack and least <= b <= slack and least <= c <= slack) or (
        least <= d <= slack and least <= e <= slack and least <= f <= slack
    )


def is_flush(pair: Pair, slack: float) -> bool:
    """Of a level pair: whether they share some area, and face the same way."""
    faces = pair[0]
    if dot(faces[0].normal, faces[1].normal) <= 0.9:
        return False
    first, second = corners_of(pair)
    for own, other, (u, v, w) in (
        (first, second, faces[0].normal),
        (second, first, faces[1].normal),
    ):
        (a, b, c), (d, e, f), (g, h, i) = other
        for corner, (p, q, r) in zip(own, _sides(own), strict=True):
            x, y, z = q * w - r * v, r * u - p * w, p * v - q * u
            inside = x * corner[0] + y * corner[1] + z * corner[2] - slack * hypot(x, y, z)
            if min(x * a + y * b + z * c, x * d + y * e + z * f, x * g + y * h + z * i) >= inside:
                return False
    return True


def meeting_line(pair: Pair, slack: float) -> tuple[Vec3, Vec3] | None:
    """Of a pair that is not level: the ends of the line that they share."""
    (first, second), heights, offset = pair
    x, y, z = line = unit(cross(first.normal, second.normal))
    ours = _on_plane(first.corners, heights[0], slack)
    theirs = _on_plane(second.corners, heights[1], slack)
    if len(ours) < 2 or len(theirs) < 2:
        return None
    shift = dot(line, offset)
    own = [x * a + y * b + z * c for a, b, c in ours]
    other = [x * a + y * b + z * c + shift for a, b, c in theirs]
    low, high = max(min(own), min(other)), min(max(own), max(other))
    if high - low <= slack:
        return None
    return along(ours[0], line, low - own[0]), along(ours[0], line, high - own[0])


def _on_plane(corners: Triangle, heights: Vec3, slack: float) -> list[Vec3]:
    found, last, last_height = [], corners[2], heights[2]
    for corner, height in zip(corners, heights, strict=True):
        if -slack <= height <= slack:
            found.append(corner)
        elif height * last_height < 0 and not -slack <= last_height <= slack:
            found.append(between(last, corner, last_height / (last_height - height)))
        last, last_height = corner, height
    return found
