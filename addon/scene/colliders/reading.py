"""Reading objects as colliders: their own evaluated geometry, and that of their instances."""

from collections.abc import Iterable, Iterator, Sequence
from types import SimpleNamespace
from typing import Any

import bpy
import numpy as np
from bpy.types import Mesh, Object

from ....core.maths.linalg import IDENTITY, Matrix, Vec3, chain, determinant, inverse
from ....core.progress import Steps, portion
from ....core.scene.collider import PART_SEPARATOR
from ....core.scene.marks import is_collision_only
from ...access import collider_settings
from ..geometry import MESH_LIKE, Piece, evaluated_pieces, makes_instances, mesh_of, transformed
from ..matrices import SceneMatrices
from ..relations import instance_members, instanced_collection
from ..stage import staged
from .marks import ROUND_EMPTIES, Marks
from .models import Model, Models
from .options import Options
from .patterns import ColliderMaker, Pattern, Reading

_Waiting = tuple[Object, str | None, Reading]
"""An object that must be evaluated first, with its shape and the reading to fill."""

_REPEATS_PER_STEP = 512
# Past this distance rounding may collapse a shape, which only the full route reports.
_FAR = 1e9
_SHAPELESS = "is an empty, whose shape glTF does not carry, so Godot gives it none; use a mesh"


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


class Reader:
    """Serves one pass over a scene that does not change meanwhile."""

    def __init__(
        self,
        options: Options,
        marks: Marks,
        models: Models,
        matrices: SceneMatrices,
        meshes: dict[int, Model | None],
    ) -> None:
        """`meshes` holds those that are read and unchanged, by `session_uid`. It gains the rest."""
        self._marks, self._models, self._matrices = marks, models, matrices
        marks.forget_ancestors()
        self._maker = ColliderMaker(options, marks, models)
        self._add = self._maker.add
        self._meshes = meshes
        self._prefabs: dict[object, Model | None] = {}
        self._evaluated: dict[Object, list[Piece]] = {}

    def read(self, objects: Sequence[Object]) -> Steps[list[Reading]]:
        stored = [obj for obj in objects if is_as_stored(obj)]
        split = len(stored) / max(1, len(objects))
        found = yield from portion(self._read_stored(stored), 0, split)
        if len(stored) == len(objects):
            return found
        readings = dict(zip(stored, found, strict=True))
        waiting = [(o, self._marks.shape_of(o), Reading([])) for o in objects if o not in readings]
        yield from portion(self._read_evaluated(waiting), split, 1)
        readings |= {obj: reading for obj, _, reading in waiting}
        return [readings[obj] for obj in objects]

    def _read_stored(self, objects: list[Object]) -> Steps[list[Reading]]:
        """The first of each set of linked duplicates is worked out, and the others repeat it."""
        patterns: dict[tuple[object, ...], Pattern | None] = {}
        readings: list[Reading] = []
        shape_with, repeat = self._marks.shape_with, self._maker.repeat
        for obj, (turn, origin) in zip(objects, self._placements(objects), strict=True):
            readings.append(reading := Reading([]))
            settings = collider_settings(obj)
            shape = shape_with(obj, settings.shape)
            if not shape:
                continue
            body = (parent := obj.parent) and self._marks.body_above(parent)
            stored = () if type(settings) is SimpleNamespace else settings.items()
            key = obj.data, shape, turn, body, obj.rigid_body, *stored
            if origin and (pattern := patterns.get(key)):
                repeat(reading, pattern, obj, "", origin)
                if len(readings) % _REPEATS_PER_STEP:
                    continue
            else:
                model, world = self._stored_model(obj), self._matrices.world(obj)
                pattern = self._add(reading, obj, obj, "", shape, model, world)
                # An object that is a body of its own gives that body its name.
                patterns[key] = pattern if settings.body == "AUTO" else None
            yield len(readings) / len(objects)
        return readings

    def _placements(self, objects: list[Object]) -> Iterable[tuple[bytes, Vec3 | None]]:
        """Each one's rotation and scale as a key, and its origin if it may repeat another."""
        if len(objects) < 2:  # As while one is dragged.
            return [(b"", None)] * len(objects)
        worlds = self._matrices.stacked(objects)
        turns = np.ascontiguousarray(worlds[:, :, :3]).reshape(-1, 9).view("V72").ravel().tolist()
        origins: list[Vec3 | None] = list(zip(*worlds[:, :, 3].T.tolist(), strict=True))
        for index in np.flatnonzero(~(np.abs(worlds[:, :, 3]).max(1) < _FAR)).tolist():
            origins[index] = None
        return zip(turns, origins, strict=True)

    def _read_evaluated(self, waiting: list[_Waiting]) -> Steps[None]:
        self._matrices.prepare(obj for obj, _, _ in waiting)
        members = {
            obj: list(instance_members(obj, self._matrices.world(obj), self._matrices))
            for obj, _, _ in waiting
            if instanced_collection(obj) and collider_settings(obj).shape != "NONE"
        }
        inside = {path[-1] for found in members.values() for path, _ in found}
        self._evaluate({obj for obj, shape, _ in waiting if shape or makes_instances(obj)} | inside)
        for done, (obj, shape, reading) in enumerate(waiting):
            if obj in members:
                steps = self._read_instancer(reading, obj, shape, members[obj])
            else:
                steps = self._read_object(reading, obj, obj, "", shape, self._matrices.world(obj))
            yield from portion(steps, done / len(waiting), (done + 1) / len(waiting))

    def _stored_model(self, obj: Object) -> Model | None:
        mesh: Any = obj.data
        if mesh.session_uid not in self._meshes:
            self._meshes[mesh.session_uid] = self._models.of_mesh(mesh)
        return self._meshes[mesh.session_uid]

    def _evaluate(self, objects: set[Object]) -> None:
        def model_of(evaluated: Object) -> Model | None:
            with mesh_of(evaluated) as mesh:
                return self._models.of_mesh(mesh)

        needed = [
            o
            for o in objects
            if (o.type in MESH_LIKE or makes_instances(o)) and not is_as_stored(o)
        ]
        shown = {obj: obj for obj in needed if obj.visible_get()}
        if shown:
            self._evaluated |= evaluated_pieces(
                bpy.context.evaluated_depsgraph_get(), shown, model_of
            )
        if len(shown) < len(needed):
            with staged(obj for obj in needed if obj not in shown) as stage:
                stage.evaluate()
                self._evaluated |= evaluated_pieces(stage.depsgraph, stage.actors, model_of)

    def _pieces(self, obj: Object, world: Matrix) -> Iterator[Piece]:
        """Its own geometry and its instances, as they are when it stands at `world`."""
        if is_as_stored(obj):
            yield Piece(self._stored_model(obj), world)
        for piece in self._evaluated.get(obj, ()):
            own = self._matrices.world(obj)
            if piece.source is None:
                yield piece._replace(matrix=world)
            elif world == own or not abs(determinant(own)) > 0:
                yield piece
            else:
                yield piece._replace(matrix=chain(world, inverse(own), piece.matrix))

    def _read_object(
        self,
        reading: Reading,
        owner: Object,
        obj: Object,
        part: str,
        shape: str | None,
        world: Matrix,
    ) -> Steps[None]:
        if collider_settings(obj).shape == "NONE":
            return
        if obj.type == "EMPTY" and shape:
            self._read_empty(reading, owner, obj, part, shape, world)
            return
        pieces = [piece for piece in self._pieces(obj, world) if piece.data]
        for number, (model, matrix, source) in enumerate(pieces):
            if source is None or (source == obj and len(pieces) == 1 and obj.type != "MESH"):
                kind, label = shape, part
            else:
                kind = self._marks.shape_of(source, shape)
                label = (part + PART_SEPARATOR) * bool(part) + f"{source.name} #{number + 1}"
            if kind:
                self._add(reading, owner, source or obj, label, kind, model, matrix)
                yield (number + 1) / len(pieces)
        # A metaball's surface belongs to the first of its family.
        if shape and not pieces and not (obj.type == "META" and "." in obj.name):
            self._add(reading, owner, obj, part, shape, None, world)

    def _read_empty(
        self, reading: Reading, owner: Object, obj: Object, part: str, shape: str, world: Matrix
    ) -> None:
        """As the cube or the sphere that it is drawn as."""
        if is_collision_only(obj.name):
            reading.warnings += (f'"{obj.name}" {_SHAPELESS}',)
        drawn_round = obj.empty_display_type in ROUND_EMPTIES
        is_round = shape == "CIRCLE" or (shape in ("OUTLINE", "HULL") and drawn_round)
        kind = "CIRCLE" if is_round else "HULL" if shape == "OUTLINE" else shape
        model = self._models.of_empty(obj.empty_display_size, is_round)
        self._add(reading, owner, obj, part, kind, model, world)

    def _read_instancer(
        self,
        reading: Reading,
        obj: Object,
        shape: str | None,
        members: list[tuple[tuple[Object, ...], Matrix]],
    ) -> Steps[None]:
        if shape and collider_settings(obj).shape != "AUTO":
            # A shape chosen for the instancer is one collider round all that it shows.
            content = obj.instance_collection
            if content not in self._prefabs:
                inside = filter(_is_wanted, instance_members(obj, IDENTITY, self._matrices))
                pieces = [p for path, at in inside for p in self._pieces(path[-1], at) if p.data]
                self._prefabs[content] = _joined(pieces)
            self._add(
                reading, obj, obj, "", shape, self._prefabs[content], self._matrices.world(obj)
            )
            yield 1.0
            return
        for done, (path, world) in enumerate(filter(_is_wanted, members)):
            if self._marks.leaves_out((obj, *path[:-1])):
                continue
            inherited = shape
            for link in path[:-1]:
                inherited = self._marks.shape_of(link) or inherited
            if not instanced_collection(path[-1]):
                part = PART_SEPARATOR.join(link.name for link in path)
                kind = self._marks.shape_of(path[-1], inherited)
                steps = self._read_object(reading, obj, path[-1], part, kind, world)
                yield from portion(steps, done / len(members), (done + 1) / len(members))


def _is_wanted(member: tuple[tuple[Object, ...], Matrix]) -> bool:
    return all(collider_settings(link).shape != "NONE" for link in member[0])


def _joined(pieces: list[Piece]) -> Model | None:
    if not pieces:
        return None
    if len(pieces) == 1 and pieces[0].matrix == IDENTITY:
        return pieces[0].data
    starts = np.cumsum([0, *(len(piece.data.points) for piece in pieces)])
    return Model(
        np.concatenate([transformed(piece.data.points, piece.matrix) for piece in pieces]),
        np.concatenate(
            [piece.data.triangles + start for piece, start in zip(pieces, starts, strict=False)]
        ),
        np.concatenate(
            [piece.data.loose_edges + start for piece, start in zip(pieces, starts, strict=False)]
        ),
    )
