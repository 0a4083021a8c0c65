"""Polygons from the edges of a region's boundary, rid of what rounding left in it."""

from collections.abc import Iterable

from ..body import Body
from ..predicates import bounds_of
from ..rings import Edge, perimeter, ring_edges, signed_area
from ..shapes import Polygon
from .islands import Island, islands_of, rings_of
from .straightening import straightened


def polygons_of(boundary: Iterable[Edge], rounding: float) -> list[Polygon]:
    """One for each island. The edges have the region on their left, and meet only at their ends.

    Cracks, holes and dents narrower than `rounding` are taken for rounding.
    """
    rings = [(signed_area(ring), ring) for ring in rings_of(boundary)]
    rings = [(area, ring) for area, ring in rings if 2 * abs(area) > rounding * perimeter(ring)]
    outers, holes = ([ring for area, ring in rings if area * sign > 0] for sign in (1, -1))
    return [
        _sound_polygon(straightened(island, rounding, drop_needles=True))
        for island in islands_of(outers, holes)
    ]


def _sound_polygon(island: Island) -> Polygon:
    """With holes, it skips the checks, which would take longer than finding the rings did."""
    outer, *holes = island
    if not holes:
        return Polygon(outer)
    polygon = Polygon.__new__(Polygon)
    polygon._points, polygon._holes, polygon._bounds = outer, tuple(holes), bounds_of(outer)
    polygon._pending = None
    polygon._winding = 0
    polygon._body = Body((), edges=[edge for ring in island for edge in ring_edges(ring)])
    return polygon
