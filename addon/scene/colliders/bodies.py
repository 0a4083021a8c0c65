"""What a collider is to an engine: its body, that body's kind, and its collision layers."""

from collections.abc import Iterable, Mapping
from typing import Any

from bpy.types import Object

from ....core.formats.conversion import one_way_at
from ....core.scene.collider import label_of
from ....core.scene.physics import STATIC, BodyKind, Physics
from ...access import collider_settings

BODY_KINDS = {
    "STATIC": (BodyKind.STATIC, ""),
    "AREA": (BodyKind.AREA, ""),
    "ANIMATED": (BodyKind.MOVING, "AnimatableBody2D"),
    "CHARACTER": (BodyKind.MOVING, "CharacterBody2D"),
    "RIGID": (BodyKind.MOVING, "RigidBody2D"),
}
"""For each choice of `body`, the kind and Godot's class."""


def with_own_bits(physics: Physics, settings: Any) -> Physics:
    """`settings` are an object's or a layer's."""
    if not settings.own_bits:
        return physics
    layer_bits, mask_bits = _packed(settings.layer_bits), _packed(settings.mask_bits)
    return physics._replace(layer_bits=layer_bits, mask_bits=mask_bits)


def physics_by_layer(scene_settings: Any) -> dict[int, Physics]:
    """By number. A layer is on the bit of its number, and detects those that it may not overlap."""
    layers = {layer.number: layer for layer in scene_settings.layers}
    plain = [0, *(number for number, layer in layers.items() if not layer.own_bits)]

    def detects(a: int, b: int) -> bool:
        return max(a, b) not in layers or not layers[max(a, b)].may_overlap[min(a, b)]

    found = {number: with_own_bits(STATIC, layer) for number, layer in layers.items()}
    for number in plain:
        mask = sum(1 << other for other in plain if detects(number, other))
        found[number] = Physics(layer_bits=1 << number, mask_bits=mask)
    return found


def body_above(obj: Object | None) -> Object | None:
    """The object itself or its nearest ancestor that is a body, by its setting or its physics."""
    while obj is not None and not body_choice(obj):
        obj = obj.parent
    return obj


def body_choice(obj: Object) -> str:
    """A key of `BODY_KINDS`, or nothing for an object that is no body of its own."""
    if (choice := collider_settings(obj).body) != "AUTO":
        return choice
    rigid = obj.rigid_body
    if rigid is None:
        return ""
    if rigid.kinematic:
        return "ANIMATED"
    return "RIGID" if rigid.type == "ACTIVE" and rigid.enabled else ""


def body_and_physics(
    owner: Object, source: Object, part: str, layer: int, layers: Mapping[int, Physics]
) -> tuple[str, Physics]:
    """The name is empty unless an object's setting makes it a body.

    `source` holds the geometry, and is `owner` unless that instances it as its `part`. What is set
    inside a prefab comes before what is set on its instancer.
    """
    inner = body_above(source) if source != owner else None
    body = inner or body_above(owner)
    physics, name = layers.get(layer, layers[0]), ""
    if body:
        kind, node_type = BODY_KINDS[body_choice(body)]
        physics = physics._replace(kind=kind, node_type=node_type)
        if collider_settings(body).body != "AUTO":
            name = label_of(owner.name, body_part(part, source, body)) if inner else body.name
    for obj in dict.fromkeys((owner, body or owner, source)):
        settings = collider_settings(obj)
        physics = with_own_bits(physics, settings)
        if settings.one_way:
            physics = physics._replace(one_way=one_way_at(settings.one_way_angle, y_down=False))
    return name, physics


def body_part(part: str, source: Object, body: Object) -> str:
    """A prefab's part ends in its object's name. Those of a scatter are numbered, and apart."""
    return part.removesuffix(source.name) + body.name if part.endswith(source.name) else part


def _packed(flags: Iterable[bool]) -> int:
    return sum(flag << bit for bit, flag in enumerate(flags))
