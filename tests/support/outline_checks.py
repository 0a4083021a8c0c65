"""Seeded degenerate input for merging and cutting, and shapely's verdict on the results."""

import math
from fractions import Fraction

import shapely
from random_shapes import moved, random_shape, reference

from spirit_level.core import Polygon, Rect, Triangle

FAMILIES = ["tiles", "bricks", "grid", "loose", "slivers", "fan"]
PLACES = [((0, 0), 0), ((0, 0), 0.7), ((1e6 + 0.1, -3e5), 0), ((-4e6, 1e6), 2.3)]


def degenerate_shapes(rng, family):
    if family == "tiles":
        cells = [(x, y) for x in range(7) for y in range(7) if rng.random() < 0.7]
        return [_tile(rng, x, y) for x, y in cells]
    if family == "bricks":
        return [
            Rect((rng.randint(0, 24) / 4, rng.randint(0, 5)), (rng.randint(1, 8) / 2, 1))
            for _ in range(20)
        ]
    if family == "slivers":
        return [_sliver(rng) for _ in range(8)]
    if family == "fan":
        spokes = sorted(rng.uniform(0, math.tau) for _ in range(14))
        rim = [(math.cos(t) * (r := rng.randint(1, 3)), math.sin(t) * r) for t in spokes]
        return [Triangle((0, 0), rim[i - 1], rim[i]) for i in range(14) if rng.random() < 0.8]
    kinds = rng.choices(["box", "rect", "triangle", "convex", "concave", "holed"], k=6)
    shapes = [random_shape(rng, kind, grid=family == "grid") for kind in kinds]
    return [shape for shape in shapes if reference(shape)[0].area]


def _tile(rng, x, y):
    corners = [(x, y), (x + 1, y), (x + 1, y + 1), (x, y + 1)]
    if rng.random() < 0.3:
        del corners[rng.randrange(4)]
        return Polygon(corners)
    return Rect((x + 0.5, y + 0.5), (1, 1))


def _sliver(rng):
    tiny = 10.0 ** -rng.randint(3, 15)
    center = rng.randint(0, 2) + rng.choice((0, tiny)), rng.randint(0, 2)
    return Rect(center, (rng.randint(1, 4), rng.choice((tiny, 1))), rng.choice((0, tiny, 1)))


def placed_at(shapes, place):
    """Turning can push a hole that touched its outline across it, which is no valid input."""
    result = []
    for shape in shapes:
        try:
            result.append(moved(shape, *place))
        except ValueError:
            result.append(moved(Polygon(shape.points), *place))
    return result


def geometries(shapes):
    return [reference(shape)[0] for shape in shapes]


def assert_same_cover(found, given, slack=0.0):
    """No part of either lies farther from the other than `slack` and rounding."""
    found, given = geometries(found), geometries(given)
    size = abs(shapely.total_bounds(given)).max()
    # On floats, shapely's overlay can lose a whole piece among edges that nearly coincide.
    grid = 2.0 ** (math.frexp(size)[1] - 42)
    ours, theirs = (
        shapely.union_all([part for part in side if part.area], grid_size=grid)
        for side in (found, given)
    )
    limit = (slack + 4 * grid) * sum(part.length for part in given)
    ours, theirs = (shapely.MultiPolygon(_areas(side)) for side in (ours, theirs))
    assert shapely.symmetric_difference(ours, theirs, grid_size=grid).area <= limit
    assert abs(sum(part.area for part in found) - ours.area) <= limit, "they overlap"


def _areas(geometry):
    return [part for part in shapely.get_parts(geometry) if part.area]


def assert_convex_cover(pieces, shape, limit):
    for piece in pieces:
        if isinstance(piece, Polygon):
            ring = [(Fraction(x), Fraction(y)) for x, y in piece.points]
            turns = {
                (bx - ax) * (cy - ay) > (by - ay) * (cx - ax)
                for (ax, ay), (bx, by), (cx, cy) in corners_round(ring)
            }
            assert len(ring) <= limit and not piece.holes and len(turns) == 1
    assert_same_cover(pieces, [shape])


def corners_round(ring):
    return zip([ring[-1], *ring[:-1]], ring, [*ring[1:], ring[0]], strict=True)


def straight_corners(shapes, reach):
    """The corners that lie along a straight run."""
    return [
        b
        for shape in shapes
        if isinstance(shape, Polygon)
        for ring in (shape.points, *shape.holes)
        for a, b, c in corners_round(ring)
        if shapely.LineString([a, c]).distance(shapely.Point(b)) <= reach
    ]
