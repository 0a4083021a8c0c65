"""Mirroring objects that a location and Euler angles place, by the thousand."""

from collections.abc import Container, Mapping, Sequence
from functools import lru_cache, partial
from typing import Any

import bpy
import numpy as np
from bpy.types import Object
from mathutils import Euler
from mathutils import Matrix as BlenderMatrix

from ...core.maths.axes import similarity_of
from ...core.maths.linalg import FLIP_X, Matrix, chain, linear_part
from ..scene.geometry import array_of
from .journal import Journal

Pose = tuple[Sequence[float], Sequence[float], Any]
"""A location, Euler angles and their order, of an object with a positive scale and no deltas."""

_NO_DELTAS = ((0, 0, 0), (0, 0, 0), (1, 1, 1))


def pose_of(obj: Object) -> Pose | None:
    deltas = obj.delta_location[:], obj.delta_rotation_euler[:], obj.delta_scale[:]
    if deltas != _NO_DELTAS or len(obj.rotation_mode) != 3 or min(obj.scale[:]) <= 0:
        return None
    return obj.location[:], obj.rotation_euler[:], obj.rotation_mode


def finite_poses(objects: Container[Object]) -> dict[Object, Pose]:
    """Of those that have one. The whole file is read, as one call for all costs next to nothing."""
    read = partial(array_of, bpy.data.objects)
    location, angles, scale = map(read, ("location", "rotation_euler", "scale"))
    deltas = np.hstack([read(f"delta_{key}") for key in ("location", "rotation_euler", "scale")])
    sound = np.isfinite(np.hstack([location, angles, scale])).all(1) & (scale > 0).all(1)
    sound &= (deltas == np.ravel(_NO_DELTAS)).all(1)
    table = zip(bpy.data.objects, sound.tolist(), location.tolist(), angles.tolist(), strict=True)
    return {
        obj: (place, turn, mode)
        for obj, is_sound, place, turn in table
        if is_sound and obj in objects and len(mode := obj.rotation_mode) == 3
    }


@lru_cache(maxsize=8)
def turn_of(mirror: Matrix) -> BlenderMatrix | None:
    """The rotation that is left of a rigid mirror once X is flipped. None for other matrices."""
    turn = chain(linear_part(mirror), FLIP_X)
    found = similarity_of(turn)
    return BlenderMatrix(turn).to_3x3() if found and found[1:] == (1.0, False) else None


def mirror_poses(journal: Journal, poses: Mapping[Object, Pose], mirror: Matrix) -> None:
    """For unkeyed roots whose X is flipped, and a rigid mirror."""
    (a, b, c, d), (e, f, g, h), (i, j, k, m), _ = mirror
    turn = turn_of(mirror)
    turning = turn and not turn.is_identity
    journal.on_failure(partial(_restore, poses))
    for obj, ((x, y, z), (about_x, about_y, about_z), mode) in poses.items():
        angles = Euler((about_x, 0.0 - about_y, 0.0 - about_z), mode)
        if turn and turning:
            angles = (turn @ angles.to_matrix()).to_euler(mode, angles)
        obj.location = (
            a * x + b * y + c * z + d,
            e * x + f * y + g * z + h,
            i * x + j * y + k * z + m,
        )
        obj.rotation_euler = angles


def _restore(poses: Mapping[Object, Pose]) -> None:
    for obj, (location, angles, _) in poses.items():
        obj.location, obj.rotation_euler = location, angles
