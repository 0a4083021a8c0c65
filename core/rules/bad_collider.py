"""Colliders that an engine cannot use as their author meant. The readers find them."""

from ..progress import Steps
from ..scene.findings import Finding
from .level import Level
from .rule import Rule
from .transforms import transform_faults


def _find(level: Level) -> Steps[list[Finding]]:
    yield 1.0
    flattened = {f.objects for f in level.shared(transform_faults) if f.code == "zero_scale"}
    if "zero_scale" in level.settings.ignore:
        flattened.clear()
    found = [f for f in level.scene.problems if f.code == "bad_collider"]
    found = [finding for finding in found if finding.objects not in flattened]
    nodes = {node.label: node for node in level.tree.nodes} if found else {}
    return [
        finding._replace(nodes=(node,)) if (node := nodes.get(finding.objects[0])) else finding
        for finding in found
        if nodes.get(finding.objects[0]) not in level.extra_copies
    ]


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
