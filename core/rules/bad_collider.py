"""Colliders that an engine cannot use as their author meant. The readers find them."""

from ..check.findings import Finding
from ..progress import Steps
from .level import Level
from .rule import Rule
from .transforms import transform_faults


def _find(level: Level) -> Steps[list[Finding]]:
    yield 1.0
    flattened = {f.objects for f in level.shared(transform_faults) if f.code == "zero_scale"}
    if "zero_scale" in level.settings.ignore:
        flattened.clear()
    problems = level.scene.problems
    return [f for f in problems if f.code == "bad_collider" and f.objects not in flattened]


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
