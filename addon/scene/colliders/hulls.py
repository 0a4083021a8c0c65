"""Convex hulls of many points."""

import numpy as np

from ....core.flat.predicates import Ring, convex_hull


def hull_of(flat: np.ndarray) -> Ring:
    if len(flat) > 200:
        # Points well inside the polygon of a few extreme ones cannot be corners.
        turns = np.linspace(0, 2 * np.pi, 32, endpoint=False)
        extremes = flat[[(flat @ (np.cos(turn), np.sin(turn))).argmax() for turn in turns]]
        outer = np.zeros(len(flat), bool)
        for (ax, ay), (bx, by) in zip(extremes, np.roll(extremes, -1, 0), strict=True):
            outer |= (bx - ax) * (flat[:, 1] - ay) < (by - ay) * (flat[:, 0] - ax)
        flat = np.concatenate([flat[outer], extremes])
    return convex_hull(map(tuple, flat.tolist()))


def hull_corners(flat: np.ndarray) -> list[int]:
    """The indices of the hull's corners, in order."""
    index_of = {(x, y): index for index, (x, y) in enumerate(flat.tolist())}
    return [index_of[corner] for corner in hull_of(flat)]
