"""The flat shape that a mesh has when it is seen along one axis."""

from collections.abc import Sequence
from math import frexp, ldexp

from ...flat.containment import covers
from ...flat.outline.fitting import as_rect_if_one
from ...flat.outline.polygons import polygons_of
from ...flat.outline.segments import merged_segments
from ...flat.outline.union import is_crowded, summed, union_boundary
from ...flat.predicates import Vec2, bounds_of, extent
from ...flat.rings import Edge, ring_edges
from ...flat.shapes import Compound, Point, Segment, Shape
from ...maths.tolerances import FLOAT32_ALLOWANCE

_Face = tuple[Vec2, ...]
# Finer than 32-bit vertices are, so that the grid adds nothing to their rounding.
_GRID_BITS = 30


def silhouette(
    points: Sequence[Vec2], corners: Sequence[tuple[int, int, int]], reach: float
) -> Shape:
    """With holes and islands. Lines, and walls that are seen edge-on, are segments.

    `reach` is the largest coordinate before projection, on which their rounding depends.
    """
    size = max(extent(bounds_of(points)), reach * 2.0**-16, 1e-30)
    step = ldexp(1.0, frexp(size)[1] - _GRID_BITS)
    rounding = max(FLOAT32_ALLOWANCE * reach, 4 * step)
    cells: list[Vec2] = [(round(x / step), round(y / step)) for x, y in points]
    faces: list[_Face] = []
    thin: set[Edge] = set()
    wide: set[Edge] = set()
    for first, second, third in corners:
        face = (ax, ay), (bx, by), (cx, cy) = cells[first], cells[second], cells[third]
        ux, uy, vx, vy = bx - ax, by - ay, cx - ax, cy - ay
        if area := ux * vy - uy * vx:
            faces.append(face if area > 0 else face[::-1])
        is_thin = abs(area) * step <= 2 * rounding * max(abs(ux), abs(uy), abs(vx), abs(vy))
        (thin if is_thin else wide).update((a, b) if a < b else (b, a) for a, b in ring_edges(face))

    def scaled(edge: Edge) -> Edge:
        (ax, ay), (bx, by) = edge
        return (ax * step, ay * step), (bx * step, by * step)

    parts: list[Shape] = [*polygons_of(map(scaled, _boundary(faces)), rounding)] if wide else []
    covered = _as_one(parts) if parts else None
    lines = sorted(thin - wide if covered else thin | wide)
    for ends in merged_segments(map(scaled, lines), size, 2 * rounding):
        segment = Segment(*sorted(ends))
        if not (covered and covers(covered, segment, 4 * rounding)):
            parts.append(segment)
    return _as_one(parts or [Point(point) for point in dict.fromkeys(points)])


def _as_one(parts: list[Shape]) -> Shape:
    return as_rect_if_one(parts[0]) if len(parts) == 1 else Compound(parts)


def _boundary(faces: list[_Face]) -> list[Edge]:
    """An edge between faces that lie side by side cancels, which leaves borders and folds."""
    edges = summed((edge, 1) for face in faces for edge in ring_edges(face))
    if is_crowded(edges):
        x0, y0, x1, y1 = bounds_of(face[0] for face in faces)
        axis = 0 if x1 - x0 > y1 - y0 else 1
        faces = sorted(faces, key=lambda face: face[0][axis] + face[1][axis] + face[2][axis])
        halves = faces[: len(faces) // 2], faces[len(faces) // 2 :]
        edges = summed((edge, 1) for half in halves for edge in _boundary(half))
    return union_boundary(edges)
