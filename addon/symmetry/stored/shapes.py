"""The points that give an object its shape, and a few probes that stand for them all.

Ctrl+A and Set Origin move these points one way and the object the other, so only the two together
tell whether anything has moved on screen.
"""

from functools import lru_cache

import numpy as np
from bpy.types import Armature, Curve, Lattice, Mesh, MetaBall, Object, TextCurve

from ...derived.fingerprints import digest
from ...scene.geometry import array_of, positions
from ...scene.relations import instanced_collection
from .resting import placed, resting_world

ANCHORS = 4
"""So many probes, the first, are points of the shape itself."""
NO_POINTS = np.empty((0, 3))
_CORNER = np.vstack([np.zeros(3), np.eye(3)])
# Radians from one point's weight to the next. No two points of a mesh get the same three weights.
_STRIDES = np.array([[2.399963], [1.324718], [0.754878]])


def points_of(obj: Object) -> np.ndarray:
    """In its own space. None for a marker or a light, which is where its origin is."""
    data = obj.data
    if isinstance(data, Mesh):
        keys = data.shape_keys.key_blocks if data.shape_keys else ()
        return np.vstack([positions(data), *(array_of(key.data, "co") for key in keys)])
    if isinstance(data, TextCurve):
        return np.add(_CORNER, (data.offset_x, data.offset_y, 0))
    if isinstance(data, Curve):
        return np.vstack([NO_POINTS, *_control_points(data)])
    if isinstance(data, Armature):
        return np.vstack([array_of(data.bones, end) for end in ("head_local", "tail_local")])
    if isinstance(data, Lattice):
        return array_of(data.points, "co_deform")
    if isinstance(data, MetaBall):
        return array_of(data.elements, "co")
    if content := instanced_collection(obj):
        parts = [
            placed(probes_of(points_of(part)), resting_world(part)) for part in content.all_objects
        ]
        return np.vstack([_CORNER, *parts]) - content.instance_offset[:]
    return NO_POINTS


def curve_structure(curve: Curve) -> str:
    """A digest of what Ctrl+A leaves as it is."""
    return digest(
        [
            (spline.type, spline.use_cyclic_u, array_of(points, "tilt", 1).tolist())
            for spline in curve.splines
            for points in (spline.bezier_points, spline.points)
        ]
    )


def probes_of(points: np.ndarray) -> np.ndarray:
    """A few of the points, their middle, and three mixes in which every point counts.

    A matrix takes a shape's probes to those of its image.
    """
    if not len(points):
        return NO_POINTS
    anchors, weights = _mixing(len(points))
    return np.vstack([points[anchors], weights @ points])


@lru_cache(maxsize=8)
def _mixing(count: int) -> tuple[np.ndarray, np.ndarray]:
    waves = np.cos(_STRIDES * np.arange(1, count + 1) ** 1.5) / np.sqrt(count)
    mixes = waves - waves.mean(1, keepdims=True) + 1 / count
    anchors = np.linspace(0, count - 1, ANCHORS).round().astype(int)
    return anchors, np.vstack([np.full(count, 1 / count), mixes])


def _control_points(curve: Curve) -> list[np.ndarray]:
    found = []
    for spline in curve.splines:
        found += [array_of(spline.bezier_points, k) for k in ("co", "handle_left", "handle_right")]
        found.append(array_of(spline.points, "co", 4)[:, :3])
    return found
