"""Flipping the X axis of data that is made of control points."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from bpy.types import Curve, Lattice
from mathutils import Matrix as BlenderMatrix

from ....core.maths.linalg import FLIP_X
from ...scene.geometry import array_of, positions, strokes_of, transformed


def _drawings_of(pencil: Any) -> Iterator[Any]:
    """Frames may share a drawing, which must be changed only once."""
    drawings = (frame.drawing for layer in pencil.layers for frame in layer.frames)
    return iter({drawing.as_pointer(): drawing for drawing in drawings if drawing}.values())


def _curve_points(curve: Curve) -> list[Any]:
    """Those of its shape keys too."""
    keys = curve.shape_keys.key_blocks if curve.shape_keys else ()
    runs = [run for spline in curve.splines for run in (spline.bezier_points, spline.points)]
    return [point for run in (*runs, *(key.data for key in keys)) for point in run]


def _flip(items: Any, name: str) -> None:
    items.foreach_set(name, transformed(array_of(items, name), FLIP_X).astype(np.float32).ravel())


def flip_points(data: Any) -> None:
    if len(positions(data)):
        for name in ("position", "handle_left", "handle_right"):
            if attribute := data.attributes.get(name):
                _flip(attribute.data, "vector")
        if tilt := data.attributes.get("tilt"):
            tilt.data.foreach_set("value", -array_of(tilt.data, "value", 1))


def flip_pencil(pencil: Any) -> None:
    if hasattr(pencil, "pixel_factor"):
        for stroke in strokes_of(pencil):
            _flip(stroke.points, "co")
    else:
        for drawing in _drawings_of(pencil):
            flip_points(drawing)
            drawing.tag_positions_changed()
    for layer in pencil.layers:
        offset = layer.translation if hasattr(layer, "translation") else layer.location
        offset[0] *= -1
        layer.rotation = layer.rotation[0], -layer.rotation[1], -layer.rotation[2]


def flip_curve(curve: Curve, tilt: float) -> None:
    curve.transform(BlenderMatrix(FLIP_X), shape_keys=True)
    for point in _curve_points(curve):
        point.tilt = tilt - point.tilt
    if curve.dimensions == "3D":
        curve.offset = -curve.offset + 0.0


def flip_surface(surface: Curve) -> None:
    """Reversing the points along U keeps the faces outward."""
    surface.transform(BlenderMatrix(FLIP_X), shape_keys=True)
    for spline in surface.splines:
        grid = array_of(spline.points, "co", 4).reshape(-1, spline.point_count_u, 4)
        spline.points.foreach_set("co", grid[:, ::-1].ravel())


def flip_lattice(lattice: Lattice) -> None:
    """A point's rest position goes by its index, so the order along U is reversed as well."""
    keys = lattice.shape_keys.key_blocks if lattice.shape_keys else ()
    for points, name in [(lattice.points, "co_deform"), *((key.data, "co") for key in keys)]:
        grid = array_of(points, name).reshape(-1, lattice.points_u, 3)[:, ::-1]
        points.foreach_set(name, (grid * np.array((-1, 1, 1), np.float32)).ravel())


def flip_metaball(ball: Any) -> None:
    for element in ball.elements:
        w, x, y, z = element.rotation
        element.co.x, element.rotation = -element.co.x, (w, x, -y, -z)
