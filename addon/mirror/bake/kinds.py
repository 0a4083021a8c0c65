"""One record for each kind of object: which changes of its axes it can absorb, and how.

The matrix that is baked is the inverse of the change, so that the object looks as it did.
"""

from collections.abc import Callable
from itertools import product
from math import isclose
from typing import Any, NamedTuple

import numpy as np
from bpy.types import Object

from ....core.maths.axes import diagonal_of, similarity_of
from ....core.maths.linalg import FLIP_X, Matrix
from ....core.scene.marks import marked_shape
from ...access import collider_settings
from ...scene.animation import animated_blocks, data_drivers
from ...scene.appearance import Surface
from ...scene.geometry import makes_instances
from ...scene.relations import constraints_of, instanced_collection
from ...scene.surfaces import (
    aim_of,
    ball_surface,
    bone_ends,
    mesh_surface,
    pencil_points,
    plain_points,
    tessellation,
)
from ...write.setting_edits import SettingEdits
from .armatures import flip_armature, flip_pose
from .meshes import bake_mesh
from .points import flip_curve, flip_lattice, flip_metaball, flip_pencil, flip_points, flip_surface


class DataChange(NamedTuple):
    """Objects that need the same change of the same data share the result."""

    matrix: Matrix
    tilt: float = 0.0
    """Added to a curve that others are bent along."""
    sculpted: bool = False
    """A Multires modifier keeps displacements in the mesh."""
    side: str = ""
    """Keeps apart objects that must not share it after all."""


def _always(*_: object) -> bool:
    return True


def _never(*_: object) -> bool:
    return False


class Kind(NamedTuple):
    label: str
    takes: Callable[[Object, Matrix], bool]
    """Whether it can absorb this matrix and keep its shape, size and aim."""
    surface: Callable[[Object], Surface]
    """What the self-check compares, read from the evaluated object."""
    is_doubtful: Callable[[Object], bool] = _always
    """Whether baking could go wrong, so that the self-check must look."""
    changes_data: Callable[[Object, Matrix], bool] = _never
    bake: Callable[[Any, DataChange], None] | None = None
    """Changes the geometry of a copy of its data."""
    adjust_data: Callable[[SettingEdits, Any, Matrix], None] | None = None
    """Changes the settings of a copy of its data, with their keys."""
    flip_object: Callable[[SettingEdits, Object], None] | None = None
    """Changes the object's own settings when its X axis is flipped."""
    takes_nodes: bool = False


def kind_of(obj: Object) -> Kind:
    """A kind that a later Blender adds takes nothing, and so falls back and is named."""
    if obj.type == "EMPTY":
        return _kind_of_empty(obj)
    subtype = f"{getattr(obj.data, 'type', '')} LIGHT" if obj.type == "LIGHT" else ""
    return KINDS.get(subtype) or KINDS.get(obj.type) or Kind(obj.type.lower(), _never, plain_points)


def _kind_of_empty(obj: Object) -> Kind:
    if instanced_collection(obj):
        return KINDS["EMPTY"]
    if obj.empty_display_type == "IMAGE":
        return KINDS["IMAGE EMPTY"]
    drawn_solid = obj.empty_display_type in ("CUBE", "SPHERE", "CIRCLE", "CONE")
    collides = collider_settings(obj).shape not in ("AUTO", "NONE") or marked_shape(
        obj.name, has_mesh=False
    )
    if drawn_solid or collides:
        return KINDS["SIZED EMPTY"]
    return KINDS["FORCE FIELD" if obj.field and obj.field.type != "NONE" else "EMPTY"]


def _only_flips(_obj: Object, matrix: Matrix) -> bool:
    return matrix == FLIP_X


def _only_stretches(_obj: Object, matrix: Matrix) -> bool:
    return diagonal_of(matrix) is not None


def _keeps_cone(_obj: Object, matrix: Matrix) -> bool:
    """A stretch makes a spot oval, which it has no setting for. Squaring its axes keeps that."""
    return diagonal_of(matrix) is None or similarity_of(matrix) is not None


def _flipping(label: str, flip: Callable[[Any], None], surface: Any, **more: Any) -> Kind:
    """For geometry that can be flipped, but not stretched or sheared."""
    more = {"changes_data": _always, "bake": lambda data, _: flip(data), **more}
    return Kind(label, _only_flips, surface, **more)


def _box(x: float, y: float, z: float) -> Surface:
    return Surface(np.array(list(product((-x, x), (-y, y), (-z, z)))))


def _image_corners(obj: Object) -> Surface:
    corners = np.array([(0, 0, 0), (1, 0, 0), (0, 1, 0), (1, 1, 0)]) + np.array(
        [*obj.empty_image_offset, 0]
    )
    return aim_of(obj)._replace(points=corners * obj.empty_display_size)


def _flip_image(edits: SettingEdits, obj: Object) -> None:
    edits.scale(obj, "empty_image_offset", (-1.0, 1.0), (-1.0, 0.0))


def _area_corners(obj: Object) -> Surface:
    light: Any = obj.data
    height = light.size_y if light.shape in ("RECTANGLE", "ELLIPSE") else light.size
    return aim_of(obj)._replace(points=_box(light.size / 2, height / 2, 0.0).points)


def _resizes_area(_obj: Object, matrix: Matrix) -> bool:
    return not all(isclose(abs(matrix[axis][axis]), 1, rel_tol=1e-6) for axis in (0, 1))


def _resize_area(edits: SettingEdits, light: Any, matrix: Matrix) -> None:
    width, height = abs(matrix[0][0]), abs(matrix[1][1])
    oblong = {"SQUARE": "RECTANGLE", "DISK": "ELLIPSE"}.get(light.shape)
    if oblong and not isclose(width, height, rel_tol=1e-6):
        edits.set(light, "shape", oblong)
        edits.set(light, "size_y", light.size)
    edits.scale(light, "size", width)
    edits.scale(light, "size_y", height)


def _is_shifted(obj: Object, matrix: Matrix) -> bool:
    camera: Any = obj.data
    return matrix[0][0] < 0 and bool(camera.shift_x or camera in animated_blocks(obj))


def _realign(edits: SettingEdits, text: Any, _matrix: Matrix) -> None:
    """Placed text runs from its origin the other way, and so stays on its board."""
    if text.follow_curve:
        return
    edits.swap(text, "align_x", "LEFT", "RIGHT")
    if text.align_x in ("JUSTIFY", "FLUSH") and not text.text_boxes[0].width:
        edits.set(text, "align_x", "RIGHT")  # With no box to fill, these run as Left does.
    edits.scale(text, "offset_x", -1.0)
    for box in text.text_boxes:
        edits.set(box, "x", 0.0 - box.x - box.width)


def _mesh_is_doubtful(obj: Object) -> bool:
    return bool(obj.modifiers or data_drivers(obj)) or makes_instances(obj)


_PENCIL = _flipping("grease pencil", flip_pencil, pencil_points)
KINDS: dict[str, Kind] = {
    "MESH": Kind(
        "mesh",
        _always,
        mesh_surface,
        _mesh_is_doubtful,
        _always,
        lambda mesh, change: bake_mesh(mesh, change.matrix, change.sculpted),
        takes_nodes=True,
    ),
    "CURVE": Kind(
        "curve",
        _only_flips,
        tessellation,
        changes_data=_always,
        bake=lambda curve, change: flip_curve(curve, change.tilt),
        takes_nodes=True,
    ),
    "SURFACE": _flipping("surface", flip_surface, tessellation),
    "META": _flipping("metaball", flip_metaball, ball_surface),
    "CURVES": _flipping("hair", flip_points, plain_points, takes_nodes=True),
    "POINTCLOUD": _flipping("point cloud", flip_points, plain_points, takes_nodes=True),
    "GPENCIL": _PENCIL,
    "GREASEPENCIL": _PENCIL._replace(takes_nodes=True),
    "LATTICE": _flipping("lattice", flip_lattice, plain_points, is_doubtful=_never),
    "ARMATURE": _flipping(
        "armature",
        flip_armature,
        bone_ends,
        is_doubtful=lambda rig: bool(constraints_of(rig) or rig.animation_data),
        flip_object=flip_pose,
    ),
    "FONT": Kind(
        "text", _never, tessellation, changes_data=_always, adjust_data=_realign, takes_nodes=True
    ),
    "VOLUME": Kind("volume", _never, plain_points, takes_nodes=True),
    "EMPTY": Kind("empty", _always, plain_points, _never),
    "SIZED EMPTY": Kind("empty", _only_flips, lambda obj: _box(*[obj.empty_display_size] * 3)),
    "IMAGE EMPTY": Kind("image", _only_flips, _image_corners, flip_object=_flip_image),
    "FORCE FIELD": Kind("force field", _always, aim_of),
    "LIGHT": Kind("light", _always, aim_of),
    "SPOT LIGHT": Kind("spot light", _keeps_cone, aim_of),
    "AREA LIGHT": Kind(
        "area light",
        _only_stretches,
        _area_corners,
        changes_data=_resizes_area,
        adjust_data=_resize_area,
    ),
    "CAMERA": Kind(
        "camera",
        _always,
        aim_of,
        changes_data=_is_shifted,
        adjust_data=lambda edits, camera, _: edits.scale(camera, "shift_x", -1.0),
    ),
    "LIGHT_PROBE": Kind("light probe", _only_flips, lambda _: _box(1.0, 1.0, 1.0)),
    "SPEAKER": Kind("speaker", _always, aim_of),
}
