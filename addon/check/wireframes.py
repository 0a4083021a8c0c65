"""A collider as lines and triangles in the world, for drawing."""

from functools import lru_cache
from math import cos, radians
from typing import Any

import numpy as np
from mathutils.geometry import tessellate_polygon

from ...core.flat.outline.tracing import traced
from ...core.flat.predicates import Vec2
from ...core.flat.rings import ring_edges
from ...core.flat.shapes import parts_of
from ...core.maths.linalg import Vec3
from ...core.scene.collider import Collider
from ...core.solid.form import Form
from ...core.solid.placed import PlacedSolid
from ...core.solid.round import round_triangles
from ..scene.colliders.hulls import hull_corners
from ..scene.colliders.models import Axes

_CREASE = cos(radians(25))
_MOST_EDGES = 2000


def lifted(point: Vec2, depth: float, axes: Axes) -> Vec3:
    u, v = point
    return (u, v, depth) if axes[2] == 2 else (u, depth, v) if axes[2] else (depth, u, v)


def depth_of(collider: Collider) -> float:
    return sum(collider.span or (0, 0)) / 2


def outline_of(collider: Collider, axes: Axes) -> tuple[list[Vec3], list[Vec3]]:
    """Lines, at two points each, and dots."""
    if isinstance(solid := collider.solid, PlacedSolid):
        lines = [(x, y, z) for x, y, z in (_edges_of(solid.form) + solid.origin).tolist()]
        return lines, [] if lines else [solid.origin]
    depth, rings = depth_of(collider), traced(collider.shape)
    ends = (end for ring in rings if len(ring) > 1 for edge in ring_edges(ring) for end in edge)
    dots_ = [lifted(ring[0], depth, axes) for ring in rings if len(ring) == 1]
    return [lifted(end, depth, axes) for end in ends], dots_


def triangles_of(collider: Collider, axes: Axes, depth: float) -> np.ndarray:
    """A flat collider's are put at this depth."""
    if solid := collider.solid:
        return np.array(solid.triangles(), float).reshape(-1, 3, 3)
    triangles = []
    for part in parts_of(collider.shape):
        rings: Any = [[(*point, 0.0) for point in ring] for ring in traced(part)]
        points = [lifted(point[:2], depth, axes) for ring in rings for point in ring]
        triangles += [[points[index] for index in face] for face in tessellate_polygon(rings)]
    return np.array(triangles, float).reshape(-1, 3, 3)


@lru_cache(maxsize=256)
def _edges_of(form: Form) -> np.ndarray:
    """Its creases and borders. What is smooth or dense shows its outline from three sides."""
    wires = np.array(form.wires, float).reshape(-1, 3)
    if form.radius:
        points = np.array(round_triangles(*form.axis, form.radius).points)
    elif form.has_faces:
        points = np.array(form.mesh.triangles.points) @ np.array(form.rows).T
        creases = _creases(points, np.array(form.mesh.shell.welded))
        if 0 < len(creases) <= _MOST_EDGES:
            return np.vstack([wires, points[creases.ravel()]])
    else:
        return wires if len(wires) or len(set(form.axis)) == 1 else np.array(form.axis)
    rings = [hull_corners(np.delete(points, axis, 1)) for axis in range(3)]
    return np.vstack([wires, *(points[np.c_[ring, np.roll(ring, 1)].ravel()] for ring in rings)])


def unit_vectors(vectors: np.ndarray) -> np.ndarray:
    """A zero vector stays zero."""
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-150)


def _creases(points: np.ndarray, triangles: np.ndarray) -> np.ndarray:
    a, b, c = points[triangles].transpose(1, 0, 2)
    sides = np.sort(triangles[:, (0, 1, 1, 2, 2, 0)].reshape(-1, 2), 1).astype(np.int64)
    codes, edge_of_side = np.unique(sides @ (len(points), 1), return_inverse=True)
    sums = np.zeros((len(codes), 3))
    np.add.at(sums, edge_of_side, np.repeat(unit_vectors(np.cross(b - a, c - a)), 3, 0))
    are_sharp = (np.bincount(edge_of_side) != 2) | (np.square(sums).sum(1) < 2 + 2 * _CREASE)
    return np.stack(np.divmod(codes[are_sharp], len(points)), 1)
