"""Which of its own axes an object reverses to stay right-handed, and whether its mesh follows."""

from collections.abc import Iterable, Mapping

import numpy as np
from bpy.types import Mesh, Modifier, Object

from ...core.maths.linalg import FLIP_X, IDENTITY, Matrix
from ..scene.appearance import Look, difference
from ..scene.geometry import Piece, positions, transformed
from ..scene.relations import references
from ..scene.surfaces import data_surface
from .bake.kinds import kind_of
from .node_modifiers import ends_with_flip
from .request import FLIP_Y, Goal, Request
from .signs import Reversal

# Of a mesh's size. It only spares the full comparison, which is stricter.
_ROUGHLY = 1e-3


class Flips:
    def __init__(
        self, request: Request, objects: Iterable[Object], signs: Mapping[Object, Reversal]
    ) -> None:
        self._request, self._signs = request, signs
        self._verdicts: dict[tuple[Mesh, Matrix], bool] = {}
        self._steering: set[Object] = set()
        if request.forward != "X" and not request.share_meshes:
            return
        for obj in objects:
            found = references(obj) if obj.modifiers else ()
            self._steering.update(r.target for r in found if isinstance(r.holder, Modifier))
            if obj.parent and obj.parent_type != "OBJECT":
                self._steering.add(obj.parent)

    def of(self, obj: Object) -> Matrix:
        """The axis that it faces along is never the one reversed."""
        if obj in self._signs:
            return self._signs[obj].flip
        faces_x = self._request.forward == "X" and self._may_reverse_y(obj)
        return FLIP_Y if faces_x else FLIP_X

    def keeping_mesh(self, obj: Object) -> Matrix | None:
        """A flip that leaves its mesh as it is but for the texture, if there is one."""
        mesh = obj.data
        if not (self._request.share_meshes and isinstance(mesh, Mesh)):
            return None
        if mesh.shape_keys or obj.vertex_groups or ends_with_flip(obj):
            return None
        flips = [self.of(obj), *[FLIP_X, FLIP_Y] * self._may_reverse_y(obj)]
        return next((flip for flip in flips if self._is_own_image(mesh, flip)), None)

    def _may_reverse_y(self, obj: Object) -> bool:
        """The settings of modifiers, constraints and joints are mirrored along X only."""
        if obj.type in ("CAMERA", "LIGHT", "SPEAKER") or obj.constraints or obj in self._steering:
            return False
        if self._request.goal is Goal.POSE:
            return True
        bare = not (obj.modifiers or obj.rigid_body_constraint or kind_of(obj).flip_object)
        return bare and obj.type in ("EMPTY", "MESH")

    def _is_own_image(self, mesh: Mesh, flip: Matrix) -> bool:
        if (mesh, flip) not in self._verdicts:
            self._verdicts[mesh, flip] = _is_centered(mesh, flip) and _looks_alike(mesh, flip)
        return self._verdicts[mesh, flip]


def _is_centered(mesh: Mesh, flip: Matrix) -> bool:
    points = positions(mesh)
    if not len(points):
        return True
    gap = np.abs(transformed(points, flip).max(0) - points.max(0)).max()
    return bool(gap <= _ROUGHLY * np.abs(points).max())


def _looks_alike(mesh: Mesh, flip: Matrix) -> bool:
    look = Look(IDENTITY, [Piece(data_surface(mesh), IDENTITY)])
    return not difference(look, flip, look, any_split=True, textures=False)
