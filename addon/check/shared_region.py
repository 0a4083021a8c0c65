"""What two overlapping colliders have in common, as triangles to draw."""

from collections.abc import Iterator

import numpy as np

from ...core.maths.linalg import Vec3, dot
from ...core.scene.collider import Collider
from ...core.solid.form_pairs import meeting_lines
from ...core.solid.placed import PlacedSolid
from ...core.solid.vectors import minus, plus, thinned
from .wireframes import Axes, triangles_of, unit_vectors

# It is worked out on a click, and must not keep the user waiting.
_MOST_CUTS = 150_000
_Plane = tuple[Vec3, float]
"""An outward normal, and the plane's distance from the origin along it."""


def shared_area(a: Collider, b: Collider, axes: Axes, depth: float) -> list[Vec3]:
    """On a plane: each triangle of one, cut to each of the other that is near."""
    first, second = triangles_of(a, axes, depth), triangles_of(b, axes, depth)
    sides = second[:, (1, 2, 0)] - second
    outward = unit_vectors(np.cross(sides, _normals(second)[:, None]))
    found: list[Vec3] = []
    for triangle, normals in zip(second, outward, strict=True):
        if normals.any() and len(found) < _MOST_CUTS:
            found += _cut(_within(first, triangle), _planes(normals, triangle))
    return found


def shared_volume(a: Collider, b: Collider) -> tuple[list[Vec3], list[Vec3]]:
    """The faces of each that lie in the other, if that is convex; and where they cross."""
    if not (isinstance(a.solid, PlacedSolid) and isinstance(b.solid, PlacedSolid)):
        return [], []
    solids = a.solid, b.solid
    surfaces = [np.array(solid.triangles()) for solid in solids]
    if not all(map(len, surfaces)):
        return [], []
    faces: list[Vec3] = []
    for host, own, other in zip(solids, surfaces, surfaces[::-1], strict=True):
        if host.is_convex and host.is_closed:
            planes = _planes(_normals(own), own[:, 0])
            near = _within(other, own.reshape(-1, 3))
            faces += _cut(near[list(thinned(range(len(near)), _MOST_CUTS // len(planes)))], planes)
    lines = meeting_lines(a.solid.form, b.solid.form, minus(b.solid.origin, a.solid.origin))
    return faces, [plus(end, a.solid.origin) for line in lines for end in line]


def _normals(triangles: np.ndarray) -> np.ndarray:
    a, b, c = triangles.transpose(1, 0, 2)
    return unit_vectors(np.cross(b - a, c - a))


def _within(triangles: np.ndarray, points: np.ndarray) -> np.ndarray:
    return triangles[
        ((triangles.min(1) <= points.max(0)) & (triangles.max(1) >= points.min(0))).all(1)
    ]


def _planes(normals: np.ndarray, anchors: np.ndarray) -> list[_Plane]:
    rows = np.unique(np.c_[normals, (normals * anchors).sum(1)].round(7), axis=0)
    return [((x, y, z), height) for x, y, z, height in rows.tolist()]


def _cut(triangles: np.ndarray, planes: list[_Plane]) -> Iterator[Vec3]:
    for triangle in triangles.tolist():
        ring = triangle
        for normal, height in planes:
            if ring:
                ring = list(_behind(ring, [dot(point, normal) - height - 1e-6 for point in ring]))
        for index in range(2, len(ring)):
            yield from (ring[0], ring[index - 1], ring[index])


def _behind(ring: list[Vec3], heights: list[float]) -> Iterator[Vec3]:
    for index, (point, height) in enumerate(zip(ring, heights, strict=True)):
        last, last_height = ring[index - 1], heights[index - 1]
        if height * last_height < 0:
            share = last_height / (last_height - height)
            x, y, z = (p + share * (q - p) for p, q in zip(last, point, strict=True))
            yield x, y, z
        if height <= 0:
            yield point
