"""The union of areas from their edges: all that they wind round at least once.

Points lie on an integer grid, so every test is exact. Edges are snap-rounded: every end and
crossing makes its grid point hot, and each edge is bent through the hot points whose pixels it
passes. That leaves edges meeting only at their ends, however nearly they coincided.

`addon/colliders/union.py` takes the same steps on arrays, which meshes need for speed and the core
cannot import. A test holds the two to the same result, edge for edge.
"""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from itertools import islice, pairwise

from ..broad_phase import candidate_pairs
from ..predicates import Vec2
from ..rings import Edge
from ..sweep import SweptEdge, sweep

Edges = dict[Edge, int]
"""Each from its lesser end to its greater, with how many more times it runs that way than back."""

# Tiles have two or three pairs to an edge. A pile has as many as it has edges.
_CROWDED_PAIRS_PER_EDGE, _FEW_PAIRS = 12, 5000


def summed(edges: Iterable[tuple[Edge, int]]) -> Edges:
    """Edges that coincide are added up, so those between areas that lie side by side cancel."""
    totals: Edges = {}
    for (a, b), weight in edges:
        if a < b:
            edge = a, b
        elif b < a:
            edge, weight = (b, a), -weight
        else:
            continue
        if total := totals.pop(edge, 0) + weight:
            totals[edge] = total
    return totals


def joined(edges: Edges) -> Edges:
    """With each level or upright run as one edge, which leaves a level of tiles with few."""
    starts: dict[tuple[Vec2, bool, int], Vec2] = {}
    others: list[tuple[Edge, int]] = []
    for edge in sorted(edges):
        (a, b), weight = edge, edges[edge]
        is_level = a[1] == b[1]
        if (is_level or a[0] == b[0]) and (b, is_level, weight) not in starts:
            starts[b, is_level, weight] = starts.pop((a, is_level, weight), a)
        else:
            others.append((edge, weight))
    return summed([*others, *(((a, b), weight) for (b, _, weight), a in starts.items())])


def ends_of(edges: Edges) -> set[Vec2]:
    return {end for edge in edges for end in edge}


def is_crowded(edges: Edges) -> bool:
    """Whether so many lie across each other that the union is quicker taken half at a time."""
    limit = _FEW_PAIRS + _CROWDED_PAIRS_PER_EDGE * len(edges)
    if len(edges) ** 2 < 2 * limit:
        return False
    return any(islice(_close_pairs(list(edges)), limit, None))


def union_boundary(edges: Edges) -> list[Edge]:
    """The edges between covered and empty, with the covered side on their left."""
    if not edges:
        return []
    hot = PointIndex(ends_of(edges) | set(_crossings(list(edges))), edges)
    pieces = summed(
        (piece, weight)
        for (a, b), weight in edges.items()
        for piece in pairwise(_through_hot_pixels(a, b, hot))
    )
    boundary: list[Edge] = []
    for _, _, fan, _ in sweep(SweptEdge(a, b, weight) for (a, b), weight in pieces.items()):
        for edge in fan:
            above, below = edge.winding > 0, edge.winding > edge.weight
            if above != below:
                boundary.append((edge.start, edge.end) if above else (edge.end, edge.start))
    return boundary


class PointIndex:
    """Grid points in horizontal bands, as high as the edges that will be looked along."""

    def __init__(self, points: Iterable[Vec2], edges: Edges, reach: int = 1) -> None:
        self._reach = reach
        self._height = int(sum(abs(a[1] - b[1]) for a, b in edges)) // len(edges) + 2 * reach
        self._bands: dict[float, list[Vec2]] = {}
        for point in sorted(points):
            self._bands.setdefault(point[1] // self._height, []).append(point)

    def near(self, a: Vec2, b: Vec2) -> list[Vec2]:
        """All within reach of the edge, and some more, but not its ends. `a` is the lesser."""
        (ax, ay), (bx, by), reach, height = a, b, self._reach, self._height
        low, high = (ay - reach, by + reach) if ay < by else (by - reach, ay + reach)
        rows = range(int(low // height), int(high // height) + 1)
        left, right, is_slanted = ax, bx, len(rows) > 3 and ax != bx
        found: list[Vec2] = []
        for row in rows:
            band = self._bands.get(row)
            if not band:
                continue
            if is_slanted:
                walls = row * height - reach, (row + 1) * height + reach
                enters, leaves = sorted(ax + (bx - ax) * (y - ay) // (by - ay) for y in walls)
                left, right = max(ax, enters), min(bx, leaves + 1)
            first = bisect_left(band, (left - reach,))
            for point in band[first : bisect_left(band, (right + reach + 1,), first)]:
                if low <= point[1] <= high and point != a and point != b:
                    found.append(point)
        return found


def _close_pairs(edges: list[Edge]) -> Iterator[tuple[int, int]]:
    # The broad phase sizes its bands by the boxes, so those of level edges need some height.
    lengths = sorted(bx - ax + abs(by - ay) for (ax, ay), (bx, by) in edges[::5])
    pad = lengths[len(lengths) // 4] // 16 + 1
    return candidate_pairs(
        [
            (ax, ay, bx + 1, by + pad, index) if ay < by else (ax, by, bx + 1, ay + pad, index)
            for index, ((ax, ay), (bx, by)) in enumerate(edges)
        ]
    )


def _crossings(edges: list[Edge]) -> Iterator[Vec2]:
    """The grid point nearest to each place where one edge passes through another."""
    for first, second in _close_pairs(edges):
        (a, b), (c, d) = edges[first], edges[second]
        if b in (c, d) or a in (c, d):
            continue
        (ax, ay), (bx, by), (cx, cy), (dx, dy) = a, b, c, d
        ux, uy, vx, vy, wx, wy = bx - ax, by - ay, dx - cx, dy - cy, cx - ax, cy - ay
        span, share, other = ux * vy - uy * vx, wx * vy - wy * vx, wx * uy - wy * ux
        if span < 0:
            span, share, other = -span, -share, -other
        if 0 < share < span and 0 < other < span:
            yield (
                ax + (2 * ux * share + span) // (2 * span),
                ay + (2 * uy * share + span) // (2 * span),
            )


def _through_hot_pixels(a: Vec2, b: Vec2, hot: PointIndex) -> list[Vec2]:
    near = hot.near(a, b)
    if not near:
        return [a, b]
    (ax, ay), dx, dy = a, b[0] - a[0], b[1] - a[1]
    span = dx + abs(dy)
    stops: list[tuple[float, Vec2]] = []
    for point in near:
        x, y = point[0] - ax, point[1] - ay
        # A pixel owns its lower left corner alone, to agree with how crossings are rounded.
        passes = -span < 2 * (dx * y - dy * x) < span + (dy < 0)
        if passes and 0 <= x <= dx and y * (dy - y) >= 0:
            stops.append((dx * x + dy * y, point))
    return [a, *(point for _, point in sorted(stops)), b]
