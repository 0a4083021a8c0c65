"""Reading objects as colliders: their own evaluated geometry, and that of their instances."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from math import isfinite
from typing import Any

import bpy
import numpy as np
from bpy.types import Mesh, Object

from ...core.collision.shapes import Point
from ...core.errors import GeometryError
from ...core.level.findings import PART_SEPARATOR, Collider, Finding, label_of
from ...core.level.names import is_collision_only
from ...core.linalg import IDENTITY, Matrix, chain, column, determinant, inverse
from ...core.outline.placing import shifted
from ..access import collider_settings, present
from ..scene.geometry import (
    MESH_LIKE,
    Piece,
    evaluated_pieces,
    makes_instances,
    mesh_of,
    transformed,
)
from ..scene.matrices import SceneMatrices
from ..scene.relations import instance_members, instanced_collection
from ..scene.stage import staged
from .marks import ROUND_EMPTIES, Marks
from .models import Fit, Model, Models
from .physics import PHYSICS, is_compound, physics_shape
from .rules import Options
from .solids.forms import POINT
from .solids.solid import place

Progress = Callable[[float], object]

_STRETCHED = (
    "is a circle under non-uniform scale: it is checked as an ellipse, but engines keep it round"
)
_INSIDE_OUT = (
    "is closed but inside out, so an engine lets bodies in and not out; "
    "unless it is a room, recalculate its normals"
)
_SHAPELESS = "is an empty, whose shape glTF does not carry, so Godot gives it none; use a mesh"


@dataclass(slots=True)
class Reading:
    colliders: list[Collider]
    problems: tuple[Finding, ...] = ()
    warnings: tuple[str, ...] = ()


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
        self, options: Options, marks: Marks, models: Models, matrices: SceneMatrices
    ) -> None:
        self._options, self._marks, self._models, self._matrices = options, marks, models, matrices
        self._axes, self._error = options.axes, options.rules.tolerance / 4
        self._solid_axes = options.axes if options.space == "SOLID" else None
        self._stored: dict[object, Model | None] = {}
        self._evaluated: dict[Object, list[Piece]] = {}

    def read(self, objects: Sequence[Object], progress: Progress | None = None) -> list[Reading]:
        readings = [Reading([]) for _ in objects]
        later = []
        for count, (obj, reading) in enumerate(zip(objects, readings, strict=True)):
            if progress and not count % 256:
                progress(count / len(objects))
            shape = self._marks.shape_of(obj)
            if not is_as_stored(obj):
                later.append((obj, shape, reading))
            elif shape:
                self._add(
                    reading, obj, obj, "", shape, self._stored_model(obj), self._matrices.world(obj)
                )
        members = {
            obj: list(instance_members(obj, self._matrices.world(obj), self._matrices))
            for obj, _, _ in later
            if instanced_collection(obj) and collider_settings(obj).shape != "NONE"
        }
        inside = {path[-1] for found in members.values() for path, _ in found}
        self._evaluate({obj for obj, shape, _ in later if shape or makes_instances(obj)} | inside)
        for obj, shape, reading in later:
            if obj in members:
                self._read_instancer(reading, obj, shape, members[obj])
            else:
                self._read_object(reading, obj, obj, "", shape, self._matrices.world(obj))
        return readings

    def _stored_model(self, obj: Object) -> Model | None:
        mesh: Any = obj.data
        if mesh not in self._stored:
            self._stored[mesh] = self._models.of_mesh(mesh)
        return self._stored[mesh]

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
    ) -> None:
        if collider_settings(obj).shape == "NONE":
            return
        if obj.type == "EMPTY" and shape:
            if is_collision_only(obj.name):
                reading.warnings += (f'"{obj.name}" {_SHAPELESS}',)
            is_round = shape == "CIRCLE" or (
                shape in ("OUTLINE", "HULL") and obj.empty_display_type in ROUND_EMPTIES
            )
            kind = "CIRCLE" if is_round else "HULL" if shape == "OUTLINE" else shape
            self._add(
                reading,
                owner,
                obj,
                part,
                kind,
                self._models.of_empty(obj.empty_display_size, is_round),
                world,
            )
            return
        pieces = [piece for piece in self._pieces(obj, world) if piece.data]
        for number, (model, matrix, source) in enumerate(pieces):
            if source is None or (source == obj and len(pieces) == 1 and obj.type != "MESH"):
                kind, label = shape, part
            else:
                kind, label = (
                    self._marks.shape_of(source, shape),
                    (part + PART_SEPARATOR) * bool(part) + f"{source.name} #{number + 1}",
                )
            if kind:
                self._add(reading, owner, source or obj, label, kind, model, matrix)
        # A metaball's surface belongs to the first of its family.
        if shape and not pieces and not (obj.type == "META" and "." in obj.name):
            self._add(reading, owner, obj, part, shape, None, world)

    def _read_instancer(
        self,
        reading: Reading,
        obj: Object,
        shape: str | None,
        members: list[tuple[tuple[Object, ...], Matrix]],
    ) -> None:
        if shape and collider_settings(obj).shape != "AUTO":
            # A shape chosen for the instancer is one collider round all that it shows.
            content = obj.instance_collection
            if content not in self._stored:
                inside = filter(_is_wanted, instance_members(obj, IDENTITY, self._matrices))
                pieces = [p for path, at in inside for p in self._pieces(path[-1], at) if p.data]
                self._stored[content] = _joined(pieces)
            self._add(
                reading, obj, obj, "", shape, self._stored[content], self._matrices.world(obj)
            )
            return
        for path, world in filter(_is_wanted, members):
            if self._marks.leaves_out((obj, *path[:-1])):
                continue
            inherited = shape
            for link in path[:-1]:
                inherited = self._marks.shape_of(link) or inherited
            if not instanced_collection(path[-1]):
                part = PART_SEPARATOR.join(link.name for link in path)
                self._read_object(
                    reading, obj, path[-1], part, self._marks.shape_of(path[-1], inherited), world
                )

    def _add(
        self,
        reading: Reading,
        owner: Object,
        source: Object,
        part: str,
        kind: str,
        model: Model | None,
        world: Matrix,
    ) -> None:
        first, second, third = self._axes
        (a, b, c, x), (d, e, f, y), (g, h, i, depth) = world[first], world[second], world[third]
        name = owner.name
        try:
            if not isfinite(x + y + depth):
                raise GeometryError("its transform holds NaN or infinity")
            if kind == PHYSICS and model:
                kind, model = physics_shape(source, model, self._models)
            if kind == "POINT":
                fit = Fit(Point((0, 0)), (0.0, 0.0), form=POINT if self._solid_axes else None)
            elif model:
                fit = model.fit(
                    kind, (a, b, c), (d, e, f), (g, h, i), self._error, self._solid_axes
                )
            else:
                raise GeometryError("it has no geometry")
            shape, span = shifted(fit.shape, (x, y)), (fit.span[0] + depth, fit.span[1] + depth)
        except GeometryError as error:
            label = label_of(name, part)
            message = f'"{label}" cannot be read: {error}'
            reading.problems += (Finding("bad_collider", (name,), message),)
            return
        layers, layer = self._options.layers, ""
        if len(layers) > 1:
            number = collider_settings(source).layer_number or collider_settings(owner).layer_number
            layer = layers.get(number, layers[0])
        solid = place(fit.form, column(world, 3)) if fit.form else None
        collider = Collider(name, shape, part, layer, self._body(owner, part), span, solid)
        reading.colliders.append(collider)
        if fit.is_ellipse:
            reading.warnings += (f'"{collider.label}" {_STRETCHED}',)
        if kind == "OUTLINE" and model and model.shell.is_inside_out:
            reading.warnings += (f'"{collider.label}" {_INSIDE_OUT}',)

    def _body(self, owner: Object, part: str) -> str:
        if self._options.colliders == PHYSICS and is_compound(owner.parent):
            return present(owner.parent).name
        # The instances of a scatter are as many bodies; those of a collection are one.
        if self._options.bodies_by_parent and (not part or instanced_collection(owner)):
            return self._marks.body_name(owner)
        return ""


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
