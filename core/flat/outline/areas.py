"""Between the shapes that have a straight-edged area, and their edges and rings."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import pairwise
from math import dist

from ...errors import GeometryError
from ...maths.tolerances import FLOAT64_NOISE
from ..body import distance_to_edge
from ..predicates import Vec2, bounds_of, extent, turn
from ..rings import Edge
from ..shapes import Polygon, Shape, body_of
from .islands import Island
from .straightening import shared_corners


def edges_of(shape: Shape, thinnest: float = 0.0) -> Sequence[Edge]:
    """With the area on their left. Empty for a shape that is round, or no thicker than this."""
    x0, y0, x1, y1 = shape.bounds
    least = 2 * thinnest * (x1 - x0 + y1 - y0)
    if type(shape) is Polygon and shape._winding:
        # Nearly every tile comes this way: it is convex, and its first corner shows it thick.
        ring = shape.points[:: shape._winding]
        (ax, ay), (bx, by), (cx, cy) = ring[:3]
        if (bx - ax) * (cy - ay) - (by - ay) * (cx - ax) > least:
            return list(pairwise(ring + ring[:1]))
    body = body_of(shape)
    if body.radius or not body.solid:
        return ()
    (x, y), area = body.edges[0][0], 0.0
    for (ax, ay), (bx, by) in body.edges:
        area += (ax - x) * (by - y) - (ay - y) * (bx - x)
    return body.edges if area > least else ()


def corners_of(shape: Shape) -> Sequence[Vec2]:
    if isinstance(shape, Polygon):
        return [point for ring in (shape.points, *shape.holes) for point in ring]
    return body_of(shape).hull


def polygon_of(island: Island, reach: float) -> Polygon:
    """Where a ring touches a straight run of another, that run gets no corner."""
    if shared := shared_corners(island):
        with suppress(GeometryError):
            outer, *holes = _without_touch_points(island, shared, reach)
            return Polygon(outer, holes)
    return Polygon(island[0], island[1:])


def _without_touch_points(island: Island, shared: set[Vec2], reach: float) -> Island:
    moves: dict[Vec2, Vec2] = {}
    rings: Island = []
    for ring in island:
        around = zip(ring[-1:] + ring[:-1], ring, ring[1:] + ring[:1], strict=True)
        straight = {
            b for a, b, c in around if b in shared and distance_to_edge(b, (a, c))[0] <= reach
        }
        kept = [index for index, point in enumerate(ring) if point not in straight]
        if not straight or len(kept) < 3:
            rings.append(ring)
            continue
        twice = ring * 2
        for start, end in zip(kept, [*kept[1:], kept[0] + len(ring)], strict=True):
            for point in twice[start + 1 : end]:
                moves[point] = _kept_inside(point, (twice[start], twice[end]))
        rings.append(tuple(ring[index] for index in kept))
    return [tuple(moves.get(point, point) for point in ring) for ring in rings]


def _kept_inside(point: Vec2, edge: Edge) -> Vec2:
    """The point; or if it lies beyond the edge, the nearest that rounding leaves within."""
    if turn(*edge, point) >= 0:
        return point
    (ax, ay), (bx, by), (x, y) = *edge, distance_to_edge(point, edge)[1]
    share = FLOAT64_NOISE / 8 * extent(bounds_of(edge)) / dist(*edge)
    return x - (by - ay) * share, y + (bx - ax) * share
