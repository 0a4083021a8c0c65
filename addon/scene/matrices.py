"""Where objects really are. `matrix_world` is stale for any that Blender does not evaluate."""

from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from typing import Any

import bpy
import numpy as np
from bpy.types import Object, Scene

from ...core.maths.linalg import IDENTITY, Matrix, Vec3, chain, inverse
from ..access import current_layer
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


def unknown_lineage(obj: Object | None, known: Container[Object]) -> list[Object]:
    """The object and its ancestors, as far as they are not known, from the top down."""
    found = []
    while obj and obj not in known:
        found.append(obj)
        obj = obj.parent
    return found[::-1]


class NearestAbove:
    """Finds an object, or its nearest ancestor, that passes a test. Each is tested once."""

    def __init__(self, test: Callable[[Object], object]) -> None:
        self._test = test
        self._found: dict[Any, Object | None] = {None: None}

    def __call__(self, obj: Object | None) -> Object | None:
        if obj not in self._found:
            for link in unknown_lineage(obj, self._found):
                self._found[link] = link if self._test(link) else self._found[link.parent]
        return self._found[obj]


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
        self._bulk, self._bulk_index = np.empty((0, 3, 4)), {}
        """The first three rows of the matrices that were read in one call, and whose each is."""
        self._prepared: set[Object] = set()
        self.prepare(objects)

    @classmethod
    def of_scene(cls, scene: Scene) -> "SceneMatrices":
        """Reads all visible objects in one call, which is several times quicker."""
        matrices, objects = cls(), scene.objects
        flat = np.empty(len(objects) * 16, np.float32)
        objects.foreach_get("matrix_world", flat)
        matrices._bulk = flat.reshape(-1, 4, 4).transpose(0, 2, 1)[:, :3].astype(float)
        matrices._bulk_index = index = dict(zip(objects, range(len(objects)), strict=True))
        hidden = [obj for obj in index.keys() - _surely_visible() if not obj.visible_get()]
        for obj in hidden:
            del index[obj]
        matrices.prepare(hidden)
        return matrices

    def prepare(self, objects: Iterable[Object]) -> None:
        unknown = set()
        for obj in objects:
            links = unknown_lineage(obj, self._prepared)
            self._prepared.update(links)
            unknown.update(link for link in links if link not in self._worlds and needs_stage(link))
        if unknown:
            with staged(unknown) as stage:
                stage.evaluate()
                self._worlds |= {obj: rows(stage.evaluated(obj).matrix_world) for obj in unknown}

    def world(self, obj: Object) -> Matrix:
        if (known := self._worlds.get(obj)) is not None:
            return known
        # A hidden object follows from its parent, which may be hidden too, and so on far up.
        followers, link, above = [], obj, IDENTITY
        while link:
            if (known := self._evaluated_world(link)) is not None:
                above = self._worlds[link] = known
                break
            followers.append(link)
            link = link.parent
        for link in reversed(followers):
            above = self._worlds[link] = chain(above, parent_inverse(link), rows(link.matrix_basis))
        return above

    def _evaluated_world(self, obj: Object) -> Matrix | None:
        if obj in self._worlds:
            return self._worlds[obj]
        if obj in self._bulk_index:
            return (*map(tuple, self._bulk[self._bulk_index[obj]].tolist()), IDENTITY[3])
        if obj.visible_get():
            return rows(obj.matrix_world)
        if needs_stage(obj):
            self._prepared.discard(obj)
            self.prepare([obj])
        return self._worlds.get(obj)

    def stacked(self, objects: Sequence[Object]) -> np.ndarray:
        """The first three rows of each one's world matrix."""
        places = np.array([self._bulk_index.get(obj, -1) for obj in objects], int)
        stack = np.empty((len(objects), 3, 4))
        stack[places >= 0] = self._bulk[places[places >= 0]]
        if others := np.flatnonzero(places < 0).tolist():
            stack[others] = [self.world(objects[index])[:3] for index in others]
        return stack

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


def _surely_visible() -> list[Object]:
    """In one call, which needs a window that shows the view layer."""
    window: Any = bpy.context.window
    shown = window and window.view_layer == current_layer()
    return getattr(bpy.context, "visible_objects", []) if shown else []
