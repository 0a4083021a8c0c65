"""The mirror plane that each preset stands for."""

from collections.abc import Iterable, Sequence
from math import inf
from typing import Any

from bpy.types import Mesh
from mathutils import Matrix, Vector

from ...core.errors import GeometryError, SpiritLevelError
from ...core.maths.linalg import IDENTITY, column
from ..access import current_layer, current_scene, current_view

Plane = tuple[Sequence[float], Sequence[float]]
"""A normal and a point."""

# Blender turns an infinity into the largest 32-bit float on its way into a property.
_CLAMPED = 3e38


def unclamped(vector: Iterable[float]) -> list[float]:
    return [inf if abs(value) > _CLAMPED else value for value in vector]


def plane_of(options: Any) -> Plane:
    """`options` has the mirror settings: the scene's, or an operator's."""
    preset, axis = options.mirror_plane, "XYZ".index(options.mirror_axis)
    if preset.startswith("WORLD_"):
        return column(IDENTITY, "XYZ".index(preset[-1])), (0, 0, 0)
    if preset == "CUSTOM":
        return unclamped(options.normal), unclamped(options.point)
    if preset == "VIEW":
        view = current_view()
        if view is None:
            raise SpiritLevelError("this plane needs a 3D viewport; give a normal and a point")
        return view.view_rotation.to_matrix().col[axis][:], view.view_location[:]
    if preset == "CURSOR_LOCATION":
        return column(IDENTITY, axis), current_scene().cursor.location[:]
    if preset == "CURSOR":
        matrix = current_scene().cursor.matrix
        return matrix.col[axis][:3], matrix.translation[:]
    obj = current_layer().objects.active
    if obj is None:
        raise SpiritLevelError("the plane comes from the active object, and there is none")
    normal, point = Vector(column(IDENTITY, axis)), Vector()
    if preset == "FACE":
        faces: Any = (
            obj.data.polygons if isinstance(obj.data, Mesh) and obj.mode != "EDIT" else None
        )
        if not faces or not 0 <= faces.active < len(faces) or not faces[faces.active].select:
            raise GeometryError(f'"{obj.name}" has no active face; click one in Edit Mode first')
        normal, point = faces[faces.active].normal, faces[faces.active].center
    return carried_normal(obj.matrix_world, normal)[:], (obj.matrix_world @ point)[:]


def carried_normal(matrix: Matrix, normal: Vector) -> Vector:
    """The unit normal of a plane that the matrix has moved, even if the matrix is flat."""
    # These are the cofactors. Blender 4's own `adjugated` is wrong for a 3x3 matrix.
    x, y, z = (matrix.col[axis].xyz for axis in range(3))
    cofactors: Any = y.cross(z), z.cross(x), x.cross(y)
    return (Matrix(cofactors).transposed() @ normal).normalized()
