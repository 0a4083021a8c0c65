"""The meshes that objects show: their own, and those of their instances. Hidden ones too."""

from collections.abc import Callable, Iterable, Iterator
from typing import cast

import bpy
from bpy.types import Mesh, Object

from ...core.maths.linalg import Matrix, chain, determinant, inverse
from ...core.scene.collider import PART_SEPARATOR
from .geometry import MESH_LIKE, Piece, evaluated_pieces, makes_instances, mesh_of
from .matrices import SceneMatrices
from .stage import staged


def is_as_stored(obj: Object) -> bool:
    """Whether its mesh can be read as it is, with no need to evaluate it."""
    mesh = obj.data
    if type(mesh) is not Mesh or obj.modifiers or obj.instance_type != "NONE":
        return False
    return not (
        mesh.shape_keys
        or mesh.is_editmode
        or (obj.parent and obj.parent_type in ("ARMATURE", "LATTICE"))
    )


class Pieces:
    """Serves one pass over a scene that does not change meanwhile."""

    def __init__(
        self,
        matrices: SceneMatrices,
        read_stored: Callable[[Object, Mesh], object],
        read_evaluated: Callable[[Object, Mesh | None], object],
    ) -> None:
        """What the two make of a mesh is a piece's data. With None, there is no piece."""
        self._matrices, self._read_stored, self._read = matrices, read_stored, read_evaluated
        self._evaluated: dict[Object, list[Piece]] = {}

    def evaluate(self, objects: Iterable[Object]) -> None:
        """Name them all at once, so that hidden ones share one stage."""
        needed = [
            obj
            for obj in objects
            if (obj.type in MESH_LIKE or makes_instances(obj))
            and not (is_as_stored(obj) or obj in self._evaluated)
        ]
        shown = {obj: obj for obj in needed if obj.visible_get()}
        if shown:
            depsgraph = bpy.context.evaluated_depsgraph_get()
            self._evaluated |= evaluated_pieces(depsgraph, shown, self._data_of)
        if len(shown) < len(needed):
            with staged(obj for obj in needed if obj not in shown) as stage:
                stage.evaluate()
                self._evaluated |= evaluated_pieces(stage.depsgraph, stage.actors, self._data_of)

    def of(self, obj: Object, world: Matrix) -> list[Piece]:
        """As they are when it stands at `world`. Its own surface has no `source`."""
        if is_as_stored(obj):
            data = self._read_stored(obj, cast(Mesh, obj.data))
            return [Piece(data, world)] if data else []
        pieces = [piece for piece in self._placed(obj, world) if piece.data]
        # The surface of a curve or text is listed as its one instance.
        if len(pieces) == 1 and pieces[0].source == obj and obj.type != "MESH":
            return [pieces[0]._replace(source=None)]
        return pieces

    def _placed(self, obj: Object, world: Matrix) -> Iterator[Piece]:
        for piece in self._evaluated.get(obj, ()):
            own = self._matrices.world(obj)
            if piece.source is None:
                yield piece._replace(matrix=world)
            elif world == own or not abs(determinant(own)) > 0:
                yield piece
            else:
                yield piece._replace(matrix=chain(world, inverse(own), piece.matrix))

    def _data_of(self, evaluated: Object) -> object:
        with mesh_of(evaluated) as mesh:
            return self._read(evaluated, mesh)


def instance_part(part: str, source: Object, index: int) -> str:
    """The part that a piece is, below the part of its object."""
    name = f"{source.name} #{index + 1}"
    return part + PART_SEPARATOR + name if part else name
