"""Reading objects as colliders: their own evaluated geometry, and that of their instances."""

from collections.abc import Iterable, Sequence
from types import SimpleNamespace

import numpy as np
from bpy.types import Object

from ....core.maths.linalg import IDENTITY, Matrix, Vec3
from ....core.progress import Steps, portion
from ....core.scene.collider import PART_SEPARATOR
from ....core.scene.marks import is_collision_only
from ...access import collider_settings
from ..geometry import Piece, makes_instances, transformed
from ..matrices import SceneMatrices
from ..pieces import Pieces, instance_part, is_as_stored
from ..relations import instance_members, instanced_collection
from .layout import BoxMaker
from .marks import ROUND_EMPTIES, Marks
from .models import Model, Models
from .patterns import ColliderMaker, Pattern, Reading

_Waiting = tuple[Object, str | None, Reading]
"""An object that must be evaluated first, with its shape and the reading to fill."""

_REPEATS_PER_STEP = 512
# Past this distance rounding may collapse a shape, which only the full route reports.
_FAR = 1e9
_SHAPELESS = "is an empty, whose shape glTF does not carry, so Godot gives it none; use a mesh"


class Reader:
    """Serves one pass over a scene that does not change meanwhile."""

    def __init__(
        self,
        maker: ColliderMaker | BoxMaker,
        marks: Marks,
        models: Models,
        matrices: SceneMatrices,
        pieces: Pieces,
    ) -> None:
        self._marks, self._models, self._matrices, self._pieces = marks, models, matrices, pieces
        self._maker, self._add = maker, maker.add
        self._prefabs: dict[object, Model | None] = {}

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
                world = self._matrices.world(obj)
                model = next((piece.data for piece in self._pieces.of(obj, world)), None)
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
        wanted = {obj for obj, shape, _ in waiting if shape or makes_instances(obj)}
        self._pieces.evaluate(wanted | inside)
        for done, (obj, shape, reading) in enumerate(waiting):
            if obj in members:
                steps = self._read_instancer(reading, obj, shape, members[obj])
            else:
                steps = self._read_object(reading, obj, obj, "", shape, self._matrices.world(obj))
            yield from portion(steps, done / len(waiting), (done + 1) / len(waiting))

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
        pieces = self._pieces.of(obj, world)
        for number, (model, matrix, source) in enumerate(pieces):
            if source is None:
                kind, label = shape, part
            else:
                kind = self._marks.shape_of(source, shape)
                label = instance_part(part, source, number)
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
                pieces = [piece for path, at in inside for piece in self._pieces.of(path[-1], at)]
                self._prefabs[content] = _joined(pieces)
            self._add(
                reading, obj, obj, "", shape, self._prefabs[content], self._matrices.world(obj)
            )
            yield 1.0
            return
        for done, (path, world) in enumerate(filter(_is_wanted, members)):
            if self._marks.leaves_out((obj, *path[:-1])) or path[-1] in self._marks.cutters:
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
