"""Polygons from the edges of a region's boundary, rid of what rounding left in it."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from math import atan2, dist, tau

from ..collision.body import Body, between, distance_to_edge
from ..collision.box_tree import build_tree, leaves_near, spatially_sorted
from ..collision.predicates import Ring, Vec2, bounds_of
from ..collision.rings import Edge, perimeter, ring_edges, signed_area
from ..collision.shapes import Polygon
from ..errors import GeometryError


def polygons_of(boundary: Iterable[Edge], rounding: float) -> list[Polygon]:
    """One for each island. The edges have the region on their left, and meet only at their ends.

    Cracks, holes and dents narrower than `rounding` are taken for rounding.
    """
    rings = [ring for ring in _rings(boundary) if _has_area(ring, rounding)]
    uses = Counter(point for ring in rings for point in ring)
    pinned = {point for point, count in uses.items() if count > 1}
    outers = [ring for ring in rings if signed_area(ring) > 0]
    holes = _holes_by_outer(outers, [ring for ring in rings if signed_area(ring) < 0])
    polygons = []
    for outer, own in zip(outers, holes, strict=True):
        try:
            smooth = [_smoothed(ring, rounding, pinned) for ring in (outer, *own)]
            polygons.append(Polygon(smooth[0], smooth[1:]))
        except GeometryError:
            polygons.append(Polygon(outer, own))  # Smoothing pushed one edge over another.
    return polygons


def _has_area(ring: Ring, rounding: float) -> bool:
    return 2 * abs(signed_area(ring)) > rounding * perimeter(ring)


def _rings(boundary: Iterable[Edge]) -> Iterator[Ring]:
    """Simple loops with the covered side on their left."""
    exits: dict[Vec2, list[Vec2]] = {}
    for start, end in boundary:
        exits.setdefault(start, []).append(end)
    forks = {point: list(ends) for point, ends in exits.items() if len(ends) > 1}
    for origin, ends in exits.items():
        while ends:
            path: list[Vec2] = [origin]
            places = {origin: 0}
            previous, point = origin, ends.pop()
            while True:
                if point in places:
                    loop = path[places[point] :]
                    del path[places[point] :]
                    for passed in loop:
                        del places[passed]
                    yield tuple(loop)
                places[point] = len(path)
                path.append(point)
                options = forks.get(point) or exits[point]
                following = _sharpest_left(previous, point, options) if options else None
                if following is None or following not in exits[point]:
                    break
                exits[point].remove(following)
                previous, point = point, following


def _sharpest_left(previous: Vec2, point: Vec2, options: list[Vec2]) -> Vec2:
    """Turning that way keeps apart two islands that touch at a corner."""
    if len(options) == 1:
        return options[0]
    x, y = point
    bx, by = previous[0] - x, previous[1] - y
    return min(
        options,
        key=lambda p: (
            atan2(by * (p[0] - x) - bx * (p[1] - y), bx * (p[0] - x) + by * (p[1] - y)) % tau
        ),
    )


def _holes_by_outer(outers: list[Ring], holes: list[Ring]) -> list[list[Ring]]:
    if len(outers) == 1:
        return [holes]
    owned: list[list[Ring]] = [[] for _ in outers]
    tree = build_tree(spatially_sorted([(*bounds_of(ring), i) for i, ring in enumerate(outers)]))
    bodies: dict[int, Body] = {}
    for hole in holes:
        point = between(hole[0], hole[1], 0.5)
        # Outers that hold the point are nested, so the narrowest is the innermost.
        for *_, index in sorted(leaves_near(tree, (*point, *point)), key=lambda n: n[2] - n[0]):
            if index not in bodies:
                bodies[index] = Body((), edges=list(ring_edges(outers[index])))
            if bodies[index].locate(point) > 0:
                owned[index].append(hole)
                break
    return owned


def _smoothed(ring: Ring, rounding: float, pinned: set[Vec2]) -> Sequence[Vec2]:
    """Without needles, and without points within `rounding` of the edge that replaces them."""
    first = ring.index(min(ring))
    ring = (*ring[first:], *ring[: first + 1])
    keep = {0, len(ring) - 1} | {index for index, point in enumerate(ring) if point in pinned}
    # Only a run of points that hardly bend can go, so corners need no search.
    keep.update(
        index
        for index in range(1, len(ring) - 1)
        if distance_to_edge(ring[index], (ring[index - 1], ring[index + 1]))[0] > 2 * rounding
    )
    spans = list(pairwise(sorted(keep)))
    for start, end in spans:
        chord = ring[start], ring[end]
        offsets = [(distance_to_edge(ring[i], chord)[0], i) for i in range(start + 1, end)]
        if offsets and max(offsets)[0] > rounding:
            middle = max(offsets)[1]
            keep.add(middle)
            spans += (start, middle), (middle, end)
    kept: list[Vec2] = []
    for point in (ring[index] for index in sorted(keep)):
        while (
            len(kept) > 1
            and kept[-1] not in pinned
            and _is_needle(*kept[-2:], point, rounding=rounding)
        ):
            kept.pop()
        kept.append(point)
    return kept[:-1]


def _is_needle(*corner: Vec2, rounding: float) -> bool:
    """Whether the outline turns back along itself at the middle point."""
    a, tip, b = corner
    near, far = (a, b) if dist(a, tip) < dist(b, tip) else (b, a)
    return distance_to_edge(near, (tip, far))[0] <= rounding
