"""Making colliders. Linked duplicates that differ only in name and position share one pattern."""

from dataclasses import dataclass, field
from math import isfinite
from time import perf_counter
from typing import NamedTuple

from bpy.types import Object

from ....core.errors import GeometryError
from ....core.flat.outline.placing import shifted
from ....core.flat.shapes import Point
from ....core.maths.linalg import Matrix, Vec3, column
from ....core.scene.collider import Collider, label_of
from ....core.scene.findings import Finding
from ....core.scene.physics import Physics
from ....core.solid.solids import capsule_between
from ....core.solid.vectors import ZERO
from ...access import collider_settings, present
from ..relations import instanced_collection
from .bodies import body_and_physics, body_part
from .marks import Marks
from .models import Fit, Model, Models
from .options import Options
from .physics import PHYSICS, is_compound, physics_shape

_POINT = capsule_between(ZERO, ZERO, 0.0)
_STRETCHED = (
    "is a circle under non-uniform scale: it is checked as an ellipse, but engines keep it round"
)
_INSIDE_OUT = (
    "is closed but inside out, so an engine lets bodies in and not out; "
    "unless it is a room, recalculate its normals"
)


@dataclass(slots=True)
class Reading:
    colliders: list[Collider]
    problems: tuple[Finding, ...] = ()
    warnings: tuple[str, ...] = ()
    seconds: float = field(default=0.0, compare=False)
    """What it took to work out its shapes."""


class Pattern(NamedTuple):
    """All of a collider but its name and position."""

    fit: Fit
    layer: str
    body: str
    physics: Physics
    warnings: tuple[str, ...]


class ColliderMaker:
    def __init__(self, options: Options, marks: Marks, models: Models) -> None:
        self._options, self._marks, self._models = options, marks, models
        self._axes, self._error = options.axes, options.rules.tolerance / 4
        self._solid_axes = options.axes if options.space == "SOLID" else None
        self._groups_bodies = options.bodies_by_parent or options.colliders == PHYSICS

    def add(
        self,
        reading: Reading,
        owner: Object,
        source: Object,
        part: str,
        kind: str,
        model: Model | None,
        world: Matrix,
    ) -> Pattern | None:
        """Adds a collider and returns its pattern, or adds the problem that prevents it."""
        origin, started = column(world, 3), perf_counter()
        try:
            if not isfinite(sum(origin)):
                raise GeometryError("its transform holds NaN or infinity")
            pattern = self._pattern(owner, source, part, kind, model, world)
            self.repeat(reading, pattern, owner, part, origin)
        except GeometryError as error:
            message = f'"{label_of(owner.name, part)}" cannot be read: {error}'
            reading.problems += (Finding("bad_collider", (owner.name,), message),)
            return None
        reading.seconds += perf_counter() - started
        return pattern

    def repeat(
        self, reading: Reading, pattern: Pattern, owner: Object, part: str, origin: Vec3
    ) -> None:
        (shape, (low, high), _, solid), layer, body, physics, warnings = pattern
        first, second, third = self._axes
        if self._groups_bodies and not body:
            body = self._body(owner, part)
        if self._options.as_game and not part:
            body, physics = self._in_game(owner, owner, "", body, physics)
        collider = Collider(
            owner.name,
            solid.moved(origin) if solid else shifted(shape, (origin[first], origin[second])),
            part,
            layer,
            body,
            None if solid else (low + origin[third], high + origin[third]),
            physics,
        )
        reading.colliders.append(collider)
        for warning in warnings:
            reading.warnings += (f'"{collider.label}" {warning}',)

    def _pattern(
        self,
        owner: Object,
        source: Object,
        part: str,
        kind: str,
        model: Model | None,
        world: Matrix,
    ) -> Pattern:
        if kind == PHYSICS and model:
            kind, model = physics_shape(source, model, self._models)
        if kind == "POINT":
            fit = Fit(Point((0, 0)), (0.0, 0.0), solid=_POINT if self._solid_axes else None)
        elif model:
            (a, b, c, _), (d, e, f, _), (g, h, i, _) = map(world.__getitem__, self._axes)
            fit = model.fit(kind, (a, b, c), (d, e, f), (g, h, i), self._error, self._solid_axes)
        else:
            raise GeometryError("it has no geometry")
        warnings = (_STRETCHED,) if fit.is_ellipse else ()
        if kind == "OUTLINE" and model and model.is_inside_out:
            warnings += (_INSIDE_OUT,)
        layer, body, physics = self._layer_and_body(owner, source, part)
        if self._options.as_game and part:
            body = body or (self._body(owner, part) if self._groups_bodies else "")
            body, physics = self._in_game(owner, source, part, body, physics)
        return Pattern(fit, layer, body, physics, warnings)

    def _in_game(
        self, owner: Object, source: Object, part: str, body: str, physics: Physics
    ) -> tuple[str, Physics]:
        """A prop is one body with its colliders, and Godot's -rigid lets it move."""
        prop, outer = self._marks.prop_of(source), self._marks.prop_of(owner)
        kind = self._marks.body_kind(prop)
        if joints := self._marks.joints.get(prop):
            physics = physics._replace(joints=joints)
        if part and not kind and (kind := self._marks.body_kind(outer)):
            name = outer.name
        elif part:
            name = label_of(owner.name, body_part(part, source, prop))
        else:
            name = prop.name
        return body or name, physics._replace(kind=kind) if kind else physics

    def _layer_and_body(self, owner: Object, source: Object, part: str) -> tuple[str, str, Physics]:
        layers, physics = self._options.layers, self._options.layer_physics
        number, layer = 0, ""
        if len(layers) > 1:
            number = collider_settings(source).layer_number or collider_settings(owner).layer_number
            layer = layers.get(number, layers[0])
        own = collider_settings(owner)
        if source == owner and not (own.own_bits or own.one_way or self._marks.body_above(owner)):
            return layer, "", physics.get(number, physics[0])
        return layer, *body_and_physics(owner, source, part, number, physics)

    def _body(self, owner: Object, part: str) -> str:
        if owner.rigid_body and is_compound(owner.parent):
            return present(owner.parent).name
        # The instances of a scatter are as many bodies; those of a collection are one.
        if self._options.bodies_by_parent and (not part or instanced_collection(owner)):
            return self._marks.body_name(owner)
        return ""
