"""The area of a polygon as people draw one in an editor, which allows only a single ring."""

from collections.abc import Sequence
from math import frexp, ldexp

from ..errors import GeometryError
from ..flat.outline.placing import placed
from ..flat.outline.polygons import polygons_of
from ..flat.outline.union import is_crowded, summed, union_boundary
from ..flat.predicates import Ring, Vec2, bounds_of, convex_hull, extent
from ..flat.rings import ring_edges, signed_area
from ..flat.shapes import Compound, Polygon, Shape
from .figures import scaling

_GRID_BITS, _ROUNDING_STEPS = 48, 4
# Square pixels. A loop this small is a click that missed the point that it meant.
_NEGLIGIBLE_AREA = 0.01


def filled(points: Sequence[Vec2]) -> Shape | None:
    """None for a ring with no area. It may run back along itself, as a cut to a hole does."""
    ring = tuple(points[:-1] if len(points) > 3 and points[0] == points[-1] else points)
    if len(convex_hull(ring)) < 3:
        return None
    try:
        return Polygon(ring)
    except GeometryError:
        if shape := _without_cuts(ring):
            return shape
        raise


def _without_cuts(ring: Ring) -> Shape | None:
    """None for a ring that truly crosses itself: it winds backwards or twice round some area."""
    scale = ldexp(1.0, _GRID_BITS - frexp(max(extent(bounds_of(ring)), 1.0))[1])
    area = signed_area(ring)
    snapped = [(round(x * scale), round(y * scale)) for x, y in ring]
    edges = summed((edge, 1 if area > 0 else -1) for edge in ring_edges(snapped))
    if is_crowded(edges):
        return None
    islands = polygons_of(union_boundary(edges), _ROUNDING_STEPS)
    covered = sum(signed_area(own) for island in islands for own in (island.points, *island.holes))
    if not islands or abs(covered / scale**2 - abs(area)) > _NEGLIGIBLE_AREA:
        return None
    shape = islands[0] if len(islands) == 1 else Compound(islands)
    return placed(shape, scaling(1 / scale, 1 / scale))
