"""Depth in 3D by SciPy's hull of the Minkowski difference. It shares nothing with our code."""

import numpy as np
from scipy.optimize import nnls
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
    # The nearest point of a hull is a least-squares problem in weights that sum to one.
    weights, _ = nnls(
        np.vstack([difference.T, np.ones(len(difference))]), [0, 0, 0, 1], maxiter=10_000
    )
    return -np.linalg.norm(weights @ difference / weights.sum())
