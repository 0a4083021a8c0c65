"""What a mesh's triangles amount to: which parts are closed, and whether the whole is convex."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from heapq import nlargest
from math import hypot

from ..flat.predicates import convex_hull
from ..flat.rings import signed_area
from ..maths.linalg import Vec3, dot
from .boxes import size_of
from .hull import Corners
from .vectors import area_vector, heights, minus, square_to, thinned, unit

# Vertices this close, as a share of the mesh's size, are one: exporters split them at every seam.
_WELD = 2.0**-20
# A dent this deep, as a share of the largest coordinate, is only the rounding of 32-bit floats.
_DENT = 1e-6
_FACES_TRIED = 16


class Shell:
    """In the mesh's own space, so that all its users share it."""

    def __init__(
        self, points: Sequence[Vec3], corners: Sequence[Corners], bounds: Sequence[float]
    ) -> None:
        self._points, self._corners, self._bounds = points, corners, bounds

    @cached_property
    def welded(self) -> Sequence[Corners]:
        """The triangles, by the first vertex at each place."""
        x0, y0, z0, x1, y1, z1 = self._bounds
        step = max(x1 - x0, y1 - y0, z1 - z0, 1e-30) * _WELD
        x0, y0, z0 = x0 - 0.37 * step, y0 - 0.37 * step, z0 - 0.37 * step
        cells = [((x - x0) // step, (y - y0) // step, (z - z0) // step) for x, y, z in self._points]
        places: dict[Vec3, int] = {}
        first = list(map(places.setdefault, cells, range(len(cells))))
        if len(places) == len(cells):
            return self._corners
        return [(first[a], first[b], first[c]) for a, b, c in self._corners]

    @cached_property
    def islands(self) -> list[int]:
        """For each triangle, a vertex that stands for all that it is connected to."""
        parents = list(range(len(self._points)))
        for a, b, c in self.welded:
            while a != parents[a]:
                parents[a] = a = parents[parents[a]]
            while b != parents[b]:
                parents[b] = b = parents[parents[b]]
            while c != parents[c]:
                parents[c] = c = parents[parents[c]]
            parents[a] = parents[b] = parents[c] = min(a, b, c)
        for index, parent in enumerate(parents):
            parents[index] = parents[parent]
        return [parents[a] for a, _, _ in self.welded]

    @cached_property
    def island_points(self) -> list[Vec3]:
        """One of each island."""
        return [self._points[index] for index in sorted(set(self.islands))]

    @cached_property
    def _unpaired(self) -> dict[int, int]:
        """The codes of the edges that are run more often one way than back, and by how much."""
        count, triangles = len(self._points), self.welded
        sides = [a * count + b for a, b, _ in triangles]
        sides += [b * count + c for _, b, c in triangles]
        sides += [c * count + a for a, _, c in triangles]
        backs = [b * count + a for a, b, _ in triangles]
        backs += [c * count + b for _, b, c in triangles]
        backs += [a * count + c for a, _, c in triangles]
        if len(once := set(sides)) == len(sides):
            return dict.fromkeys(once.difference(backs), 1)
        runs, returns = Counter(sides), Counter(backs)
        uneven = runs.items() - returns.items()
        return {side: times - returns[side] for side, times in uneven if times > returns[side]}

    @cached_property
    def _closed(self) -> list[bool]:
        """For each triangle, whether its island has no border."""
        count = len(self._points)
        border = {side // count for side, surplus in self._unpaired.items() if surplus % 2}
        if not border:
            return [True] * len(self._corners)
        pairs = zip(self.islands, self.welded, strict=True)
        are_open = {island for island, corners in pairs if not border.isdisjoint(corners)}
        return [island not in are_open for island in self.islands]

    @cached_property
    def is_oriented(self) -> bool:
        """Whether neighbouring faces of its closed islands all face the same way."""
        ends = {side // len(self._points) for side in self._unpaired}
        pairs = zip(self._closed, self.welded, strict=True)
        return not ends or all(ends.isdisjoint(corners) for closed, corners in pairs if closed)

    @cached_property
    def is_inside_out(self) -> bool:
        """Closed, and facing inward. It then holds things as a room does."""
        if len(self._corners) < 4 or self._unpaired:
            return False
        points, origin = self._points, self._points[0]
        volume = sum(
            dot(minus(points[a], origin), area_vector(points[a], points[b], points[c]))
            for a, b, c in self._corners
        )
        return volume < -1e-9 * size_of(self._bounds) ** 3

    @cached_property
    def enclosing(self) -> list[bool]:
        """For each triangle, whether it bounds a volume."""
        return [False] * len(self._corners) if self.is_inside_out else self._closed

    @cached_property
    def encloses(self) -> bool:
        return any(self.enclosing)

    @cached_property
    def is_convex(self) -> bool:
        """A few large faces first, since those already give most concave meshes away."""
        points, dent = self._points, _DENT * max(map(abs, self._bounds))
        some = [[points[i] for i in corners] for corners in thinned(self._corners, 64)]
        faces = nlargest(_FACES_TRIED, some, key=lambda face: hypot(*area_vector(*face)))
        planes = [(unit(area_vector(*face)), face[0]) for face in faces]
        planes = [(normal, dot(normal, corner)) for normal, corner in planes if any(normal)]
        if not planes:
            return False
        for tried in (thinned(points, 64), points):
            for normal, level in planes:
                if max(found := heights(tried, normal)) > level + dent:
                    return False
                if tried is points and min(found) >= level - dent:
                    return self._fills_its_hull(normal)
        return all(self.enclosing) and self._has_no_fold(dent) and len(self.island_points) == 1

    def _fills_its_hull(self, normal: Vec3) -> bool:
        points, (first, second) = self._points, square_to(normal)
        hull = convex_hull(zip(heights(points, first), heights(points, second), strict=True))
        areas = [area_vector(points[a], points[b], points[c]) for a, b, c in self._corners]
        seen = heights(areas, normal)
        covered = max(sum(a for a in seen if a > 0), -sum(a for a in seen if a < 0)) / 2
        return abs(covered - abs(signed_area(hull))) <= 1e-6 * covered

    def _has_no_fold(self, dent: float) -> bool:
        """No two neighbours face each other. The larger one's plane is the one to trust."""
        points = self._points
        met: dict[tuple[int, int], tuple[float, int]] = {}
        for a, b, c in self.welded:
            area = area_vector(points[a], points[b], points[c])
            size = hypot(*area)
            for start, end, tip in ((a, b, c), (b, c, a), (c, a, b)):
                if (other := met.pop((end, start), None)) is None:
                    met[start, end] = size, tip
                elif dot(area, minus(points[other[1]], points[start])) > dent * max(size, other[0]):
                    return False
        return not met
