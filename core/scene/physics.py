"""What an engine knows of a collider besides its shape."""

from enum import StrEnum
from typing import NamedTuple

from ..flat.predicates import Vec2


class BodyKind(StrEnum):
    STATIC = "static"
    MOVING = "moving"
    AREA = "area"


class Physics(NamedTuple):
    kind: BodyKind = BodyKind.STATIC
    layer_bits: int = 1
    mask_bits: int = 1
    """A body detects those whose layer bits meet its mask bits."""
    one_way: Vec2 | None = None
    """The only direction of motion that it stops: a unit vector in the level's axes."""
    node_type: str = ""
    """Godot's class for a moving body, such as "RigidBody2D"."""
    joints: frozenset[str] = frozenset()
    """Those that tie its body to others, with which it then never collides."""

    def meets(self, other: "Physics") -> bool:
        detects = self.mask_bits & other.layer_bits or other.mask_bits & self.layer_bits
        return bool(detects) and self.joints.isdisjoint(other.joints)


STATIC = Physics()
