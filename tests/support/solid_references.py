"""Depth in 3D by SciPy's hull of the Minkowski difference. It shares nothing with our code."""

import numpy as np
from scipy.optimize import lsq_linear, nnls
from scipy.spatial import ConvexHull


def signed_depth(a, b):
    """Of the hulls of two sets of points; minus their distance if they are apart."""
    difference = (np.asarray(a, float)[:, None] - np.asarray(b, float)).reshape(-1, 3)
    spread = np.linalg.svd(difference - difference[0], compute_uv=False)
    if len(difference) > 3 and spread[2] > 1e-9 * spread[0]:
        hull = ConvexHull(difference)
        if (depth := -hull.equations[:, 3].max()) >= 0:
            return depth
        difference = difference[hull.vertices]
    return -distance_from_origin(difference)


def distance_from_origin(points):
    """Of their hull: a least-squares problem in weights that sum to one."""
    system, target = np.vstack([points.T, np.ones(len(points))]), [0, 0, 0, 1]
    # `nnls` can be wrong for coplanar points, so an answer must prove itself:
    # no point lies nearer than the plane through the nearest.
    for solve in (
        lambda: nnls(system, target, maxiter=10_000)[0],
        lambda: lsq_linear(system, target, (0, np.inf), "bvls", tol=1e-14).x,
    ):
        weights = solve()
        nearest = weights @ points / weights.sum()
        if ((points - nearest) @ nearest).min() >= -1e-9 * (1 + np.square(points).max()):
            return np.linalg.norm(nearest)
    raise AssertionError(f"SciPy finds no nearest point of {points}")
