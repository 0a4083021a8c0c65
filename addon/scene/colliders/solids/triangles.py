"""Many pairs of triangles at once: which are near, how deeply they cross, and where they meet."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from .form import Faces
from .shell import cross, dots, units

# The most pairs of bounds that are compared in one go.
_BATCH = 60_000


class Pairs(NamedTuple):
    """Of a triangle of the first solid and one of the second. Each field has both, on axis 0."""

    indices: np.ndarray
    corners: np.ndarray
    normals: np.ndarray
    heights: np.ndarray
    """Of each corner, above the other triangle's plane."""

    def where(self, chosen: np.ndarray) -> "Pairs":
        return Pairs(*(field[:, chosen] for field in self))

    @property
    def size(self) -> int:
        return self.indices.shape[1]


def touching_pairs(
    a: Faces, first: np.ndarray, b: Faces, second: np.ndarray, offset: np.ndarray, slack: float
) -> Iterator[Pairs]:
    """Among these triangles, with b's moved by `offset`: those that reach each other's planes."""
    for i, j in _meeting_bounds(a, first, b, second, offset, slack):
        corners = np.stack([a.corners[i], b.corners[j] + offset])
        normals = np.stack([a.normals[i], b.normals[j]])
        heights = dots(corners - corners[::-1, :, :1], normals[::-1, :, None])
        touching = ((heights.min(2) <= slack) & (heights.max(2) >= -slack)).all(0)
        if touching.any():
            yield Pairs(np.stack([i, j]), corners, normals, heights).where(touching)


def _meeting_bounds(
    a: Faces, first: np.ndarray, b: Faces, second: np.ndarray, offset: np.ndarray, slack: float
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Halves the longer list, and drops what lies beyond each half, until both are short."""
    work = [(first, second)]
    while work:
        first, second = work.pop()
        if not len(first) or not len(second):
            continue
        low, high = a.low[first].T - slack, a.high[first].T + slack
        other_low, other_high = (b.low[second] + offset).T, (b.high[second] + offset).T
        if len(first) * len(second) <= _BATCH:
            meet = (low[:, :, None] <= other_high[:, None]) & (
                high[:, :, None] >= other_low[:, None]
            )
            i, j = np.nonzero(meet[0] & meet[1] & meet[2])
            if len(i):
                yield first[i], second[j]
        elif len(first) >= len(second):
            work += [(first[i], second[j]) for i, j in _halves(low, high, other_low, other_high)]
        else:
            work += [(first[i], second[j]) for j, i in _halves(other_low, other_high, low, high)]


def _halves(
    low: np.ndarray, high: np.ndarray, other_low: np.ndarray, other_high: np.ndarray
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    centers = low + high
    middle = centers.shape[1] // 2
    order = np.argpartition(centers[np.ptp(centers, axis=1).argmax()], middle)
    for half in (order[:middle], order[middle:]):
        least, most = low[:, half].min(1, keepdims=True), high[:, half].max(1, keepdims=True)
        yield half, np.flatnonzero(((other_low <= most) & (other_high >= least)).all(0))


def deepest_crossing(pairs: Pairs, slack: float) -> tuple[float, np.ndarray, Pairs] | None:
    """The pair that takes the longest move to part, with that move's length and direction."""
    through = np.minimum(pairs.heights.max(2), -pairs.heights.min(2)).min(0) > slack
    if not through.any():
        return None
    pairs = pairs.where(through)
    sides = pairs.corners[:, :, (1, 2, 0)] - pairs.corners
    between = units(cross(sides[0, :, :, None], sides[1, :, None]).reshape(-1, 9, 3))
    axes = np.concatenate([pairs.normals.transpose(1, 0, 2), between], 1)
    moves = _overlaps(pairs.corners, axes)
    best = int(moves.min(1).argmax())
    way = int(moves[best].argmin())
    direction = axes[best, way % 11] * (1 if way < 11 else -1)
    found = float(moves[best, way]), direction, pairs.where(np.array([best]))
    return found if found[0] > slack else None


def _overlaps(corners: np.ndarray, axes: np.ndarray) -> np.ndarray:
    """How far the second must go along each axis to clear the first, and then against each."""
    along = corners @ axes.transpose(0, 2, 1)
    low, high = along.min(2), along.max(2)
    moves = np.concatenate([high[0] - low[1], high[1] - low[0]], 1)
    moves[np.tile(dots(axes, axes) < 0.5, 2)] = np.inf  # Parallel sides give no axis.
    return moves


def flush_pairs(pairs: Pairs, slack: float) -> Pairs:
    """Those that share some area of one plane, and face the same way."""
    level = np.abs(pairs.heights).max(2).min(0) <= slack
    pairs = pairs.where(level & (dots(*pairs.normals) > 0.9))
    if not pairs.size:
        return pairs
    sides = pairs.corners[:, :, (1, 2, 0)] - pairs.corners
    outward = units(cross(sides, pairs.normals[:, :, None]))
    return pairs.where(_overlaps(pairs.corners, np.concatenate(outward, 1)).min(1) > slack)


def meeting_lines(pairs: Pairs, slack: float) -> tuple[Pairs, np.ndarray, np.ndarray]:
    """Those that meet along a line, with its two ends."""
    pairs = pairs.where(np.abs(pairs.heights).max(2).min(0) > slack)
    heights = np.where(np.abs(pairs.heights) <= slack, 0.0, pairs.heights)
    following = heights[..., (1, 2, 0)]
    crosses = heights * following < 0
    shares = np.where(crosses, heights / np.where(crosses, heights - following, 1), 0)
    points = pairs.corners + shares[..., None] * (pairs.corners[:, :, (1, 2, 0)] - pairs.corners)
    on_plane, line = crosses | (heights == 0), units(cross(*pairs.normals))
    along = dots(points, line[:, None])
    low = np.where(on_plane, along, np.inf).min(2).max(0)
    high = np.where(on_plane, along, -np.inf).max(2).min(0)
    met = np.flatnonzero(high - low > slack)
    anchor = on_plane[0, met].argmax(1)
    starts = points[0, met, anchor] + line[met] * (low[met] - along[0, met, anchor])[:, None]
    return pairs.where(met), starts, starts + line[met] * (high - low)[met, None]
