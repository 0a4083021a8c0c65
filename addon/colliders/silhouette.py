"""The exact silhouette of projected triangles and edges.

An edge between two faces that lie side by side cancels out, so only the mesh's borders and folds
reach the union.
"""

from math import frexp, ldexp

import numpy as np

from ...core.collision.containment import covers
from ...core.collision.rings import Edge
from ...core.collision.shapes import Compound, Point, Segment, Shape
from ...core.outline.placing import placed
from ...core.outline.polygons import polygons_of
from ...core.outline.segments import merged_segments
from ...core.tolerances import FLOAT32_ALLOWANCE
from .coverage import surely_covered
from .union import GRID_BITS, Edges, summed, union_boundary, welded

# Folds that take more comparisons than this are cheaper to resolve half a mesh at a time.
_EFFORT_PER_EDGE, _LEAST_EFFORT = 10, 60_000
_SLABS = 64


def silhouette(seen: np.ndarray, triangles: np.ndarray, edges: np.ndarray, extent: float) -> Shape:
    """`seen` has each point's two coordinates and its depth. `edges` are the loose ones.

    `extent` is the largest coordinate before projection, on which their rounding depends.
    """
    points = seen[:, :2]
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

    parts: list[Shape] = []
    if not thin.all():
        depths = seen[triangles[areas != 0], 2].sum(1)
        slabs = ((depths - depths.min()) / (np.ptp(depths) or 1) * (_SLABS - 1)).astype(int)
        starts, ends, weights = _boundary(faces[areas != 0], slabs, cells)
        directed = np.where(
            weights[:, None] > 0, np.hstack([starts, ends]), np.hstack([ends, starts])
        )
        parts += polygons_of(_as_tuples(directed), rounding)
    area = Compound(parts) if len(parts) > 1 else parts[0] if parts else None
    lines = _codes(np.concatenate([_sides(faces[thin]), places[edges]]), len(cells))
    if len(lines):
        lines = np.setdiff1d(lines, _codes(_sides(faces[~thin]), len(cells)) if area else [])
        loose = _as_tuples(np.hstack([cells[end] for end in np.divmod(lines, len(cells))]))
        segments = (Segment(*ends) for ends in merged_segments(loose, 2.0**GRID_BITS, 2 * rounding))
        parts += [
            segment for segment in segments if not (area and covers(area, segment, 4 * rounding))
        ]
    parts = parts or [Point(cell) for cell in cells.tolist()]
    shape = parts[0] if len(parts) == 1 else Compound(parts)
    return placed(shape, (step, 0.0, float(origin[0]), 0.0, step, float(origin[1])))


def _as_tuples(rows: np.ndarray) -> list[Edge]:
    return [((ax, ay), (bx, by)) for ax, ay, bx, by in rows.astype(float).tolist()]


def _sides(faces: np.ndarray) -> np.ndarray:
    return faces[:, (0, 1, 1, 2, 2, 0)].reshape(-1, 2)


def _codes(pairs: np.ndarray, count: int) -> np.ndarray:
    return pairs.min(1) * count + pairs.max(1)


def _boundary(faces: np.ndarray, slabs: np.ndarray, cells: np.ndarray) -> Edges:
    """`slabs` numbers the slices, in depth, that the faces lie in."""
    tails, heads = _sides(faces).T
    edges = summed(cells, tails, heads, 1)
    if found := union_boundary(edges, _LEAST_EFFORT + _EFFORT_PER_EDGE * len(edges.weights)):
        return found
    # Every other slice covers most of what all do, and so hides most of the remaining faces.
    while slabs.any() and not np.ptp(slabs & 1):
        slabs = slabs >> 1
    first = slabs & 1 == 0
    if first.all():
        centers = cells[faces].sum(1)
        order = np.argsort(centers[:, np.ptp(centers, axis=0).argmax()], kind="stable")
        first[order[len(order) // 2 :]] = False
    front = _boundary(faces[first], slabs[first] >> 1, cells)
    rest = ~first & ~surely_covered(front, cells[faces])
    back = _boundary(faces[rest], slabs[rest] >> 1, cells)
    return union_boundary(Edges(*map(np.concatenate, zip(front, back, strict=True)))) or front
