"""Cutting shapes into what engines and formats can hold: convex pieces, or pieces with no holes."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from ...collector import collector_paused
from ...errors import GeometryError
from ...maths.tolerances import FLOAT64_NOISE
from ..predicates import Ring, convex_hull, extent
from ..rings import Edge, perimeter, signed_area
from ..shapes import Polygon, Shape, body_of, parts_of
from .areas import corners_of
from .cuts import Cutter
from .few_corners import with_few_corners
from .islands import rings_of
from .straightening import straightened
from .subdivision import Subdivision


def convex_pieces(shape: Shape, max_vertices: int = 8, *, y_down: bool = False) -> list[Shape]:
    """Few convex polygons of at most `max_vertices` corners that cover the shape without overlap.

    Cuts avoid floors, which face up: towards lesser y with `y_down`. Round shapes, segments,
    points and convex shapes of few enough corners come back as they are.
    """
    return convex_within(shape, checked_corner_limit(max_vertices), y_down, 0.0)


def checked_corner_limit(value: int) -> int:
    with suppress(TypeError, ValueError, OverflowError):
        if value == int(value) >= 3:
            return int(value)
    raise GeometryError(f"a piece needs a whole number of corners, 3 or more, not {value!r:.60}")


def convex_within(shape: Shape, limit: int, y_down: bool, allowance: float) -> list[Shape]:
    """Dents within `allowance`, per unit of distance from the origin, need no cut."""
    pieces: list[Shape] = []
    for part in parts_of(shape):
        body = body_of(part)
        if not body.solid or len(body.hull) == len(corners_of(part)) <= limit:
            pieces.append(part)
            continue
        flat = (FLOAT64_NOISE + allowance) * extent(part.bounds)
        with collector_paused():
            hulls = [body.hull] if body.hull else _convex_faces(body.edges, flat, y_down)
            rings = [
                ring
                for hull in hulls
                for ring in with_few_corners(straightened([hull], flat)[0], limit)
            ]
        pieces += map(Polygon, sorted(rings))
    return pieces


def without_holes(shape: Shape, *, y_down: bool = False) -> list[Shape]:
    """A polygon that has holes or touches itself, as a few simple ones. Others stay as they are."""
    pieces: list[Shape] = []
    for part in parts_of(shape):
        if not isinstance(part, Polygon) or _is_simple(part):
            pieces.append(part)
            continue
        try:
            pieces += [Polygon(ring) for ring in sorted(_simple_faces(part, y_down))]
        except GeometryError:  # Rounding the end of a cut took an edge across a corner.
            pieces += convex_within(part, len(corners_of(part)), y_down, 0.0)
    return pieces


def _is_simple(polygon: Polygon) -> bool:
    vertices = body_of(polygon).vertices
    return not polygon.holes and len(set(vertices)) == len(vertices)


def _convex_faces(edges: Sequence[Edge], flat: float, y_down: bool) -> list[Ring]:
    polygon = Subdivision(edges)
    Cutter(polygon, flat, y_down).mend_all()
    faces = [(face, convex_hull(face)) for face in polygon.faces()]
    # Many dents that are each too shallow to count may add up to a deep one.
    if flat and any(_excess(face, hull) > flat for face, hull in faces if len(hull) > 2):
        return _convex_faces(edges, 0.0, y_down)
    # A face that is no wider than rounding is all there is of a polygon that is as thin.
    hulls = [hull for _, hull in faces if len(hull) > 2]
    noise = FLOAT64_NOISE * max(abs(value) for edge in edges for value in edge[0])
    wide = [hull for hull in hulls if 4 * signed_area(hull) > noise * perimeter(hull)]
    return wide or hulls


def _excess(face: Ring, hull: Ring) -> float:
    """How far the hull stands out from the face, on average."""
    return (signed_area(hull) - signed_area(face)) / perimeter(hull)


def _simple_faces(shape: Polygon, y_down: bool) -> Iterator[Ring]:
    """A cut leftwards from each hole's left end, and one rightwards from its right end."""
    edges = body_of(shape).edges
    polygon = Subdivision(edges)
    cutter = Cutter(polygon, 0.0, y_down)
    corners = {start: corner for (start, _), corner in zip(edges, polygon.corners, strict=True)}
    for hole in (ring for ring in rings_of(edges) if signed_area(ring) < 0):
        for end in (min, max):
            for corner in list(corners[end(hole)].twins):
                around = [(c.x, c.y) for c in (corner, corner.before, corner.after)]
                if end(around) == around[0] and cutter.is_dent(corner):
                    cutter.mend(corner)
    for face in polygon.faces():
        yield straightened([face], FLOAT64_NOISE * extent(shape.bounds))[0]
