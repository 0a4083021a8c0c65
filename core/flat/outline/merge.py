"""Merging shapes that touch or overlap into outlines with holes.

1. Shapes are split into groups that cannot touch, so that each has a grid fit for its place.
2. Edges that two shapes share cancel. The rest go on an integer grid as fine as floats are there.
3. Cracks are closed, and the union is taken exactly.
4. Its rings are straightened, and get back the very coordinates that they came with.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, repeat
from math import frexp, ldexp
from typing import NamedTuple

from ...collector import collector_paused
from ...errors import GeometryError
from ...maths.tolerances import FLOAT64_NOISE
from ..predicates import Bounds, Ring, Vec2, bounds_around, extent
from ..queries import checked_tolerance
from ..rings import Edge, perimeter, signed_area
from ..shapes import Polygon, Rect, Shape, Triangle, parts_of
from .areas import corners_of, edges_of, polygon_of
from .cracks import bridged, welded
from .islands import Island, islands_of, rings_of
from .straightening import straightened
from .union import Edges, ends_of, is_crowded, joined, summed, union_boundary

# Every whole number up to this power of two is a float, with a bit to spare.
_GRID_BITS = 52
# In steps of the grid.
_NOISE = int(ldexp(FLOAT64_NOISE, _GRID_BITS))


class _Area(NamedTuple):
    bounds: Bounds
    """Grown by its share of the tolerance."""
    position: int
    shape: Shape
    edges: Sequence[Edge]


def merge(shapes: Iterable[Shape], tolerance: float = 0.0) -> list[Shape]:
    """Polygons, with holes, in place of the straight-edged shapes that touch or overlap.

    Cracks and steps within the tolerance close. Round shapes, segments, points and shapes that
    join no other come back as they are. A compound counts as its parts.
    """
    try:
        parts = [part for shape in shapes for part in parts_of(shape)]
    except TypeError:
        raise GeometryError(f"expected a sequence of shapes, not {shapes!r:.60}") from None
    return merge_parts(parts, checked_tolerance(tolerance), 0.0)


def merge_parts(parts: Sequence[Shape], tolerance: float, allowance: float) -> list[Shape]:
    """`allowance` is added to the tolerance per unit of distance from the origin."""
    areas: list[_Area] = []
    results: list[tuple[int, Shape]] = []
    with collector_paused():
        for position, part in enumerate(parts):
            x0, y0, x1, y1 = part.bounds
            size = max(-x0, -y0, x1, y1)
            if edges := edges_of(part, FLOAT64_NOISE * size):
                margin = tolerance / 2 + (allowance + 2 * FLOAT64_NOISE) * size
                bounds = x0 - margin, y0 - margin, x1 + margin, y1 + margin
                areas.append(_Area(bounds, position, part, edges))
            else:
                results.append((position, part))
        for group in _groups(areas):
            results += _merged_group(group, tolerance, allowance)
    return [shape for _, shape in sorted(results, key=lambda result: result[0])]


def _groups(areas: list[_Area]) -> Iterator[list[_Area]]:
    """Splits them wherever a level or an upright line passes between."""
    pending = [areas] if areas else []
    while pending:
        group = pending.pop()
        for axis in (0, 1):
            runs = _runs_along(group, axis)
            if len(runs) > 1:
                pending += runs
                break
        else:
            yield group


def _runs_along(areas: list[_Area], axis: int) -> list[list[_Area]]:
    runs: list[list[_Area]] = []
    end = 0.0
    for area in sorted(areas, key=lambda area: area.bounds[axis]):
        if not runs or area.bounds[axis] > end:
            runs.append([])
            end = area.bounds[axis + 2]
        elif area.bounds[axis + 2] > end:
            end = area.bounds[axis + 2]
        runs[-1].append(area)
    return runs


def _merged_group(
    areas: list[_Area], tolerance: float, allowance: float
) -> Iterator[tuple[int, Shape]]:
    if len(areas) == 1 and isinstance(areas[0].shape, Rect | Triangle):
        yield areas[0].position, areas[0].shape
        return
    size = extent(bounds_around(area.shape.bounds for area in areas))
    grid = _Grid(size)
    reach = grid.steps(min(tolerance + allowance * size, 4 * size)) + _NOISE
    rings = [(signed_area(ring), ring) for ring in rings_of(_boundary(areas, grid, reach))]
    outers = [ring for area, ring in rings if area > 0 and _is_wider(ring, _NOISE / 8)]
    holes = [ring for area, ring in rings if area < 0 and _is_wider(ring, reach)]
    by_bounds = {area.shape.bounds: area for area in reversed(areas)}
    position = min(area.position for area in areas)
    for island in sorted(islands_of(outers, holes), key=lambda island: min(island[0])):
        outer, *own_holes = straightened(island, reach if _is_wider(island[0], reach) else _NOISE)
        polygon = grid.polygon([outer, *sorted(own_holes)], reach)
        same = by_bounds.get(polygon.bounds)
        if same and sorted(corners_of(same.shape)) == sorted(corners_of(polygon)):
            yield same.position, same.shape
        else:
            yield position, polygon


class _Grid:
    """Turns coordinates into whole numbers, and remembers what each was."""

    def __init__(self, size: float) -> None:
        self._exponent = _GRID_BITS - frexp(size)[1]
        self._xs: dict[float, float] = {}
        self._ys: dict[float, float] = {}

    def steps(self, length: float) -> int:
        return round(ldexp(length, self._exponent))

    def snapped(self, edges: Edges) -> Edges:
        cells: dict[Vec2, Vec2] = {}
        for point in sorted(ends_of(edges)):
            cells[point] = x, y = self.steps(point[0]), self.steps(point[1])
            self._xs[x], self._ys[y] = point
        return summed(((cells[a], cells[b]), weight) for (a, b), weight in edges.items())

    def polygon(self, island: Island, reach: int) -> Polygon:
        def rings(xs: dict[float, float], ys: dict[float, float]) -> Island:
            return [
                tuple([(xs.get(x) or x * step, ys.get(y) or y * step) for x, y in ring])
                for ring in island
            ]

        step = ldexp(1.0, -self._exponent)
        # Half a step back to where it came from can take a corner across an edge.
        with suppress(GeometryError):
            return polygon_of(rings(self._xs, self._ys), reach * step)
        return polygon_of(rings({}, {}), reach * step)


def _boundary(areas: list[_Area], grid: _Grid, reach: int) -> list[Edge]:
    given = summed(zip(chain.from_iterable(area.edges for area in areas), repeat(1)))
    edges = welded(grid.snapped(joined(given)), reach)
    if len(areas) > 1 and is_crowded(edges):
        # Most crossings of a pile lie deep inside it, and vanish within its halves.
        halves = (edge for half in _halves(areas) for edge in _boundary(half, grid, _NOISE))
        edges = welded(summed(zip(halves, repeat(1))), reach)
    return union_boundary(bridged(edges, reach, _NOISE))


def _halves(areas: list[_Area]) -> tuple[list[_Area], list[_Area]]:
    xs, ys = ([area.bounds[axis] for area in areas] for axis in (0, 1))
    axis = int(max(ys) - min(ys) > max(xs) - min(xs))
    ordered = sorted(areas, key=lambda area: area.bounds[axis])
    return ordered[: len(areas) // 2], ordered[len(areas) // 2 :]


def _is_wider(ring: Ring, width: float) -> bool:
    """Judged by the rect that has the same area and perimeter."""
    length = perimeter(ring) / 2 - width
    return length > width and abs(signed_area(ring)) > width * length
