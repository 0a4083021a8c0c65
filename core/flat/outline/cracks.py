"""Closing the cracks between areas on the integer grid, before their union is taken."""

from collections.abc import Iterable
from itertools import pairwise, product
from math import dist, hypot

from ..predicates import Vec2
from .union import Edges, PointIndex, ends_of, summed

# In reaches. Wide enough that most points need look in their own cell only.
_CELL_SIZE = 8
# More points than this in a cell are a pile, which the first of them stand for.
_CELL_CAPACITY = 256


def welded(edges: Edges, reach: int) -> Edges:
    """Corners within reach of each other become one, unless that would shrink an edge away."""
    leaders = _leaders(sorted(ends_of(edges)), reach)
    thin = {leaders[a] for a, b in edges if leaders[a] == leaders[b]}
    if thin:
        leaders = {point: point if to in thin else to for point, to in leaders.items()}
    return summed(((leaders[a], leaders[b]), weight) for (a, b), weight in edges.items())


def bridged(edges: Edges, reach: int, noise: int) -> Edges:
    """Each edge bent through the corners within `reach` outside it, or `noise` inside it.

    Bending outwards only ever adds area, so a wall that is thinner than the reach survives.
    """
    if not edges:
        return edges
    corners = PointIndex(ends_of(edges), edges, reach)

    def path(a: Vec2, b: Vec2, weight: int) -> list[Vec2]:
        near = corners.near(a, b)
        if not near:
            return [a, b]
        (ax, ay), dx, dy = a, b[0] - a[0], b[1] - a[1]
        inwards = hypot(dx, dy) if weight > 0 else -hypot(dx, dy)
        stops: list[tuple[float, Vec2]] = []
        for point in near:
            x, y = point[0] - ax, point[1] - ay
            along, depth = dx * x + dy * y, (dx * y - dy * x) / inwards
            if -reach <= depth <= noise and 0 <= along <= dx * dx + dy * dy:
                stops.append((along, point))
        return [a, *(point for _, point in sorted(stops)), b]

    return summed(
        (piece, weight)
        for (a, b), weight in edges.items()
        for piece in pairwise(path(a, b, weight))
    )


def _leaders(points: Iterable[Vec2], reach: int) -> dict[Vec2, Vec2]:
    """For each point, the first of the cluster that it joins."""
    size = _CELL_SIZE * reach
    shift = size // 3  # Keeps round coordinates off the cells' walls.
    cells: dict[Vec2, list[Vec2]] = {}
    leaders: dict[Vec2, Vec2] = {}

    def leader_of(point: Vec2, x: float, y: float) -> Vec2:
        columns = {(x - reach) // size, (x + reach) // size}
        for cell in product(columns, {(y - reach) // size, (y + reach) // size}):
            for other in cells.get(cell, ()):
                # Four corners round a crossing of cracks are one cluster, but a long chain is not.
                if dist(point, other) <= reach and dist(point, leaders[other]) <= 1.5 * reach:
                    return leaders[other]
        return point

    for point in points:
        x, y = point[0] + shift, point[1] + shift
        leaders[point] = leader_of(point, x, y)
        members = cells.setdefault((x // size, y // size), [])
        if len(members) < _CELL_CAPACITY:
            members.append(point)
    return leaders
