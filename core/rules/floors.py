"""The neighbours among which cracks and ledges are looked for when the user has given no size."""

from collections.abc import Iterable

from ..scene.collider import Collider
from ..scene.findings import Finding, Severity
from ..scene.physics import BodyKind
from .geometry import Box, sides_of
from .level import Level
from .pairs import near_pairs

# In metres.
_LEAST_WIDTH = 0.5
_MOST_TRIANGLES = 5000


def sign(level: Level) -> int:
    return -1 if level.scene.upward < 0 else 1


def top_of(level: Level, collider: Collider) -> float:
    box, upward = collider.shape.bounds, level.scene.upward
    return box[1] if upward < 0 else box[len(box) // 2 + upward]


def floor_pairs(level: Level) -> list[tuple[int, int]]:
    """Those wide enough to stand on, whose tops lie side by side at about one height."""
    scene, up = level.scene, abs(level.scene.upward)
    if not (scene.is_solid or scene.y_down or scene.up in scene.plane):
        return []  # It is seen from above.
    margin, colliders, is_cell = level.floor_margin, level.colliders, level.is_cell
    # Nobody nudges a cell, so what lies between two is their tile set's design.
    floors = [i for i, cell in enumerate(is_cell) if not cell and _is_floor(level, colliders[i])]
    if floors and any(is_cell):
        boxes = [collider.shape.bounds for collider in colliders]
        top = 1 if scene.upward < 0 else len(boxes[0]) // 2 + up
        heights = {boxes[i][top] // margin + step for i in floors for step in (-1, 0, 1)}
        level_with = (i for i, box in enumerate(boxes) if box[top] // margin in heights)
        floors += [i for i in level_with if is_cell[i] and _is_floor(level, colliders[i])]
    floors = [index for index in floors if not _is_terrain(colliders[index])]
    tops = [_top_face(level, colliders[index]) for index in floors]
    pairs = ((floors[i], floors[j]) for i, j in near_pairs(tops, margin))
    return [(i, j) for i, j in pairs if not (is_cell[i] and is_cell[j])]


def _is_floor(level: Level, collider: Collider) -> bool:
    widths = sides_of(collider.shape.bounds)
    del widths[abs(level.scene.upward)]
    is_wide = min(widths) >= _LEAST_WIDTH * level.scene.metre
    if not (is_wide and collider.physics.kind is BodyKind.STATIC):
        return False
    holder = level.tree.holder(collider)  # However it is stretched, a round shape has no ledge.
    return not (holder and holder.shape_kind in ("sphere", "capsule"))


def _is_terrain(collider: Collider) -> bool:
    """Its top says nothing of where it meets its neighbours, and its rims take seconds to find."""
    return bool(collider.solid and collider.solid.triangle_count > _MOST_TRIANGLES)


def _top_face(level: Level, collider: Collider) -> Box:
    box, up = [*collider.shape.bounds], abs(level.scene.upward)
    box[up] = box[up + len(box) // 2] = top_of(level, collider)
    return tuple(box)


def floor_notes(findings: Iterable[Finding]) -> list[Finding]:
    return [finding._replace(severity=Severity.NOTE) for finding in findings]
