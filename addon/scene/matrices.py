"""Where objects really are. `matrix_world` is stale for any that Blender does not evaluate."""

from collections.abc import Iterable, Iterator
from itertools import repeat
from typing import Any

import numpy as np
from bpy.types import Object, Scene

from ...core.linalg import IDENTITY, Matrix, Vec3, chain, inverse
from .stage import staged


def rows(matrix: Any) -> Matrix:
    a, b, c, _ = matrix
    return a[:], b[:], c[:], IDENTITY[3]


def parent_inverse(obj: Object) -> Matrix:
    matrix = rows(obj.matrix_parent_inverse) if obj.parent else IDENTITY
    return IDENTITY if matrix == IDENTITY else matrix


def total_scale(obj: Object) -> Vec3:
    (x, y, z), (dx, dy, dz) = obj.scale[:], obj.delta_scale[:]
    return x * dx, y * dy, z * dz


def lineage(obj: Object | None) -> Iterator[Object]:
    """The object, its parent, and so on up."""
    while obj:
        yield obj
        obj = obj.parent


def follows_plainly(obj: Object) -> bool:
    """Whether its matrix is just its parent's, its parent inverse and its own channels."""
    parent = obj.parent
    return not obj.constraints and not (
        parent and (obj.parent_type != "OBJECT" or parent.type == "CURVE")
    )


def needs_stage(obj: Object) -> bool:
    """Whether only evaluating it, which Blender does not, can tell where it is."""
    return bool(obj.animation_data or not follows_plainly(obj)) and not obj.visible_get()


class SceneMatrices:
    """True matrices as of now. Name the objects up front, so that hidden ones share one stage."""

    def __init__(self, objects: Iterable[Object] = ()) -> None:
        self._worlds: dict[Object, Matrix] = {}
        self.prepare(objects)

    @classmethod
    def of_scene(cls, scene: Scene) -> "SceneMatrices":
        """Reads all visible objects in one call, which is several times quicker."""
        matrices, objects = cls(), scene.objects
        flat = np.empty(len(objects) * 16, np.float32)
        objects.foreach_get("matrix_world", flat)
        by_row = flat.reshape(-1, 4, 4).transpose(2, 1, 0)[:3].tolist()
        worlds = zip(*(zip(*row, strict=True) for row in by_row), repeat(IDENTITY[3]))
        hidden = []
        for obj, matrix in zip(objects, worlds, strict=False):
            if obj.visible_get():
                matrices._worlds[obj] = matrix
            else:
                hidden.append(obj)
        matrices.prepare(hidden)
        return matrices

    def prepare(self, objects: Iterable[Object]) -> None:
        unknown = {
            link
            for obj in objects
            for link in lineage(obj)
            if link not in self._worlds and needs_stage(link)
        }
        if unknown:
            with staged(unknown) as stage:
                stage.evaluate()
                self._worlds |= {obj: rows(stage.evaluated(obj).matrix_world) for obj in unknown}

    def world(self, obj: Object) -> Matrix:
        known = self._worlds.get(obj)
        if known is None:
            if obj.visible_get():
                known = rows(obj.matrix_world)
            elif needs_stage(obj):
                self.prepare([obj])
                return self._worlds[obj]
            else:
                above = self.world(obj.parent) if obj.parent else IDENTITY
                known = chain(above, parent_inverse(obj), rows(obj.matrix_basis))
            self._worlds[obj] = known
        return known

    def local(self, obj: Object) -> Matrix:
        """Relative to the parent object, as exporters write it."""
        if not obj.parent:
            return self.world(obj)
        if not follows_plainly(obj):
            try:
                return chain(inverse(self.world(obj.parent)), self.world(obj))
            except ValueError:
                pass  # A flat parent hides the rest; the channels are all there is to tell.
        return chain(parent_inverse(obj), rows(obj.matrix_basis))

    def anchor(self, obj: Object) -> Matrix:
        """The frame that the object hangs from: its parent's, or a bone's, vertex's or path's."""
        parent = obj.parent
        if parent is None:
            return IDENTITY
        if obj.parent_type == "BONE" and parent.pose and obj.parent_bone in parent.pose.bones:
            bone = parent.pose.bones[obj.parent_bone]
            tail = bone.matrix.copy()
            tail.translation = bone.tail
            return chain(
                self.world(parent),
                rows(bone.matrix_channel if bone.bone.use_relative_parent else tail),
            )
        if obj.constraints or follows_plainly(obj):
            return self.world(parent)
        return chain(self.world(obj), inverse(chain(parent_inverse(obj), rows(obj.matrix_basis))))
