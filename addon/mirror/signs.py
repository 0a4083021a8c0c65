"""Signs: objects that a mirror puts in their new place, but must not make read backwards."""

from collections.abc import Iterable
from math import cos, radians
from typing import NamedTuple

import numpy as np
from bpy.types import Object

from ...core.maths.axes import tidied
from ...core.maths.linalg import FLIP_X, IDENTITY, Matrix, translation_matrix
from ..access import collider_settings, has_settings
from ..scene.animation import animated_paths
from ..scene.geometry import MESH_LIKE, mesh_of, positions, transformed
from ..scene.matrices import SceneMatrices
from ..scene.relations import instance_members
from ..scene.stage import staged

# How many times wider than deep a sign must be for its shape to tell which way it faces.
_FLAT = 2.0
_ALONG_AN_AXIS = cos(radians(10))


class Reversal(NamedTuple):
    """What turns a sign's mirror image back to front about its own middle."""

    flip: Matrix = FLIP_X
    """In its own axes."""
    shift: Matrix = IDENTITY
    """In the world, before the mirror. For an origin that is off its middle."""


def is_sign(obj: Object) -> bool:
    return obj.type == "FONT" or (has_settings(obj) and collider_settings(obj).keep_readable)


def reversals_of(signs: Iterable[Object], matrices: SceneMatrices) -> dict[Object, Reversal]:
    """Text keeps its origin, and changes its alignment instead."""
    found = dict.fromkeys(signs, Reversal())
    parts = {
        sign: [
            (sign, world := matrices.world(sign)),
            *((path[-1], at) for path, at in instance_members(sign, world, matrices)),
        ]
        for sign in found
        if sign.type != "FONT"
    }
    points = _points_of({obj for own in parts.values() for obj, _ in own if obj.type in MESH_LIKE})
    for sign, own in parts.items():
        if placed := [transformed(points[obj], at) for obj, at in own if obj in points]:
            found[sign] = _reversal(sign, np.array(own[0][1]), np.concatenate(placed))
    return found


def _points_of(objects: set[Object]) -> dict[Object, np.ndarray]:
    if not objects:
        return {}
    points = {}
    with staged(objects) as stage:
        stage.evaluate()
        for obj in objects:
            with mesh_of(stage.evaluated(obj)) as mesh:
                if mesh and mesh.vertices:
                    points[obj] = positions(mesh)
    return points


def _reversal(sign: Object, world: np.ndarray, points: np.ndarray) -> Reversal:
    axes = world[:3, :3]
    if not (np.isfinite(points).all() and np.linalg.det(axes)):
        return Reversal()
    # Constraints and keys can follow only a flip of X.
    fixed = sign.constraints or any("rotation" in path for path in animated_paths(sign))
    normal, along = _mirror_of(axes, 0) if fixed else _left_to_right(axes, points)
    flip = np.eye(4)
    flip[:3, :3] = np.linalg.inv(axes) @ (np.eye(3) - 2 * np.outer(along, normal)) @ axes
    reach = (points - world[:3, 3]) @ normal
    off_middle = float(reach.min() + reach.max())
    shift = translation_matrix(tuple((off_middle * along).tolist()))
    return Reversal(
        tidied(tuple(map(tuple, flip.round(12).tolist()))),
        shift if abs(off_middle) > 1e-5 * np.ptp(reach) else IDENTITY,
    )


def _mirror_of(axes: np.ndarray, index: int) -> tuple[np.ndarray, np.ndarray]:
    """What measures a point along one of its own axes, and that axis."""
    return np.linalg.inv(axes)[index], axes[:, index]


def _left_to_right(axes: np.ndarray, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The level direction in which it is widest, so that applying its rotation changes nothing."""
    units = axes / np.linalg.norm(axes, axis=0)
    level = points[:, :2] - points[:, :2].mean(0)
    (depth, width), directions = np.linalg.eigh(level.T @ level)
    if width <= _FLAT**2 * depth:
        return _mirror_of(axes, 1 if np.abs(units[2]).argmax() == 0 else 0)
    across = np.append(directions[:, 1], 0.0)
    agreement = np.abs(across @ units)
    if agreement.max() > _ALONG_AN_AXIS:
        return _mirror_of(axes, int(agreement.argmax()))
    return across, across
