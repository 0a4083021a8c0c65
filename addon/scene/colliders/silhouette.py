"""The exact silhouette of projected triangles and edges.

An edge between two faces that lie side by side cancels out, so only the mesh's borders and folds
reach the union.
"""

from math import frexp, ldexp

import numpy as np

from ....core.flat.containment import covers
from ....core.flat.outline.polygons import polygons_of
from ....core.flat.outline.segments import merged_segments
from ....core.flat.rings import Edge
from ....core.flat.shapes import Compound, Point, Segment, Shape
from ....core.maths.tolerances import FLOAT32_ALLOWANCE
from ...access import present
from .exposure import exposed
from .union import GRID_BITS, Edges, summed, union_boundary, welded

# Borders and folds that are so many, or take so many comparisons, are quicker cut down first.
_MANY_FOLDS, _EFFORT = 10_000, 60_000
# So few are quicker resolved half a mesh at a time, as are those that run along each other.
_FEW_FOLDS = 1000


def silhouette(
    points: np.ndarray, triangles: np.ndarray, edges: np.ndarray, extent: float
) -> Shape:
    """The points have two coordinates, and `edges` are the loose ones.

    `extent` is the largest coordinate before projection, on which their rounding depends.
    """
    size = max(np.ptp(points, axis=0).max(), extent * 2.0**-16, 1e-30)
    step = ldexp(1.0, frexp(size)[1] - GRID_BITS)
    origin = np.floor(points.min(0) / step) * step
    rounding = max(FLOAT32_ALLOWANCE * extent / step, 4.0)
    cells, places = welded(np.rint((points - origin) / step).astype(np.int64))
    faces = places[triangles]
    sides = cells[faces[:, (1, 2, 0)]] - cells[faces]
    areas = sides[:, 0, 0] * sides[:, 1, 1] - sides[:, 0, 1] * sides[:, 1, 0]
    faces[areas < 0] = faces[areas < 0, ::-1]
    thin = np.abs(areas) <= 2 * rounding * np.abs(sides).max((1, 2), initial=0)

    def as_tuples(starts: np.ndarray, ends: np.ndarray) -> list[Edge]:
        """Back in the mesh's units, which loses nothing, as the step is a power of two."""
        ax, ay, bx, by = np.hstack([starts * step + origin, ends * step + origin]).T.tolist()
        return list(zip(zip(ax, ay, strict=True), zip(bx, by, strict=True), strict=True))

    parts: list[Shape] = []
    rounding *= step
    if not thin.all():
        starts, ends, weights = _boundary(faces[areas != 0], cells)
        directed = np.where(weights[:, None] > 0, (starts, ends), (ends, starts))
        parts += polygons_of(as_tuples(*directed), rounding)
    area = Compound(parts) if len(parts) > 1 else parts[0] if parts else None
    lines = _codes(np.concatenate([_sides(faces[thin]), places[edges]]), len(cells))
    if len(lines):
        lines = np.setdiff1d(lines, _codes(_sides(faces[~thin]), len(cells)) if area else [])
        loose = as_tuples(*(cells[end] for end in np.divmod(lines, len(cells))))
        merged = merged_segments(loose, ldexp(step, GRID_BITS), 2 * rounding)
        segments = (Segment(*sorted(ends)) for ends in merged)
        parts += [
            segment for segment in segments if not (area and covers(area, segment, 4 * rounding))
        ]
    parts = parts or [Point(point) for point in (cells * step + origin).tolist()]
    return parts[0] if len(parts) == 1 else Compound(parts)


def _sides(faces: np.ndarray) -> np.ndarray:
    return faces[:, (0, 1, 1, 2, 2, 0)].reshape(-1, 2)


def _codes(pairs: np.ndarray, count: int) -> np.ndarray:
    return pairs.min(1) * count + pairs.max(1)


def _boundary(faces: np.ndarray, cells: np.ndarray) -> Edges:
    tails, heads = _sides(faces).T
    edges = summed(cells, tails, heads, 1)
    count = len(edges.weights)
    if count < _MANY_FOLDS and (found := union_boundary(edges, _EFFORT)):
        return found
    outer = exposed(edges) if count > _FEW_FOLDS else None
    if outer is None:
        centers = cells[faces].sum(1)
        order = np.argsort(centers[:, np.ptp(centers, axis=0).argmax()], kind="stable")
        halves = (_boundary(faces[half], cells) for half in np.array_split(order, 2))
        outer = Edges(*map(np.concatenate, zip(*halves, strict=True)))
    return present(union_boundary(outer))
