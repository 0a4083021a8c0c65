"""The definition of "exact", measured on evaluated world geometry with SciPy.

It shares no code with the extension's own self-check, so it can judge it.
"""

from dataclasses import dataclass, field
from math import cos, radians
from typing import Any

import bpy
import numpy as np
from scipy.spatial import KDTree

_SURFACES = ("MESH", "CURVE", "SURFACE", "FONT", "META")


@dataclass
class Seen:
    """One object with all its instances."""

    matrix: np.ndarray
    is_aimed: bool
    negative: bool
    points: np.ndarray = field(default_factory=lambda: np.empty((0, 3)))
    corners: np.ndarray = field(default_factory=lambda: np.empty((0, 12)))
    """Per corner: its place, its face's centre, its face's normal, and its own normal."""


def mirror_matrix(normal: Any, point: Any) -> np.ndarray:
    unit = np.array(normal, float) / np.linalg.norm(normal)
    matrix = np.eye(4)
    matrix[:3, :3] -= 2 * np.outer(unit, unit)
    matrix[:3, 3] = 2 * unit * (unit @ point)
    return matrix


def show_everything() -> None:
    """Blender evaluates only what is shown."""
    layers = [bpy.context.view_layer.layer_collection]
    for layer in layers:
        layers += layer.children
    for layer in layers[1:]:
        layer.exclude = layer.hide_viewport = layer.collection.hide_viewport = False
        layer.collection.hide_select = False
    bpy.context.view_layer.update()
    for obj in bpy.context.view_layer.objects:
        obj.hide_viewport = obj.hide_select = False
        obj.hide_set(False)


def snapshot() -> dict[str, Seen]:
    depsgraph = bpy.context.evaluated_depsgraph_get()
    seen = {}
    for obj in bpy.context.view_layer.objects:
        matrix = np.array(obj.evaluated_get(depsgraph).matrix_world, float)
        negative = min(*obj.scale, *obj.delta_scale, np.linalg.det(matrix)) < 0
        seen[obj.name] = Seen(matrix, obj.type in ("CAMERA", "LIGHT"), negative)
    for instance in depsgraph.object_instances:
        owner = seen[(instance.parent if instance.is_instance else instance.object).original.name]
        matrix = np.array(instance.matrix_world, float)
        owner.negative |= np.linalg.det(matrix) < 0
        if instance.object.type in _SURFACES and (mesh := instance.object.to_mesh()):
            points, corners = _mesh_arrays(mesh)
            instance.object.to_mesh_clear()
            owner.points = np.vstack([owner.points, _moved(points, matrix)])
            # A metaball's surface is sampled afresh, so only its vertices can be compared.
            if instance.object.original.type != "META":
                owner.corners = np.vstack([owner.corners, _corners_under(corners, matrix)])
    return seen


def fault(
    before: Seen,
    after: Seen,
    mirror: np.ndarray,
    allow_negative: bool = False,
    any_split: bool = False,
    precision: float = 1e-4,
) -> str:
    """Why `after` is not the exact image of `before`, or nothing.

    `any_split` is for exported meshes, whose faces an exporter has cut into triangles.
    """
    if after.negative and not allow_negative:
        return "negative scale"
    expected = mirror @ before.matrix
    if not np.allclose(after.matrix[:3, 3], expected[:3, 3], 1e-6, precision):
        return "misplaced"
    if before.is_aimed:
        aims = [_unit(matrix[:3, 1:3].T) for matrix in (after.matrix, expected)]
        return "" if np.allclose(*aims, atol=1e-4) else "aim"
    if not len(before.points) or not len(after.points):
        return "" if len(before.points) == len(after.points) else "geometry lost"
    points = _moved(before.points, mirror)
    slack = precision * np.linalg.norm(np.ptp(points, axis=0)) + 1e-6 * np.abs(points).max()
    error = max(
        KDTree(a).query(b)[0].max() for a, b in ((points, after.points), (after.points, points))
    )
    if error > slack:
        return f"off by {error:.2g}"
    corners = _corners_under(before.corners, mirror)
    if not len(corners):
        return ""
    width = 3 if any_split else 6
    near = KDTree(after.corners[:, :width]).query_ball_point(corners[:, :width], 2 * slack)
    pairs = np.array([(i, j) for i, found in enumerate(near) for j in found], int).reshape(-1, 2)
    checks = (
        (6, -2, "faces differ"),
        (6, 0.5, "inside out"),
        (9, cos(radians(1)), "normals differ"),
    )
    for start, least, problem in checks:
        a, b = (
            corners[pairs[:, 0], start : start + 3],
            after.corners[pairs[:, 1], start : start + 3],
        )
        # Slivers, whose normals are rounding, were given none.
        agree = ((a * b).sum(1) >= least) | ~a.any(1) | ~b.any(1)
        if len(np.unique(pairs[agree, 0])) < len(corners):
            return problem
    return ""


def _read(items: Any, name: str, width: int, dtype: Any = np.float32) -> np.ndarray:
    values = np.empty(len(items) * width, dtype)
    items.foreach_get(name, values)
    return values.reshape(-1, width)


def _mesh_arrays(mesh: Any) -> tuple[np.ndarray, np.ndarray]:
    points = _read(mesh.vertices, "co", 3).astype(float)
    sizes = _read(mesh.polygons, "loop_total", 1, np.int32)[:, 0]
    faces = np.repeat(np.arange(len(sizes)), sizes)
    solid = _read(mesh.polygons, "area", 1)[faces] > 1e-9 * np.square(points).max(initial=0)
    corners = np.hstack(
        [
            points[_read(mesh.loops, "vertex_index", 1, np.int32)[:, 0]],
            _read(mesh.polygons, "center", 3)[faces],
            _read(mesh.polygons, "normal", 3)[faces] * solid,
            _read(mesh.corner_normals, "vector", 3) * solid,
        ]
    )
    return points, corners


def _moved(points: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    return points @ matrix[:3, :3].T + matrix[:3, 3]


def _unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-30)


def _corners_under(corners: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    turn = np.linalg.pinv(matrix[:3, :3])
    places = [_moved(corners[:, start : start + 3], matrix) for start in (0, 3)]
    return np.hstack([*places, *(_unit(corners[:, start : start + 3] @ turn) for start in (6, 9))])
