"""The box, sphere and capsule that a mesh stands for."""

from itertools import product

import numpy as np

from .shell import area_vectors, cross, units

_CUBE = np.array(list(product((0, 1), repeat=3)))
BOX_TRIANGLES = np.array(
    [
        triangle
        for a, b, c, d in [
            (0, 1, 3, 2),
            (4, 6, 7, 5),
            (0, 4, 5, 1),
            (2, 3, 7, 6),
            (0, 2, 6, 4),
            (1, 5, 7, 3),
        ]
        for triangle in ((a, b, c), (a, c, d))
    ]
)
_FACES_TRIED = 4


def box_axes(points: np.ndarray, triangles: np.ndarray) -> np.ndarray:
    """As rows: the mesh's own, unless those of one of its largest faces fit it more tightly."""
    frames = [np.eye(3)]
    corners = points[triangles]
    areas = area_vectors(corners)
    for index in np.argsort(-np.abs(areas).sum(1))[:_FACES_TRIED]:
        normal = units(areas[index])
        for side in units(corners[index] - corners[index, (1, 2, 0)]) if normal.any() else ():
            frames.append(np.array([side, cross(normal, side), normal]))
    padding = 1e-3 * np.ptp(points, axis=0).max()  # So that a flat mesh is judged by its area.
    volumes = np.array([(np.ptp(points @ frame.T, axis=0) + padding).prod() for frame in frames])
    return frames[int((volumes <= volumes.min() * 1.001).argmax())]


def box_corners(points: np.ndarray, axes: np.ndarray) -> np.ndarray:
    along = points @ axes.T
    return (along.min(0) + _CUBE * np.ptp(along, axis=0)) @ axes


def sphere_around(points: np.ndarray) -> tuple[np.ndarray, float]:
    center = (points.min(0) + points.max(0)) / 2
    return center, float(np.linalg.norm(points - center, axis=1).max())


def capsule_around(
    points: np.ndarray, center: np.ndarray, axes: np.ndarray
) -> tuple[np.ndarray, float]:
    """Its two centres and its radius: the least along these axes, or the mesh's length."""
    longest = np.linalg.eigh((points - center).T @ (points - center))[1][:, -1]
    fits = [_capsule_along(points, center, axis) for axis in (*units(axes), longest) if axis.any()]
    volumes = np.array([r * r * (4 / 3 * r + np.linalg.norm(b - a)) for (a, b), r in fits])
    return fits[int((volumes <= volumes.min() * 1.001).argmax())]


def _capsule_along(
    points: np.ndarray, center: np.ndarray, axis: np.ndarray
) -> tuple[np.ndarray, float]:
    along = (points - center) @ axis
    radius = float(np.linalg.norm(points - center - along[:, None] * axis, axis=1).max())
    half = max(0.0, np.abs(along).max() - radius)
    return np.array([center - half * axis, center + half * axis]), radius


def round_points(ends: np.ndarray, radius: float, steps: int = 32) -> np.ndarray:
    """Points on the sphere or capsule about one or two centres."""
    axis = units(ends[-1] - ends[0]) if (ends[-1] != ends[0]).any() else np.array([0.0, 0.0, 1.0])
    first = units(cross(axis, np.eye(3)[np.abs(axis).argmin()]))
    turns = np.linspace(0, 2 * np.pi, steps, endpoint=False)[:, None]
    ring = np.cos(turns) * first + np.sin(turns) * cross(axis, first)
    tilts = turns[: steps // 4, :, None]
    caps = [
        np.vstack([(np.cos(tilts) * ring + np.sin(tilts) * pole).reshape(-1, 3), pole]) * radius
        + end
        for end, pole in ((ends[0], -axis), (ends[-1], axis))
    ]
    return np.vstack(caps)
