"""The convex hull of points, by Quickhull. It may be flat, a segment or a point."""

from collections.abc import Sequence
from itertools import pairwise
from math import dist, hypot

from ..flat.predicates import convex_hull
from ..maths.linalg import Vec3, cross, dot
from .vectors import area_vector, heights, minus, square_to, unit

Corners = tuple[int, int, int]

# A point this near to a face, as a share of the largest coordinate, adds nothing to the hull.
_FLUSH = 1e-9
# Points this near to one plane are flat: it is what 32-bit coordinates lose.
_FLAT = 2e-7


def hull_of(points: Sequence[Vec3]) -> tuple[list[Vec3], list[Corners]]:
    """Its corners, and its triangles facing outward. A flat hull has them on one side only."""
    points = sorted(set(points))
    size = max(max(map(max, points)), -min(map(min, points)))
    a = max(points, key=lambda point: dist(point, points[0]))
    b = max(points, key=lambda point: dist(point, a))
    run = unit(minus(b, a))
    c = max(points, key=lambda point: hypot(*cross(minus(point, a), run)))
    if hypot(*cross(minus(c, a), run)) <= _FLAT * size:
        return sorted({a, b}), []
    normal = unit(area_vector(a, b, c))
    d = max(points, key=lambda point: abs(dot(minus(point, a), normal)))
    height = dot(minus(d, a), normal)
    if abs(height) <= _FLAT * size:
        return _flat_hull(points, normal)
    if height > 0:
        b, c = c, b
    i, j, k, m = map(points.index, (a, b, c, d))
    faces = _Growth(points, _FLUSH * size).run([(i, j, k), (i, m, j), (j, m, k), (k, m, i)])
    used = sorted({index for face in faces for index in face})
    new = {old: index for index, old in enumerate(used)}
    return [points[index] for index in used], [(new[i], new[j], new[k]) for i, j, k in faces]


def _flat_hull(points: Sequence[Vec3], normal: Vec3) -> tuple[list[Vec3], list[Corners]]:
    first, second = square_to(normal)
    seen = zip(heights(points, first), heights(points, second), strict=True)
    places = dict(zip(seen, points, strict=True))
    ring = [places[corner] for corner in convex_hull(places)]
    return ring, [(0, i, j) for i, j in pairwise(range(1, len(ring)))]


class _Growth:
    """Each face keeps the points before it. The farthest replaces the faces that it sees."""

    def __init__(self, points: Sequence[Vec3], flush: float) -> None:
        self._points, self._flush = points, flush
        self._planes: dict[Corners, tuple[Vec3, float]] = {}
        self._face_left_of: dict[tuple[int, int], Corners] = {}
        self._before: dict[Corners, list[tuple[float, int]]] = {}

    def run(self, first_faces: list[Corners]) -> list[Corners]:
        self._add(first_faces, list(range(len(self._points))))
        while self._before:
            face = next(reversed(self._before))
            _, tip = max(self._before[face])
            seen, rim = self._seen_from(self._points[tip], face)
            loose = [i for old in seen for _, i in self._before.pop(old, ()) if i != tip]
            for old in seen:
                del self._planes[old]
            self._add([(start, end, tip) for start, end in rim], loose)
        return list(self._planes)

    def _seen_from(self, tip: Vec3, face: Corners) -> tuple[list[Corners], list[tuple[int, int]]]:
        seen, known, rim = [face], {face}, []
        for a, b, c in seen:
            for start, end in ((a, b), (b, c), (c, a)):
                other = self._face_left_of[end, start]
                if other in known:
                    continue
                plane = self._planes.get(other)
                if plane and dot(plane[0], tip) - plane[1] > self._flush / 1000:
                    seen.append(other)
                    known.add(other)
                else:
                    rim.append((start, end))
        return seen, rim

    def _add(self, faces: list[Corners], loose: list[int]) -> None:
        points = self._points
        for face in faces:
            a, b, c = face
            normal = unit(area_vector(points[a], points[b], points[c]))
            level = dot(normal, points[a])
            self._planes[face] = normal, level
            self._face_left_of.update({(a, b): face, (b, c): face, (c, a): face})
            found = list(zip(heights([points[i] for i in loose], normal), loose, strict=True))
            if before := [pair for pair in found if pair[0] > level + self._flush]:
                self._before[face] = before
                loose = [index for height, index in found if height <= level + self._flush]
