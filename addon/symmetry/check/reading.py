"""Objects as figures: what each shows, with its instances, whether it is hidden or not."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from typing import Any

import numpy as np
from bpy.types import Mesh, Object

from ....core.maths.linalg import Matrix
from ....core.scene.marks import marked_shape
from ....core.symmetry.orbits import Owner
from ...access import collider_settings
from ...mirror.bake.kinds import kind_of
from ...scene.geometry import (
    MESH_LIKE,
    Piece,
    array_of,
    evaluated_pieces,
    makes_instances,
    mesh_of,
    positions,
)
from ...scene.matrices import SceneMatrices, rows
from ...scene.relations import instance_members, instanced_collection, with_instanced
from ...scene.stage import LiveStage, Stage, staged
from ..stored.sources import is_one_of_a_kind
from .figures import Geometry, Placed

_SHAPED = MESH_LIKE | {"CURVES", "POINTCLOUD", "GPENCIL", "GREASEPENCIL"}
SURFACE = "surface"
_BOX = np.array([(x, y, z) for x in (-1, 1) for y in (-1, 1) for z in (-1, 1)], float)


def figures_of(objects: list[Object], frame: int | None = None) -> dict[Object, list[Placed]]:
    """As the scene stands, or on another frame. An object with NaN in it gets none."""
    reader = _Reader(with_instanced(objects), frame)
    return {obj: reader.figures(obj) for obj in objects}


class _Reader:
    def __init__(self, objects: set[Object], frame: int | None) -> None:
        self._point = Geometry(np.zeros((1, 3)))
        self._aim = Geometry(np.array([(0, 0, 0), (0, 0, -1.0)]))
        self._box = Geometry(_BOX)
        self._meshes: dict[Mesh, Geometry] = {}
        self._pieces: dict[Object, list[Piece]] = {}
        self._matrices: Any = SceneMatrices(objects if frame is None else ())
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

    def figures(self, obj: Object) -> list[Placed]:
        world = self._matrices.world(obj)
        parts = list(self._parts(obj, world))
        if instanced_collection(obj):
            members = [(path[-1], at) for path, at in instance_members(obj, world, self._matrices)]
            carrying = {member.parent for member, _ in members}
            parts = [
                part
                for member, at in members
                if not (is_one_of_a_kind(member) or only_steers(member, carrying))
                for part in self._parts(member, at)
                if not instanced_collection(member)
            ] or parts
        role = obj.hide_render, marked_shape(obj.name), collider_settings(obj).shape
        figures = [Placed(Owner(obj.name, kind, role), shape, at) for kind, shape, at in parts]
        return figures if np.isfinite([figure.box for figure in figures]).all() else []

    def _parts(self, obj: Object, world: Matrix) -> Iterator[tuple[str, Geometry, np.ndarray]]:
        matrix, pieces = np.array(world), []
        if obj in self._pieces:
            own = self._matrices.world(obj)
            onto = np.eye(4) if own == world else matrix @ np.linalg.pinv(own)
            pieces = [(piece.data, onto @ piece.matrix) for piece in self._pieces[obj]]
        elif isinstance(mesh := obj.data, Mesh):
            if mesh not in self._meshes:
                self._meshes[mesh] = _mesh_geometry(mesh)
            pieces = [(self._meshes[mesh], matrix)]
        elif obj.type == "META":  # Its surface is sampled on a grid, which no symmetry keeps.
            pieces = [(Geometry(array_of(getattr(obj.data, "elements"), "co")), matrix)]  # noqa: B009
        filled = [(SURFACE, shape, at) for shape, at in pieces if len(shape.samples)]
        yield from filled or [self._marker(obj, matrix)]

    def _marker(self, obj: Object, matrix: np.ndarray) -> tuple[str, Geometry, np.ndarray]:
        kind = f"{obj.type} {getattr(obj.data, 'type', '')}"
        if obj.type in ("CAMERA", "SPEAKER") or kind in ("LIGHT SPOT", "LIGHT AREA"):
            length = np.linalg.norm(matrix[:3, 2]) or 1.0
            return kind, self._aim, matrix @ np.diag([1, 1, 1 / length, 1])
        if obj.type == "EMPTY" and obj.empty_display_type == "CUBE":
            return kind, self._box, matrix @ np.diag([*[obj.empty_display_size] * 3, 1])
        return kind, self._point, matrix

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
    return obj in parents and not instanced_collection(obj) and obj.empty_display_type != "CUBE"


def _needs_evaluating(obj: Object) -> bool:
    mesh = obj.data
    if not isinstance(mesh, Mesh):
        return obj.type in _SHAPED and obj.type != "META"
    deformed = obj.modifiers or mesh.shape_keys or obj.parent_type in ("ARMATURE", "LATTICE")
    return bool(deformed or mesh.is_editmode or makes_instances(obj))


def _evaluated_geometry(evaluated: Object) -> Geometry:
    with mesh_of(evaluated) as mesh:
        if mesh:
            return _mesh_geometry(mesh)
    shaped = evaluated.type in _SHAPED - MESH_LIKE
    return Geometry(kind_of(evaluated).surface(evaluated).points if shaped else np.empty((0, 3)))


def _mesh_geometry(mesh: Mesh) -> Geometry:
    vertices = positions(mesh)
    if not len(mesh.polygons):
        return Geometry(vertices)
    corners = array_of(mesh.loops, "vertex_index", 1, np.int32)
    starts = array_of(mesh.polygons, "loop_start", 1, np.int32)
    sizes = np.diff(starts, append=len(corners))
    return Geometry(
        vertices, np.add.reduceat(vertices[corners], starts) / sizes[:, None], corners, starts
    )
