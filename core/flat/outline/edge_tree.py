"""A k-d tree over a polygon's corners that also holds its edges, and takes more as it is cut."""

from collections.abc import Iterator, Sequence
from heapq import heappop, heappush
from itertools import count
from typing import Generic, TypeVar

from ..predicates import Vec2, bounds_of

Item = TypeVar("Item")

_LEAF_SIZE = 10
# As a share of the polygon's size: far more than the rounding of the tree's own arithmetic.
_MARGIN = 1e-12


class EdgeTree(Generic[Item]):
    """Coordinates lie within the unit square."""

    def __init__(self, points: Sequence[tuple[float, float, Item]]) -> None:
        self.points: list[Item] = []
        self.edges: list[Item] = []
        self._halves: tuple[EdgeTree[Item], EdgeTree[Item]] | None = None
        self._axis, self._wall = 0, 0.0
        if len(points) > _LEAF_SIZE:
            x0, y0, x1, y1 = bounds_of(point[:2] for point in points)
            self._axis = axis = int(y1 - y0 > x1 - x0)
            places = sorted({point[1] if axis else point[0] for point in points})
            if places[-1] - places[0] > 4 * _MARGIN:
                self._wall = wall = (places[len(places) // 2 - 1] + places[len(places) // 2]) / 2
                lower = [point for point in points if (point[1] if axis else point[0]) < wall]
                upper = [point for point in points if (point[1] if axis else point[0]) >= wall]
                if lower and upper:
                    self._halves = EdgeTree(lower), EdgeTree(upper)
                    return
        self.points = [point[2] for point in points]

    def leaves_along(self, a: Vec2, b: Vec2) -> Iterator[tuple[float, "EdgeTree[Item]"]]:
        """Those that the segment meets, each after the share of its length at which it enters."""
        pending: list[tuple[float, int, float, EdgeTree[Item]]] = [(0.0, 0, 1.0, self)]
        order = count(1)
        while pending:
            enters, _, leaves, node = heappop(pending)
            while node._halves:
                lower, upper = node._halves
                offset, travel = node._wall - a[node._axis], b[node._axis] - a[node._axis]
                near, far = (lower, upper) if travel >= 0 else (upper, lower)
                if travel < 0:
                    offset, travel = -offset, -travel
                if offset - _MARGIN > travel * leaves:
                    node = near
                elif offset + _MARGIN < travel * enters:
                    node = far
                else:
                    travel = travel or _MARGIN**2
                    start = max(enters, (offset - 2 * _MARGIN) / travel)
                    heappush(pending, (start, next(order), leaves, far))
                    node, leaves = near, min(leaves, (offset + 2 * _MARGIN) / travel)
            yield enters, node

    def add_edge(self, a: Vec2, b: Vec2, edge: Item) -> None:
        for _, leaf in self.leaves_along(a, b):
            leaf.edges.append(edge)

    def points_around(self, point: Vec2) -> Iterator[Item]:
        """All of them, the nearest leaves first."""
        pending: list[tuple[float, int, EdgeTree[Item]]] = [(0.0, 0, self)]
        order = count(1)
        while pending:
            distance, _, node = heappop(pending)
            while node._halves:
                offset = point[node._axis] - node._wall
                node, far = node._halves if offset < 0 else node._halves[::-1]
                heappush(pending, (max(distance, abs(offset)), next(order), far))
            yield from node.points
