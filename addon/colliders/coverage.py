"""Finding the triangles that lie deep inside a region, and so cannot add to a union with it."""

import numpy as np

from .union import Edges, spread

_RESOLUTION = 1024


def surely_covered(boundary: Edges, triangles: np.ndarray) -> np.ndarray:
    """Judged on a raster, which may miss a covered triangle but never takes an uncovered one."""
    if not len(boundary.weights):
        return np.zeros(len(triangles), bool)
    edges = np.stack(boundary[:2], 1)
    low, high = edges.min((0, 1)), edges.max((0, 1))
    size = min(_RESOLUTION, 16 + 8 * int(len(triangles) ** 0.5))

    def rastered(points: np.ndarray) -> np.ndarray:
        """The region leaves a free border, to which all that lies beyond it is clamped."""
        return np.clip((points - low) / np.maximum(high - low, 1) * (size - 4) + 2, 0, size - 1)

    starts, ends = rastered(edges).transpose(1, 0, 2)
    doubtful = _touched(starts, ends, size) | (_windings(starts, ends, boundary.weights, size) <= 0)
    totals = np.pad(doubtful.cumsum(0).cumsum(1), ((1, 0), (1, 0)))
    (x0, y0), (x1, y1) = (
        rastered(triangles.min(1)).astype(int).T,
        rastered(triangles.max(1)).astype(int).T + 1,
    )
    return totals[x1, y1] - totals[x0, y1] - totals[x1, y0] + totals[x0, y0] == 0


def _touched(starts: np.ndarray, ends: np.ndarray, size: int) -> np.ndarray:
    """Samples at most half a cell apart, and every cell within that reach of one."""
    steps = (2 * np.abs(ends - starts).max(1)).astype(int) + 1
    owners, step = spread(steps + 1)
    samples = starts[owners] + (ends - starts)[owners] * (step / steps[owners])[:, None]
    touched = np.zeros((size, size), bool)
    for dx, dy in ((-0.3, -0.3), (-0.3, 0.3), (0.3, -0.3), (0.3, 0.3)):
        touched[(samples[:, 0] + dx).astype(int), (samples[:, 1] + dy).astype(int)] = True
    return touched


def _windings(starts: np.ndarray, ends: np.ndarray, weights: np.ndarray, size: int) -> np.ndarray:
    """On the left side of each cell. Edges run from left to right."""
    first = np.ceil(starts[:, 0]).astype(int)
    owners, step = spread(np.ceil(ends[:, 0]).astype(int) - first)
    columns, (x, y), (dx, dy) = first[owners] + step, starts[owners].T, (ends - starts)[owners].T
    crossings = np.zeros((size, size), int)
    np.add.at(crossings, (columns, (y + dy * (columns - x) / dx).astype(int)), weights[owners])
    return crossings.cumsum(1)
