"""Whether a scene is 2D or 3D, from a sample of its colliders."""

from collections.abc import Callable, Sequence
from contextlib import closing

import numpy as np
from bpy.types import Object

from ....core.maths.linalg import Matrix, Vec3, column
from ....core.progress import Steps
from ....core.scene.marks import says_spawn
from ....core.solid.boxes import Box
from ..geometry import transformed
from ..matrices import SceneMatrices
from .models import Model
from .patterns import Pattern, Reading

_SAMPLE = 200


class BoxMaker:
    """Takes a `ColliderMaker`'s place, and notes only where each mesh lies."""

    def __init__(self) -> None:
        self.boxes: list[Box] = []

    def add(
        self,
        reading: Reading,
        owner: Object,
        source: Object,
        part: str,
        kind: str,
        model: Model | None,
        world: Matrix,
    ) -> None:
        # An empty is drawn as a cube or a sphere in a 2D level too, so only its place counts.
        if model is None or kind == "POINT" or not len(model.triangles) + len(model.loose_edges):
            self.boxes.append(column(world, 3) * 2)
        elif np.isfinite(points := transformed(model.points, world)).all():
            self.boxes.append((*points.min(0).tolist(), *points.max(0).tolist()))

    def repeat(
        self, reading: Reading, pattern: Pattern, owner: Object, part: str, origin: Vec3
    ) -> None:
        raise NotImplementedError("it gives no pattern to repeat")

    def sample(
        self,
        objects: Sequence[Object],
        counted: Callable[[Sequence[Object]], list[Object]],
        read: Callable[[list[Object]], Steps[object]],
    ) -> Steps[bool]:
        """Spread over all the objects. True if it took in every collider."""
        stride = len(objects) // _SAMPLE + 1
        for start in range(stride):
            with closing(read(counted(objects[start::stride]))) as steps:
                for _ in steps:
                    if len(self.boxes) > _SAMPLE:
                        return False
            yield start / stride
        return True


def spawn_points(objects: Sequence[Object], matrices: SceneMatrices) -> list[Vec3]:
    spawns = [obj for obj in objects if obj.type == "EMPTY" and says_spawn(obj.name)]
    return [column(matrices.world(obj), 3) for obj in spawns]
