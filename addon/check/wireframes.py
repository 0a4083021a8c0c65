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
from ..scene.colliders.hulls import hull_corners
from ..scene.colliders.models import Axes
from ..scene.colliders.solids.fitting import round_points
from ..scene.colliders.solids.form import Form
from ..scene.colliders.solids.forms import hull_form
from ..scene.colliders.solids.shell import dots
from ..scene.colliders.solids.solid import PlacedSolid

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


def faceted(form: Form) -> Form:
    """A sphere or a capsule as a mesh."""
    return hull_form(round_points(form.points, form.radius, 24)) if form.radius else form


def triangles_of(collider: Collider, axes: Axes, depth: float) -> np.ndarray:
    """A flat collider's are put at this depth."""
    if isinstance(solid := collider.solid, PlacedSolid):
        return faceted(solid.form).faces.corners + solid.origin
    triangles = []
    for part in parts_of(collider.shape):
        rings: Any = [[(*point, 0.0) for point in ring] for ring in traced(part)]
        points = [lifted(point[:2], depth, axes) for ring in rings for point in ring]
        triangles += [[points[index] for index in face] for face in tessellate_polygon(rings)]
    return np.array(triangles, float).reshape(-1, 3, 3)


@lru_cache(maxsize=256)
def _edges_of(form: Form) -> np.ndarray:
    """Its creases and borders. What is smooth or dense shows its outline from three sides."""
    wires = form.points[form.wires.ravel()]
    if len(form.triangles):
        ends, edge_of_side, _ = form.shell.edges
        sums = np.zeros((len(ends), 3))
        np.add.at(sums, edge_of_side, np.repeat(form.faces.normals, 3, 0))
        creases = ends[(np.bincount(edge_of_side) != 2) | (dots(sums, sums) < 2 + 2 * _CREASE)]
        if 0 < len(creases) <= _MOST_EDGES:
            return np.vstack([wires, form.points[creases.ravel()]])
    elif not form.radius:
        return wires if len(wires) or len(form.points) == 1 else form.points[[0, -1]]
    points = round_points(form.points, form.radius) if form.radius else form.points
    rings = [hull_corners(np.delete(points, axis, 1)) for axis in range(3)]
    return np.vstack([wires, *(points[np.c_[ring, np.roll(ring, 1)].ravel()] for ring in rings)])
