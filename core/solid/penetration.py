"""The shortest move that parts two hulls, by expanding a polytope.

The polytope grows inside the difference. Its face nearest the origin bounds the depth from below,
and the difference's extent along that face's normal bounds it from above. That face is pushed
out until the two bounds meet.
"""

from math import hypot, inf

from ..maths.linalg import Vec3, cross, dot, normalized
from .difference import Difference
from .vectors import minus

_AXES: tuple[Vec3, ...] = ((0.0, 0.0, 1.0), (0.0, 1.0, 0.0), (1.0, 0.0, 0.0))
_Face = tuple[float, Vec3, tuple[Vec3, Vec3, Vec3]]
"""Its plane's distance from the origin, its outward normal, and its corners anticlockwise."""


def least_penetration(difference: Difference, floor: float) -> tuple[float, Vec3] | None:
    """The depth and its direction; or None as soon as it is known to be no more than `floor`."""
    corners, across = _first_corners(difference)
    if len(corners) < 4:
        # The difference is flat, so any move across it parts them.
        height = dot(corners[0], across)
        depth, normal = min((height, across), (-height, _opposite(across)))
        return (depth, normal) if depth > floor else None
    a, b, c, d = corners
    if dot(cross(minus(b, a), minus(c, a)), minus(d, a)) > 0:
        b, c = c, b
    faces = [f for t in ((a, b, c), (a, d, b), (b, d, c), (c, d, a)) if (f := _face(*t))]
    best, seen = (inf, _AXES[0]), set(corners)
    while faces:
        least, normal, _ = min(faces)
        point, _ = difference.support(normal)
        best = min(best, (dot(point, normal), normal))
        if best[0] <= floor:
            return None
        if best[0] - least <= difference.noise or point in seen:
            break
        seen.add(point)
        faces = _grown(faces, point, difference.noise / 2)
    return best


def _opposite(vector: Vec3) -> Vec3:
    return -vector[0], -vector[1], -vector[2]


def _first_corners(difference: Difference) -> tuple[list[Vec3], Vec3]:
    """Four that span space; or fewer, and a direction along which the difference has no extent."""
    corners = [difference.support((0.3, 0.5, 0.8))[0]]
    directions: tuple[Vec3, ...] = _AXES
    while len(corners) < 4:
        found = [
            (abs(dot(minus(point, corners[0]), direction)), point)
            for direction in directions
            for point, _ in map(difference.support, (direction, _opposite(direction)))
        ]
        height, point = max(found)
        if height <= difference.noise:
            break
        corners.append(point)
        side = minus(corners[1], corners[0])
        if len(corners) == 2:
            first = normalized(cross(side, min(_AXES, key=lambda axis: abs(dot(axis, side)))))
            directions = (first, normalized(cross(side, first)))
        elif len(corners) == 3:
            directions = (normalized(cross(side, minus(point, corners[0]))),)
    return corners, directions[0]


def _face(a: Vec3, b: Vec3, c: Vec3) -> _Face | None:
    x, y, z = cross(minus(b, a), minus(c, a))
    length = hypot(x, y, z)
    if not length:
        return None
    normal = x / length, y / length, z / length
    return dot(normal, a), normal, (a, b, c)


def _grown(faces: list[_Face], point: Vec3, noise: float) -> list[_Face]:
    """Those that the point sees give way to a fan from it to their rim."""
    x, y, z = point
    kept, rim = [], set()
    for face in faces:
        distance, (u, v, w), (a, b, c) = face
        if u * x + v * y + w * z - distance <= noise:
            kept.append(face)
        else:
            rim.update(((a, b), (b, c), (c, a)))
    fan = (_face(start, end, point) for start, end in sorted(rim) if (end, start) not in rim)
    return kept + [face for face in fan if face]
