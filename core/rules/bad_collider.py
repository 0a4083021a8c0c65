"""Colliders that an engine cannot use as their author meant. The readers find them."""

from ..check.findings import Finding
from ..progress import Steps
from .level import Level
from .rule import Rule


def _find(level: Level) -> Steps[list[Finding]]:
    yield 1.0
    return [finding for finding in level.scene.problems if finding.code == "bad_collider"]


BAD_COLLIDER = Rule(
    "bad_collider",
    "Broken Colliders",
    ("bad collider", "bad colliders"),
    _find,
    finds="A collider that has no sound shape, or a tile that its set lacks.",
    why="The engine drops it or guesses at it, so players pass through.",
    example="A polygon whose outline crosses itself.",
    remedy="Redraw the shape, or erase the tile.",
)
