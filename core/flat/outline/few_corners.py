"""Splitting a convex ring into the fewest pieces of at most so many corners."""

from itertools import pairwise
from math import ceil, dist

from ..predicates import Ring, bounds_of, convex_hull, turn
from ..rings import signed_area

# A piece this thin beside its length is a sliver.
_SLIVER = 0.02
# How many places round a ring are tried for a cut.
_TRIES = 16


def with_few_corners(ring: Ring, limit: int) -> list[Ring]:
    """Cut from corner to corner; or like a cake, where a fine curve would leave slivers."""
    if len(ring) <= limit:
        return [ring]
    slices = _sliced(ring, limit)
    thinnest = min(map(_fullness, slices))
    if thinnest < _SLIVER:
        wedges = _wedges(ring, limit)
        if wedges and min(map(_width, wedges)) > 2 * min(map(_width, slices)):
            return wedges
    return slices


def _sliced(ring: Ring, limit: int) -> list[Ring]:
    if len(ring) <= limit:
        return [ring]
    # A ring of n corners is n - 2 triangles, and a piece holds `limit` - 2 of them.
    triangles, each = len(ring) - 2, limit - 2
    pieces = ceil(triangles / each)
    most = pieces // 2 * each
    least = triangles - (pieces - pieces // 2) * each
    twice = ring * 2
    options = [
        (twice[start : start + taken + 2], twice[start + taken + 1 : start + len(ring) + 1])
        for start in range(0, len(ring), ceil(len(ring) / _TRIES))
        for taken in range(least, most + 1, ceil((most + 1 - least) / _TRIES))
    ]
    halves = max(options, key=lambda halves: min(map(_width, halves)))
    return [piece for half in halves for piece in _sliced(half, limit)]


def _wedges(ring: Ring, limit: int) -> list[Ring]:
    """Empty if rounding or the ring's shape would leave one of them concave."""
    x0, y0, x1, y1 = bounds_of(ring)
    x, y = (x0 + x1) / 2, (y0 + y1) / 2
    center = (
        x + sum(point[0] - x for point in ring) / len(ring),
        y + sum(point[1] - y for point in ring) / len(ring),
    )
    count = max(3, ceil(len(ring) / (limit - 2)))
    stops = [step * len(ring) // count for step in range(count + 1)]
    closed = (*ring, ring[0])
    wedges = [(center, *closed[start : end + 1]) for start, end in pairwise(stops)]
    sound = all(turn(*w[:3]) > 0 and len(convex_hull(w)) == len(w) for w in wedges)
    return wedges if sound else []


def _length(ring: Ring) -> float:
    x0, y0, x1, y1 = bounds_of(ring)
    return dist((x0, y0), (x1, y1))


def _width(ring: Ring) -> float:
    return signed_area(ring) / _length(ring)


def _fullness(ring: Ring) -> float:
    return _width(ring) / _length(ring)
