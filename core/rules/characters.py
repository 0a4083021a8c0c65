"""Bodies that a script moves, and not the engine's physics."""

from ..scene.collider import Collider
from ..scene.physics import BodyKind
from .level import Level


def is_player(collider: Collider) -> bool:
    return collider.physics.kind is BodyKind.MOVING and "player" in collider.body.lower()


def is_character(level: Level, collider: Collider) -> bool:
    if not collider.physics.node_type.startswith(("Character", "Kinematic")):
        return False
    body = level.body_of(collider)
    return bool(body and body.script)


def is_scripted_figure(level: Level, collider: Collider) -> bool:
    """Any character but the player. Guards jump to their paths, and archers perch on walls."""
    return is_character(level, collider) and not is_player(collider)
