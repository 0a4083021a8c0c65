"""A mesh's tree as it lies under a linear map, and the questions that walk it.

Branches and triangles are mapped only as a question reaches them, so any number of turned or
stretched users share the mesh's one tree, and distances are still those of the world.
"""

from collections.abc import Callable, Iterator, Sequence
from heapq import heappop, heappush
from math import atan2, dist, hypot, inf, pi
from typing import NamedTuple, TypeVar

from ..maths.linalg import Vec3, cross, dot
from .boxes import Box, size_of
from .branches import Branch
from .closest import on_triangle
from .mesh import Mesh
from .vectors import Triangle, along, minus, thinned, unit

_Found = TypeVar("_Found")

Rows = tuple[Vec3, Vec3, Vec3]
"""A linear map."""

# Rays start this far aside, as a share of the solid's size, so that none runs along an edge.
_ASIDE_X, _ASIDE_Y = 1.37e-9, 2.91e-9
# A ray this near to a face, as a share of the solid's size, hits it: none slips through a seam.
_SEAM = 1e-9


class Face(NamedTuple):
    bounds: Box
    corners: Triangle
    normal: Vec3
    """Of unit length, and outward under a mirror too."""
    level: float
    """The product of the normal with its corners."""
    number: int


class Group(NamedTuple):
    bounds: Box
    branch: Branch


Part = Face | Group


def mapped_faces(mesh: Mesh, rows: Rows, numbers: Sequence[int]) -> list[Face]:
    """These of the mesh's triangles, but for those with no area."""
    points, corners = mesh.triangles[:2]
    (a, b, c), (d, e, f), (g, h, i) = rows
    is_mirrored, faces = dot(rows[0], cross(rows[1], rows[2])) < 0, []
    for number in numbers:
        first, second, third = corners[number]
        if is_mirrored:
            first, third = third, first
        x, y, z = points[first]
        x0, y0, z0 = a * x + b * y + c * z, d * x + e * y + f * z, g * x + h * y + i * z
        x, y, z = points[second]
        x1, y1, z1 = a * x + b * y + c * z, d * x + e * y + f * z, g * x + h * y + i * z
        x, y, z = points[third]
        x2, y2, z2 = a * x + b * y + c * z, d * x + e * y + f * z, g * x + h * y + i * z
        p, q, r, u, v, w = x1 - x0, y1 - y0, z1 - z0, x2 - x0, y2 - y0, z2 - z0
        x, y, z = q * w - r * v, r * u - p * w, p * v - q * u
        length = hypot(x, y, z)
        if length > 1e-12 * (p * p + q * q + r * r):
            x, y, z = x / length + 0.0, y / length + 0.0, z / length + 0.0
            xs, ys, zs = sorted((x0, x1, x2)), sorted((y0, y1, y2)), sorted((z0, z1, z2))
            bounds = xs[0], ys[0], zs[0], xs[2], ys[2], zs[2]
            triangle = (x0, y0, z0), (x1, y1, z1), (x2, y2, z2)
            faces.append(Face(bounds, triangle, (x, y, z), x * x0 + y * y0 + z * z0, number))
    return faces


class Faces:
    def __init__(self, mesh: Mesh, rows: Rows, bounds: Box) -> None:
        self._mesh, self._rows, self._size = mesh, rows, size_of(bounds)
        self._opened: dict[Branch, Sequence[Part]] = {}
        self.root = Group(bounds, mesh.trunk)

    def parts(self, group: Group) -> Sequence[Part]:
        branch = group.branch
        found = self._opened.get(branch)
        if found is None:
            found = [*map(self._group, branch.branches())]
            found = found or mapped_faces(self._mesh, self._rows, branch.indices)
            self._opened[branch] = found
        return found

    def _group(self, branch: Branch) -> Group:
        x0, y0, z0, x1, y1, z1 = branch.bounds
        x, y, z = (x0 + x1) / 2, (y0 + y1) / 2, (z0 + z1) / 2
        u, v, w = x1 - x, y1 - y, z1 - z
        (a, b, c), (d, e, f), (g, h, i) = self._rows
        x, y, z = a * x + b * y + c * z, d * x + e * y + f * z, g * x + h * y + i * z
        noise = 1e-12 * self._size
        p = abs(a) * u + abs(b) * v + abs(c) * w + noise
        q = abs(d) * u + abs(e) * v + abs(f) * w + noise
        r = abs(g) * u + abs(h) * v + abs(i) * w + noise
        return Group((x - p, y - q, z - r, x + p, y + q, z + r), branch)

    def within(self, box: Box) -> Iterator[Face]:
        """Those whose bounds meet this box."""
        x0, y0, z0, x1, y1, z1 = box
        waiting = [self.root]
        while waiting:
            for part in self.parts(waiting.pop()):
                a, b, c, d, e, f = part[0]
                if a <= x1 and d >= x0 and b <= y1 and e >= y0 and c <= z1 and f >= z0:
                    if isinstance(part, Group):
                        waiting.append(part)
                    else:
                        yield part

    def spread_within(self, box: Box, most: int) -> Sequence[Face]:
        """Some of those, from all over the box."""
        x0, y0, z0, x1, y1, z1 = box
        groups, faces = [self.root], []
        while groups:
            waiting, groups = thinned(groups, most), []
            for part in (part for group in waiting for part in self.parts(group)):
                a, b, c, d, e, f = part[0]
                if a <= x1 and d >= x0 and b <= y1 and e >= y0 and c <= z1 and f >= z0:
                    if isinstance(part, Group):
                        groups.append(part)
                    else:
                        faces.append(part)
        return thinned(faces, most)

    def least(
        self,
        box: Box,
        measure: Callable[[Face], tuple[float, _Found]],
        limit: float = inf,
        enough: float = -inf,
    ) -> tuple[float, _Found] | None:
        """The least distance below `limit` from something in this box, or the first to `enough`."""
        x0, y0, z0, x1, y1, z1 = box
        waiting: list[tuple[float, int, Part]] = [(0.0, 0, self.root)]
        best, count = None, 0
        while waiting and limit > enough:
            apart, _, part = heappop(waiting)
            if apart >= limit:
                break
            if isinstance(part, Face):
                if (found := measure(part))[0] < limit:
                    best, limit = found, found[0]
                continue
            for inner in self.parts(part):
                a, b, c, d, e, f = inner[0]
                apart = hypot(
                    a - x1 if a > x1 else x0 - d if x0 > d else 0.0,
                    b - y1 if b > y1 else y0 - e if y0 > e else 0.0,
                    c - z1 if c > z1 else z0 - f if z0 > f else 0.0,
                )
                if apart < limit:
                    heappush(waiting, (apart, count := count - 1, inner))
        return best

    def nearest(
        self, point: Vec3, limit: float = inf, enough: float = -inf
    ) -> tuple[float, Vec3] | None:
        """The distance to the surface, and the point there."""

        def measure(face: Face) -> tuple[float, Vec3]:
            foot = on_triangle(point, face.corners, face.normal)
            return dist(point, foot), foot

        return self.least(point + point, measure, limit, enough)

    def is_near(self, point: Vec3, slack: float) -> bool:
        return self.nearest(point, slack * 1.000001 + 1e-300, slack) is not None

    def first_hit(self, origin: Vec3, direction: Vec3, reach: float) -> tuple[float, Face] | None:
        """Along a unit direction, from the front or the back."""
        seam = _SEAM * self._size
        x, y, z = origin
        u, v, w = (1 / part if abs(part) > 1e-150 else 1e150 for part in direction)
        best = None
        waiting: list[tuple[float, int, Part]] = [(0.0, 0, self.root)]
        count = 0
        while waiting:
            entry, _, part = heappop(waiting)
            if entry > reach:
                break
            if isinstance(part, Face):
                distance = _distance_to(part, origin, direction, seam)
                if distance is not None and distance <= reach:
                    best, reach = (distance, part), distance
                continue
            for inner in self.parts(part):
                a, b, c, d, e, f = inner[0]
                a, d = (a - seam - x) * u, (d + seam - x) * u
                if u < 0:
                    a, d = d, a
                if d < 0 or a > reach:
                    continue
                b, e = (b - seam - y) * v, (e + seam - y) * v
                if v < 0:
                    b, e = e, b
                if e < 0 or b > d or a > e:
                    continue
                c, f = (c - seam - z) * w, (f + seam - z) * w
                if w < 0:
                    c, f = f, c
                if (entry := max(a, b, c, 0.0)) <= min(d, e, f, reach):
                    heappush(waiting, (entry, count := count - 1, inner))
        return best

    def holds(self, point: Vec3) -> bool:
        """Whether it lies in a closed island, going by the faces straight above and below it."""
        x, y, z = point[0] + _ASIDE_X * self._size, point[1] + _ASIDE_Y * self._size, point[2]
        above, has_floor = [], False
        for face in self.within((x, y, -inf, x, y, inf)):
            _, ((ax, ay, _), (bx, by, _), (cx, cy, _)), (u, v, w), level, _ = face
            ax, ay, bx, by, cx, cy = ax - x, ay - y, bx - x, by - y, cx - x, cy - y
            if (
                (ax * by - ay * bx) * w > 0
                and (bx * cy - by * cx) * w > 0
                and (cx * ay - cy * ax) * w > 0
            ):
                if (level - u * x - v * y - w * z) * w > 0:
                    above.append(face)
                else:
                    has_floor = True
        if not (above and has_floor):
            return False
        shell = self._mesh.shell
        winding = sum(1 if f.normal[2] > 0 else -1 for f in above if shell.enclosing[f.number])
        return winding != 0 and (shell.is_oriented or winding % 2 == 1)

    def surrounds(self, point: Vec3) -> bool:
        """For an open shell: whether the backs of its faces fill most of the point's sky."""
        angle = 0.0
        for face in self.within(self.root.bounds):
            a, b, c = (unit(minus(corner, point)) for corner in face.corners)
            angle += atan2(dot(a, cross(b, c)), 1 + dot(a, b) + dot(b, c) + dot(c, a))
        return angle / (2 * pi) > 0.6


def _distance_to(face: Face, origin: Vec3, direction: Vec3, seam: float) -> float | None:
    _, corners, normal, level, _ = face
    rate = dot(normal, direction)
    if abs(rate) < 1e-12:
        return None
    distance = (level - dot(normal, origin)) / rate
    point = along(origin, direction, distance)
    if distance < -seam or dist(point, on_triangle(point, corners, normal)) > seam:
        return None
    return max(distance, 0.0)
