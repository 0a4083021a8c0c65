"""Where an object stands by its channels alone, which needs no evaluation and no frame."""

from collections.abc import Mapping

import numpy as np
from bpy.types import Object

from ...scene.animation import animated_paths
from ...scene.matrices import rows

SAME = np.eye(4)
_CHANNELS = ("location", "rotation_", "scale", "delta_")


def is_keyed(obj: Object) -> bool:
    return any(path.startswith(_CHANNELS) for path in animated_paths(obj))


def resting_world(
    obj: Object | None, stand_ins: Mapping[Object, Object] = {}, with_keys: bool = False
) -> np.ndarray:
    """Its world matrix but for keys, constraints and bones, so the same on every frame.

    `stand_ins` take the place of some of its ancestors.
    """
    world = SAME
    while obj:
        if with_keys or not is_keyed(obj):
            world = np.array(rows(obj.matrix_basis)) @ world
        if parent := obj.parent:
            world = np.array(rows(obj.matrix_parent_inverse)) @ world
        obj = parent and stand_ins.get(parent, parent)
    return world.astype(np.float32).astype(float)  # As it is stored.


def placed(points: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    return points @ matrix[:3, :3].T + matrix[:3, 3]
