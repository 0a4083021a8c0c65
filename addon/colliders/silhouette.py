"""The exact silhouette of projected triangles and edges.

An edge between two faces that lie side by side cancels out, so only the mesh's borders and folds
reach the core's union. NumPy does that part, for it touches every face.
"""

from math import frexp, ldexp

import numpy as np

from ...core.collision.containment import covers
from ...core.collision.shapes import Compound, Point, Segment, Shape
from ...core.outline.placing import placed
from ...core.outline.segments import merged_segments
from ...core.outline.snapping import Weights, summed
from ...core.outline.union import polygons_of, union_boundary
from ...core.tolerances import FLOAT32_ALLOWANCE
from .coverage import surely_covered

# Products of two coordinates on this grid fit a 64-bit integer.
_GRID_BITS = 29
# Folds that cross this often are cheaper to resolve half a mesh at a time.
_EFFORT_PER_EDGE, _LEAST_EFFORT = 4, 4000
_SLABS = 64


def silhouette(seen: np.ndarray, triangles: np.ndarray, edges: np.ndarray, reach: float) -> Shape:
    """`seen` has each point's two coordinates and its depth. `edges` are the loose ones.

    `reach` is the largest coordinate before projection, on which their rounding depends.
    """
    points, depths = seen[:, :2], seen[:, 2]
    low = points.min(0)
    step = ldexp(
        1.0, frexp(max(np.ptp(points, axis=0).max(), reach * 2.0**-16, 1e-30))[1] - _GRID_BITS
    )
    origin = np.floor(low / step) * step
    blur = max(FLOAT32_ALLOWANCE * reach / step, 4.0)
    grid = np.rint((points - origin) / step).astype(np.int64)
    codes, welded = np.unique(grid[:, 0] << 31 | grid[:, 1], return_inverse=True)
    cells = np.column_stack([codes >> 31, codes & (2**31 - 1)])
    faces = welded[triangles]
    sides = cells[faces[:, (1, 2, 0)]] - cells[faces]
    areas = sides[:, 0, 0] * sides[:, 1, 1] - sides[:, 0, 1] * sides[:, 1, 0]
    faces[areas < 0] = faces[areas < 0, ::-1]
    thin = np.abs(areas) <= 2 * blur * np.abs(sides).max((1, 2), initial=0)

    parts: list[Shape] = []
    if not thin.all():
        middles = depths[triangles[areas != 0]].sum(1)
        slabs = ((middles - middles.min()) / (np.ptp(middles) or 1) * (_SLABS - 1)).astype(int)
        parts += polygons_of(_boundary(faces[areas != 0], slabs, cells), blur)
    area = Compound(parts) if len(parts) > 1 else parts[0] if parts else None
    lines = np.concatenate(
        [_edge_codes(faces[thin], len(cells)), _pair_codes(welded[edges], len(cells))]
    )
    lines = np.setdiff1d(
        lines, _edge_codes(faces[~thin], len(cells)) if area and len(lines) else []
    )
    ends = cells[np.column_stack(np.divmod(lines, len(cells)))].astype(float).tolist()
    for a, b in merged_segments(((tuple(a), tuple(b)) for a, b in ends), 2.0**_GRID_BITS, 2 * blur):
        segment = Segment(a, b)
        if not (area and covers(area, segment, 4 * blur)):
            parts.append(segment)
    parts = parts or [Point(cell) for cell in cells.tolist()]
    shape = parts[0] if len(parts) == 1 else Compound(parts)
    return placed(shape, (step, 0.0, float(origin[0]), 0.0, step, float(origin[1])))


def _directed_edges(faces: np.ndarray) -> np.ndarray:
    return faces[:, (0, 1, 1, 2, 2, 0)].reshape(-1, 2)


def _pair_codes(pairs: np.ndarray, count: int) -> np.ndarray:
    return np.minimum(pairs[:, 0], pairs[:, 1]) * count + np.maximum(pairs[:, 0], pairs[:, 1])


def _edge_codes(faces: np.ndarray, count: int) -> np.ndarray:
    return _pair_codes(_directed_edges(faces), count)


def _boundary(faces: np.ndarray, slabs: np.ndarray, cells: np.ndarray) -> Weights:
    """`slabs` numbers the slices, in depth, that the faces lie in."""
    pairs = _directed_edges(faces)
    codes, which = np.unique(_pair_codes(pairs, len(cells)), return_inverse=True)
    weights = np.bincount(which, np.sign(pairs[:, 1] - pairs[:, 0])).astype(int)
    starts, ends = (cells[end] for end in np.divmod(codes[weights != 0], len(cells)))
    effort = _LEAST_EFFORT + _EFFORT_PER_EDGE * len(starts)
    if _expected_effort(starts, ends) <= effort:
        edges = zip(map(tuple, starts.tolist()), map(tuple, ends.tolist()), strict=True)
        found = union_boundary(
            dict(zip(edges, weights[weights != 0].tolist(), strict=True)), effort
        )
        if found is not None:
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
    back = _boundary(faces[rest], slabs[rest] >> 1, cells) if rest.any() else {}
    return (
        union_boundary(summed((*edge, w) for part in (front, back) for edge, w in part.items()))
        or {}
    )


def _expected_effort(starts: np.ndarray, ends: np.ndarray) -> float:
    """How many pairs of these edges' boxes would meet, were they strewn evenly."""
    if not len(starts):
        return 0.0
    extent = np.maximum(np.ptp(np.concatenate([starts, ends]), axis=0), 1)
    widths, heights = (np.abs(ends - starts) / extent).T
    return float(len(starts) * (widths @ heights) + widths.sum() * heights.sum())
