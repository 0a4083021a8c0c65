"""Which kinds of object data can take a matrix, and how each does."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from bpy.types import Curve, Lattice, Object
from mathutils import Matrix as BlenderMatrix

from ....core.linalg import FLIP_X, Matrix
from ...scene.geometry import array_of, positions, transformed
from ..journal import Journal
from .armatures import flip_armature
from .meshes import bake_mesh

# These have a place and an aim, but no shape that a mirror or shear could change.
SHAPELESS = frozenset({"EMPTY", "LIGHT", "CAMERA", "SPEAKER", "LIGHT_PROBE"})


def can_bake(obj: Object, matrix: Matrix) -> bool:
    return obj.type in SHAPELESS or obj.type == "MESH" or (obj.type in _FLIPS and matrix == FLIP_X)


def needs_own_data(obj: Object, matrix: Matrix) -> bool:
    if obj.type == "CAMERA":
        return matrix[0][0] < 0 and obj.data.shift_x != 0
    return obj.type not in SHAPELESS


def baked_copy(journal: Journal, obj: Object, matrix: Matrix, tilt: float) -> Any:
    data: Any = journal.made(obj.data.copy())
    if obj.type == "MESH":
        bake_mesh(data, matrix)
    elif obj.type == "CAMERA":
        data.shift_x *= -1
    else:
        _FLIPS[obj.type](data)
    for point in _curve_points(data) if tilt else ():
        point.tilt += tilt
    return data


def _drawings_of(pencil: Any) -> Iterator[Any]:
    """Frames may share a drawing, which must be changed only once."""
    drawings = (frame.drawing for layer in pencil.layers for frame in layer.frames)
    return iter({drawing.as_pointer(): drawing for drawing in drawings if drawing}.values())


def strokes_of(pencil: Any) -> Iterator[Any]:
    """Of the grease pencil objects of Blender 4.2."""
    return (stroke for layer in pencil.layers for frame in layer.frames for stroke in frame.strokes)


def _curve_points(curve: Curve) -> list[Any]:
    """Those of its shape keys too."""
    keys = curve.shape_keys.key_blocks if curve.shape_keys else ()
    runs = [run for spline in curve.splines for run in (spline.bezier_points, spline.points)]
    return [point for run in (*runs, *(key.data for key in keys)) for point in run]


def _move(items: Any, name: str, matrix: Matrix) -> None:
    items.foreach_set(name, transformed(array_of(items, name), matrix).astype(np.float32).ravel())


def _bake_points(data: Any, matrix: Matrix) -> None:
    if len(positions(data)):
        for name in ("position", "handle_left", "handle_right"):
            if attribute := data.attributes.get(name):
                _move(attribute.data, "vector", matrix)
        if tilt := data.attributes.get("tilt"):
            tilt.data.foreach_set("value", -array_of(tilt.data, "value", 1))


def _flip_pencil(pencil: Any) -> None:
    if hasattr(pencil, "pixel_factor"):
        for stroke in strokes_of(pencil):
            _move(stroke.points, "co", FLIP_X)
    else:
        for drawing in _drawings_of(pencil):
            _bake_points(drawing, FLIP_X)
            drawing.tag_positions_changed()
    for layer in pencil.layers:
        offset = layer.translation if hasattr(layer, "translation") else layer.location
        offset[0] *= -1
        layer.rotation = layer.rotation[0], -layer.rotation[1], -layer.rotation[2]


def _flip_curve(curve: Curve) -> None:
    curve.transform(BlenderMatrix(FLIP_X), shape_keys=True)
    for point in _curve_points(curve):
        point.tilt = -point.tilt + 0.0
    if curve.dimensions == "3D":
        curve.offset = -curve.offset + 0.0


def _flip_surface(surface: Curve) -> None:
    """Reversing the points along U keeps the faces outward."""
    surface.transform(BlenderMatrix(FLIP_X), shape_keys=True)
    for spline in surface.splines:
        grid = array_of(spline.points, "co", 4).reshape(-1, spline.point_count_u, 4)
        spline.points.foreach_set("co", grid[:, ::-1].ravel())


def _flip_lattice(lattice: Lattice) -> None:
    """A point's rest position goes by its index, so the order along U is reversed as well."""
    keys = lattice.shape_keys.key_blocks if lattice.shape_keys else ()
    for points, name in [(lattice.points, "co_deform"), *((key.data, "co") for key in keys)]:
        grid = array_of(points, name).reshape(-1, lattice.points_u, 3)[:, ::-1]
        points.foreach_set(name, (grid * np.array((-1, 1, 1), np.float32)).ravel())


def _flip_metaball(ball: Any) -> None:
    for element in ball.elements:
        w, x, y, z = element.rotation
        element.co.x, element.rotation = -element.co.x, (w, x, -y, -z)


_FLIPS: dict[str, Callable[[Any], None]] = {
    "ARMATURE": flip_armature,
    "CURVE": _flip_curve,
    "CURVES": lambda hair: _bake_points(hair, FLIP_X),
    "GPENCIL": _flip_pencil,
    "GREASEPENCIL": _flip_pencil,
    "LATTICE": _flip_lattice,
    "META": _flip_metaball,
    "POINTCLOUD": lambda cloud: _bake_points(cloud, FLIP_X),
    "SURFACE": _flip_surface,
}
