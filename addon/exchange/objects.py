"""A level's colliders as new objects: a collection for each layer, and a parent for each body."""

from collections.abc import Mapping

import bpy
from bpy.types import Collection, Mesh, Object
from mathutils import Vector

from ...core.edit.notes import Note
from ...core.formats.conversion import tilt_of
from ...core.scene.collider import Collider
from ...core.scene.physics import BodyKind, Physics
from ...core.wording import printable
from ..access import editable_collider_settings, scene_settings
from ..check.wireframes import Axes, depth_of, lifted
from ..derived.duplicates import longest_name
from ..scene.colliders.bodies import physics_by_layer
from ..write.journal import Journal
from .meshes import Flat, flat_of, new_mesh
from .scene_rules import set_bits

_NAME_BYTES = longest_name()
_MOVING_CHOICES = {
    "CharacterBody": "CHARACTER",
    "KinematicBody": "CHARACTER",
    "RigidBody": "RIGID",
    "VehicleBody": "RIGID",
    "PhysicalBone": "RIGID",
}
_SHORTENED = "has a name that is too long for Blender, so its start is left out"
_NO_LAYER = "is on the default layer, as the scene has no room for more"
_ROUGH = "joins round parts or points with others, which one mesh can only come close to"


class Builder:
    """Its collection is in no scene yet, so that Blender has nothing to update meanwhile."""

    def __init__(self, journal: Journal, name: str, axes: Axes, layers: Mapping[str, int]) -> None:
        self._journal, self._axes, self._layers = journal, axes, layers
        self._layer_physics = physics_by_layer(scene_settings())
        self.collection = journal.made(bpy.data.collections.new(fitted_name(name)))
        self._homes = {"": self.collection}
        self._tiles: dict[tuple[str, float], tuple[Flat, Mesh]] = {}
        self.notes: list[Note] = []

    def add_collider(self, collider: Collider) -> Object:
        flat = flat_of(collider.shape)
        obj = self._new_object(collider.label, self._mesh(collider, flat), collider.layer)
        obj.location = lifted(flat.center, depth_of(collider), self._axes)
        if flat.angle:  # Seen with X to the right and Z up, Y points away.
            obj.rotation_euler[self._axes[2]] = -flat.angle if self._axes[2] == 1 else flat.angle
        self._set_up(obj, flat.fit, collider)
        if not flat.is_exact:
            self.notes.append(Note(obj.name, _ROUGH))
        return obj

    def add_body(self, members: list[tuple[Collider, Object]]) -> Object:
        """The body is an empty, unless one of its own shapes has its name."""
        first = members[0][0]
        namesakes = (o for c, o in members if c.label == c.body and not any(o.rotation_euler[:]))
        body = members[0][1] if not first.body else next(namesakes, None)
        if body is None:
            body = self._new_object(first.body, None, first.layer)
            body.location = sum((obj.location for _, obj in members), Vector()) / len(members)
            body.empty_display_size = first.size / 4
            editable_collider_settings(body).shape = "NONE"  # Whatever its name suggests.
        settings = editable_collider_settings(body)
        settings.body = _body_choice(first.physics)
        children = [(collider, obj) for collider, obj in members if obj != body]
        for collider, obj in children:
            obj.parent, obj.location = body, obj.location - body.location
            own = editable_collider_settings(obj)
            if settings.own_bits and not own.own_bits:
                set_bits(own, collider.physics)
        return body

    def _mesh(self, collider: Collider, flat: Flat) -> Mesh:
        """The cells of one tile share theirs. A list may name a tile wrongly, so it is compared."""
        thickness = abs(collider.span[1] - collider.span[0]) if collider.span else 0.0
        known = self._tiles.get((collider.tile, thickness))
        if known and flat.has_mesh_of(known[0]):
            return known[1]
        name = fitted_name(collider.tile or collider.label)
        mesh = self._journal.made(new_mesh(name, flat.rings, thickness, self._axes))
        if collider.tile:
            self._tiles.setdefault((collider.tile, thickness), (flat, mesh))
        return mesh

    def _set_up(self, obj: Object, fit: str, collider: Collider) -> None:
        settings, physics = editable_collider_settings(obj), collider.physics
        settings.shape = fit
        if collider.layer not in self._layers:
            self.notes.append(Note(obj.name, _NO_LAYER))
        if number := self._layers.get(collider.layer, 0):
            settings.layer_number = number
        usual = self._layer_physics[number]
        if (physics.layer_bits, physics.mask_bits) != (usual.layer_bits, usual.mask_bits):
            set_bits(settings, physics)
        if physics.one_way:
            settings.one_way = True
            settings.one_way_angle = tilt_of(physics.one_way, y_down=False)

    def _new_object(self, name: str, mesh: Mesh | None, layer: str) -> Object:
        obj = self._journal.made(bpy.data.objects.new(fitted_name(name), mesh))
        self._home(layer).objects.link(obj)
        if fitted_name(name) != printable(name):
            self.notes.append(Note(obj.name, _SHORTENED, warning=False))
        return obj

    def _home(self, layer: str) -> Collection:
        if layer not in self._homes:
            self._homes[layer] = self._journal.made(bpy.data.collections.new(fitted_name(layer)))
            self.collection.children.link(self._homes[layer])
        return self._homes[layer]


def fitted_name(name: str) -> str:
    """The end of a path tells more than its start."""
    name = printable(name)
    if len(name.encode()) <= _NAME_BYTES:
        return name
    return "…" + name.encode()[len("….001".encode()) - _NAME_BYTES :].decode(errors="ignore")


def _body_choice(physics: Physics) -> str:
    if physics.kind is BodyKind.MOVING:
        return _MOVING_CHOICES.get(physics.node_type[:-2], "ANIMATED")
    return physics.kind.name
