"""Convex hulls of many points."""

import bmesh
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


def hull_triangles(points: np.ndarray) -> np.ndarray:
    """Facing outward. A flat hull has one side, and a straight one none."""
    centered = points - points.mean(0)
    _, axes = np.linalg.eigh(centered.T @ centered)
    extents = np.ptp(centered @ axes, axis=0)
    if extents[0] <= 1e-5 * extents[2]:
        ring = hull_corners(centered @ axes[:, 1:]) if extents[1] > 1e-5 * extents[2] else []
        fan = [(ring[0], ring[i - 1], ring[i]) for i in range(2, len(ring))]
        return np.array(fan, np.int32).reshape(-1, 3)
    editable = bmesh.new()
    try:
        # Blender's hull rounds to a grid, which costs least where the points are spread evenly.
        index_of = {
            editable.verts.new(p): i for i, p in enumerate((centered @ axes / extents).tolist())
        }
        bmesh.ops.convex_hull(editable, input=list(index_of), use_existing_faces=False)
        triangles = np.array(
            [[index_of[v] for v in face.verts] for face in editable.faces], np.int32
        )
    finally:
        editable.free()
    inward = np.linalg.det(centered[triangles]) < 0
    triangles[inward] = triangles[inward, ::-1]
    return triangles
