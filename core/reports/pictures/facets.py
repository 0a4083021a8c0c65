"""Triangles as a few flat faces, cut down to a box, and their section by a plane."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from math import hypot
from typing import NamedTuple

from ...maths.linalg import Vec3, cross, dot

Triangle = Sequence[Vec3]
_Edge = tuple[Vec3, Vec3]


class Facet(NamedTuple):
    normal: Vec3
    rings: list[list[Vec3]]
    centre: Vec3


def facets_of(triangles: Iterable[Triangle], reach: float, grain: float) -> list[Facet]:
    """Within `reach` of the origin along each axis. Points as near as `grain` are one."""
    edges: dict[tuple[float, ...], dict[_Edge, None]] = {}
    for triangle in triangles:
        a, b, c = triangle
        normal = cross(_less(b, a), _less(c, a))
        if not (size := hypot(*normal)):
            continue
        normal = normal[0] / size, normal[1] / size, normal[2] / size
        plane = (*(round(part, 2) for part in normal), round(dot(normal, a) / reach, 2))
        outline = [snapped(point, grain) for point in _clipped(triangle, reach)]
        own = edges.setdefault(plane, {})
        for start, end in pairwise([*outline, *outline[:1]]):
            # An edge that two triangles of a face share is no part of its outline.
            if (end, start) in own:
                del own[end, start]
            elif start != end:
                own[start, end] = None
    facets = []
    for (x, y, z, _), outline in edges.items():
        if rings := [run[:-1] for run in chained(outline) if len(run) > 3]:
            cx, cy, cz = (sum(column) / len(rings[0]) for column in zip(*rings[0], strict=True))
            facets.append(Facet((x, y, z), rings, (cx, cy, cz)))
    return facets


def section(
    triangles: Iterable[Triangle], normal: Vec3, level: float, grain: float
) -> list[list[Vec3]]:
    """Runs of points where they cross the plane. One that ends where it starts is closed."""
    edges: dict[_Edge, None] = {}
    for triangle in triangles:
        heights = [dot(point, normal) - level for point in triangle]
        if min(heights) < 0 <= max(heights):
            crossings = {}
            for i, j in ((0, 1), (1, 2), (2, 0)):
                if (heights[i] < 0) != (heights[j] < 0):
                    share = heights[i] / (heights[i] - heights[j])
                    crossings[heights[i] < 0] = snapped(
                        _between(triangle[i], triangle[j], share), grain
                    )
            if crossings[False] != crossings[True]:
                edges[crossings[False], crossings[True]] = None
    return list(chained(edges))


def chained(edges: Iterable[_Edge]) -> Iterator[list[Vec3]]:
    ends: dict[Vec3, list[Vec3]] = {}
    for start, end in edges:
        ends.setdefault(start, []).append(end)
    for start, waiting in ends.items():
        while waiting:
            run = [start, waiting.pop()]
            while run[-1] != start and ends.get(run[-1]):
                run.append(ends[run[-1]].pop())
            yield run


def coarsened(triangles: Iterable[Triangle], grain: float) -> list[Triangle]:
    """With its corners on a grid, so that most of a dense mesh's triangles vanish."""
    moved = (tuple(snapped(point, grain) for point in triangle) for triangle in triangles)
    return [*dict.fromkeys(triangle for triangle in moved if len(set(triangle)) == 3)]


def snapped(point: Vec3, grain: float) -> Vec3:
    x, y, z = point
    return round(x / grain) * grain, round(y / grain) * grain, round(z / grain) * grain


def _clipped(polygon: Sequence[Vec3], reach: float) -> Sequence[Vec3]:
    if max(map(abs, (*polygon[0], *polygon[1], *polygon[2]))) <= reach:
        return polygon
    for axis, sign in ((0, 1), (0, -1), (1, 1), (1, -1), (2, 1), (2, -1)):
        kept = []
        for a, b in pairwise([*polygon, *polygon[:1]]):
            over_a, over_b = sign * a[axis] - reach, sign * b[axis] - reach
            if over_a <= 0:
                kept.append(a)
            if (over_a <= 0) != (over_b <= 0):
                kept.append(_between(a, b, over_a / (over_a - over_b)))
        polygon = kept
    return polygon


def _less(a: Vec3, b: Vec3) -> Vec3:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


def _between(a: Vec3, b: Vec3, share: float) -> Vec3:
    return a[0] + (b[0] - a[0]) * share, a[1] + (b[1] - a[1]) * share, a[2] + (b[2] - a[2]) * share
