"""Checking a polygon's rings, and bringing them into one form."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from math import dist

from ..errors import GeometryError
from .predicates import UNDERFLOW, Ring, Vec2, segments_cross, turn
from .sweep import SweptEdge, directed_edge, sweep

Edge = tuple[Vec2, Vec2]


def ring_edges(ring: Sequence[Vec2]) -> Iterator[Edge]:
    return zip(ring, (*ring[1:], ring[0]), strict=True)


def signed_area(ring: Sequence[Vec2]) -> float:
    x, y = ring[0]
    return (
        sum((ax - x) * (by - y) - (ay - y) * (bx - x) for (ax, ay), (bx, by) in pairwise(ring)) / 2
    )


def perimeter(ring: Sequence[Vec2]) -> float:
    return sum(dist(a, b) for a, b in ring_edges(ring))


def plainly_convex(ring: Ring, size: float) -> int:
    """1 or -1 for a ring that clearly turns one way only, and once round; otherwise 0."""
    bound = 4e-15 * size * size + UNDERFLOW
    (x, y), (last_x, last_y) = ring[-1], ring[-2]
    dx, dy = x - last_x, y - last_y
    turns = reversals = 0
    for next_x, next_y in ring:
        ex, ey = next_x - x, next_y - y
        bend = dx * ey - dy * ex
        if bend > bound:
            turns += 1
        elif bend < -bound:
            turns -= 1
        if ex > 0.0 >= dx:
            reversals += 1
        x, y, dx, dy = next_x, next_y, ex, ey
    return turns // len(ring) if reversals == 1 and abs(turns) == len(ring) else 0


def boundary_edges(outer: Ring, holes: Sequence[Ring]) -> list[Edge]:
    """The polygon's edges in ring order, inside on their left, meeting only at their ends.

    Rings may touch themselves and each other at points. Anything more is an error.
    """
    rings = [_oriented(outer, 1), *(_oriented(hole, -1) for hole in holes)]
    edges = [edge for ring in rings for edge in ring_edges(ring)]
    swept = [directed_edge(a, b) for a, b in edges]
    pieces: list[SweptEdge] = []
    for vertex, below, fan, above in sweep(swept):
        for lower, upper in pairwise([below, *fan, above]):
            if not (lower and upper):
                continue
            if segments_cross(lower.start, lower.end, upper.start, upper.end):
                raise GeometryError(
                    f"the polygon crosses itself: edge {lower.start} to {lower.end} "
                    f"crosses edge {upper.start} to {upper.end}"
                )
            if lower.start == upper.start == vertex and turn(vertex, lower.end, upper.end) == 0:
                raise GeometryError(f"the polygon's outline runs along itself from {vertex}")
        if any(edge.winding not in (0, 1) for edge in fan):
            cause = "crosses itself, or has a hole outside its area," if holes else "crosses itself"
            raise GeometryError(f"the polygon {cause} near {vertex}")
        pieces += fan
    if len(pieces) == len(edges):
        return edges
    # A ring touches the middle of an edge, which the sweep has cut there.
    return [
        (edge.start, edge.end) if edge.weight > 0 else (edge.end, edge.start) for edge in pieces
    ]


def _oriented(ring: Ring, winding: int) -> Ring:
    """Without repeated points or points along a straight edge, and wound as asked."""
    points = [a for a, b in ring_edges(ring) if a != b]
    corners = tuple(
        b
        for a, b, c in zip(points[-1:] + points[:-1], points, points[1:] + points[:1], strict=True)
        if not ((a < b < c or c < b < a) and turn(a, b, c) == 0)
    )
    if len(corners) < 3:
        raise GeometryError(f"the polygon's ring at {ring[0]} has no area")
    least = corners.index(min(corners))
    corners = corners[least:] + corners[:least]
    if turn(corners[-1], corners[0], corners[1]) * winding < 0:
        return corners[:1] + corners[:0:-1]
    return corners
