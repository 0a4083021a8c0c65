"""Objects as figures: what each shows, with its instances, whether it is hidden or not."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, suppress
from itertools import product
from math import hypot
from typing import Any, NamedTuple

import numpy as np
from bpy.types import Mesh, Object

from ....core.errors import GeometryError
from ....core.maths.linalg import Matrix, as_matrix, chain, column, diagonal, inverse, is_finite
from ....core.scene.marks import says_spawn
from ....core.solid import mesh as core_mesh
from ....core.symmetry.orbits import Owner
from ....core.symmetry.placed import AIM, POINT, point_mesh
from ....core.symmetry.traits import LAMP, SURFACE, Traits
from ...mirror.bake.kinds import kind_of
from ...mirror.signs import is_sign, reversals_of
from ...scene.geometry import (
    MESH_LIKE,
    Piece,
    array_of,
    evaluated_pieces,
    makes_instances,
    mesh_of,
    positions,
    transformed,
)
from ...scene.matrices import SceneMatrices, rows
from ...scene.relations import instance_members, instanced_collection, with_instanced
from ...scene.stage import LiveStage, Stage, staged
from ..stored.sources import is_one_of_a_kind
from .figures import ArrayMesh, ArrayPlaced
from .traits import TraitReader

_SHAPED = MESH_LIKE | {"CURVES", "POINTCLOUD", "GPENCIL", "GREASEPENCIL"}
_BOX = point_mesh(*product((-1.0, 1.0), (-1.0, 1.0), (-1.0, 1.0)))
# Text is its place, the top of its letters and its front: each side may have its own words.
_TEXT = point_mesh((0.0, 0.0, 0.0), (0.0, 1.0, 0.0), (0.0, 0.0, 0.25))
_NOTHING = ArrayMesh(np.empty((0, 3)))
_NOT_FINITE = ArrayMesh(np.zeros((1, 3)))


class _Part(NamedTuple):
    kind: str
    mesh: core_mesh.Mesh
    matrix: Matrix
    traits: Traits


def figures_of(
    objects: list[Object], frame: int | None = None, forward: str = "Y"
) -> dict[Object, list[ArrayPlaced]]:
    """As the scene stands, or on another frame. An object with NaN in it gets none."""
    reader = _Reader(with_instanced(objects), frame, forward)
    return {obj: reader.figures(obj) for obj in objects}


class _Reader:
    def __init__(self, objects: set[Object], frame: int | None, forward: str) -> None:
        self._traits = TraitReader(forward)
        self._meshes: dict[Mesh, ArrayMesh] = {}
        self._pieces: dict[Object, list[Piece]] = {}
        self._matrices: Any = SceneMatrices(objects if frame is None else ())
        self._reversals = _own_reversals([o for o in objects if o.type != "FONT" and is_sign(o)])
        evaluated = [obj for obj in objects if _needs_evaluating(obj)]
        shown = {obj for obj in evaluated if frame is None and obj.visible_get()}
        if shown:
            self._read_pieces(LiveStage(shown), shown)
        hidden = [obj for obj in evaluated if obj not in shown]
        with ExitStack() as cleanup:
            if hidden or frame is not None:
                stage = cleanup.enter_context(staged(hidden if frame is None else objects))
                stage.evaluate(frame)
                self._read_pieces(stage, hidden)
                if frame is not None:
                    self._matrices = _Posed(stage)

    def figures(self, obj: Object) -> list[ArrayPlaced]:
        world = self._matrices.world(obj)
        parts = self._parts(obj, world, obj)
        if instanced_collection(obj):
            members = [(path[-1], at) for path, at in instance_members(obj, world, self._matrices)]
            carrying = {member.parent for member, _ in members}
            parts = [
                part
                for member, at in members
                if not (is_one_of_a_kind(member) or only_steers(member, carrying))
                if not instanced_collection(member)
                for part in self._readable(member, at, self._parts(member, at, obj))
            ] or parts
        if any(part.mesh is _NOT_FINITE or not is_finite(part.matrix) for part in parts):
            return []
        name = obj.name
        return [
            ArrayPlaced(Owner(name, kind, traits.uses, traits=traits), mesh, matrix)
            for kind, mesh, matrix, traits in self._readable(obj, world, parts)
        ]

    def _parts(self, obj: Object, world: Matrix, holder: Object) -> list[_Part]:
        if obj.type == "FONT":
            size = getattr(obj.data, "size", 1.0)
            matrix = chain(world, diagonal(size, size, size))
            return [_Part("text", _TEXT, matrix, self._traits.of_surface(obj, holder))]
        if pieces := [piece for piece in self._pieces_of(obj, world) if len(piece[0].points)]:
            traits = self._traits.of_surface(obj, holder)
            return [_Part(SURFACE, mesh, matrix, traits) for mesh, matrix in pieces]
        return [_Part(*_marker(obj, world), self._traits.of_marker(obj, holder))]

    def _pieces_of(self, obj: Object, world: Matrix) -> Iterator[tuple[ArrayMesh, Matrix]]:
        if obj in self._pieces:
            own = self._matrices.world(obj)
            onto = None if own == world else as_matrix(world @ np.linalg.pinv(own))
            for piece in self._pieces[obj]:
                yield piece.data, chain(onto, piece.matrix) if onto else piece.matrix
        elif isinstance(mesh := obj.data, Mesh):
            if mesh not in self._meshes:
                self._meshes[mesh] = _mesh_geometry(mesh)
            yield self._meshes[mesh], world
        elif obj.type == "META":  # Its surface is sampled on a grid, which no symmetry keeps.
            yield _checked(array_of(getattr(obj.data, "elements"), "co")), world  # noqa: B009

    def _readable(self, obj: Object, world: Matrix, parts: list[_Part]) -> list[_Part]:
        """A sign's points count together with those of the sign turned back to front."""
        if obj not in self._reversals or any(part.mesh is _NOT_FINITE for part in parts):
            return parts
        reversal, back = self._reversals[obj], as_matrix(np.linalg.pinv(world))
        own = [transformed(np.array(p.mesh.triangles.points), chain(back, p.matrix)) for p in parts]
        points = np.concatenate([*own, *(transformed(each, reversal) for each in own)])
        axes = tuple(axis for axis in range(3) if reversal[axis][axis] > 0.999)
        uses = frozenset[str]().union(*(part.traits.uses for part in parts))
        return [_Part("sign", _checked(points), world, Traits(uses, axes=axes, is_aimed=True))]

    def _read_pieces(self, stage: Stage, objects: Iterable[Object]) -> None:
        actors = {obj: stage.actors[obj] for obj in objects}
        self._pieces |= evaluated_pieces(stage.depsgraph, actors, _evaluated_geometry)


class _Posed:
    """Stands for SceneMatrices, on the frame that a stage was on."""

    def __init__(self, stage: Stage) -> None:
        self.world = {obj: rows(stage.evaluated(obj).matrix_world) for obj in stage.actors}.get

    def prepare(self, _objects: Iterable[Object]) -> None:
        """All are known."""


def only_steers(obj: Object, parents: set[Object | None]) -> bool:
    """It shows in what it carries or deforms, and not by itself."""
    if obj.type != "EMPTY":
        return obj.type in ("ARMATURE", "LATTICE")
    is_plain = not instanced_collection(obj) and obj.empty_display_type != "CUBE"
    return obj in parents and is_plain and not says_spawn(obj.name)


def _marker(obj: Object, world: Matrix) -> tuple[str, core_mesh.Mesh, Matrix]:
    kind = LAMP if obj.type == "LIGHT" else obj.type
    is_aimed_light = kind == LAMP and getattr(obj.data, "type", "") in ("SPOT", "AREA")
    if is_aimed_light or kind in ("CAMERA", "SPEAKER"):
        return kind, AIM, chain(world, diagonal(1.0, 1.0, 1 / (hypot(*column(world, 2)) or 1.0)))
    if kind == "EMPTY" and obj.empty_display_type == "CUBE":
        return kind, _BOX, chain(world, diagonal(*[obj.empty_display_size] * 3))
    return kind, POINT, world


def _own_reversals(signs: list[Object]) -> dict[Object, Matrix]:
    """For each, in its own axes, the mirror that turns it back to front where it stands."""
    matrices, found = SceneMatrices(signs), {}
    for sign, (flip, shift) in reversals_of(signs, matrices).items():
        world = matrices.world(sign)
        with suppress(GeometryError):  # With a scale of zero there is nothing to read.
            found[sign] = chain(inverse(world), shift, world, flip)
    return found


def _needs_evaluating(obj: Object) -> bool:
    mesh = obj.data
    if not isinstance(mesh, Mesh):
        return obj.type in _SHAPED and obj.type not in ("META", "FONT")
    deformed = obj.modifiers or mesh.shape_keys or obj.parent_type in ("ARMATURE", "LATTICE")
    return bool(deformed or mesh.is_editmode or makes_instances(obj))


def _evaluated_geometry(evaluated: Object) -> ArrayMesh:
    with mesh_of(evaluated) as mesh:
        if mesh:
            return _mesh_geometry(mesh)
    if evaluated.type not in _SHAPED - MESH_LIKE:
        return _NOTHING
    return _checked(kind_of(evaluated).surface(evaluated).points)


def _mesh_geometry(mesh: Mesh) -> ArrayMesh:
    return _checked(positions(mesh), array_of(mesh.loop_triangles, "vertices", 3, np.int32))


def _checked(points: np.ndarray, *corners: np.ndarray) -> ArrayMesh:
    return ArrayMesh(points, *corners) if np.isfinite(points).all() else _NOT_FINITE
