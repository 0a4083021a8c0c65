"""Something to stand on that has no collider, in a level where the rest have one."""

from math import hypot

from ..flat.outline.walkable import FLOOR_COSINE
from ..maths.linalg import Vec3, cross, determinant, is_finite, transform_point
from ..progress import Steps, each
from ..scene.findings import Figure, Finding, Severity
from ..scene.node import Node, Role
from ..scene.physics import BodyKind
from .geometry import box_under, do_boxes_meet, grown_box, sides_of
from .level import Level
from .props import find_props, is_drawn
from .rule import COLLIDERS, MESHES, SOLIDS, Rule
from .spawns import Player, column_under

# In metres: the narrowest thing that is a place to stand, and how far under its drawn top a
# collider may lie, as a ramp does under stairs.
_LEAST_WIDTH, _STAND_IN = 0.9, 0.35
_MOST_TRIANGLES, _TRIED = 2000, 4

_Face = tuple[float, tuple[Vec3, Vec3, Vec3]]
"""With its area."""


def _find(level: Level) -> Steps[list[Finding]]:
    covered = {mesh for prop in level.shared(find_props) for mesh in prop.meshes}
    scenery = (node for node in level.nodes if is_drawn(node) and node.role is Role.SCENERY)
    bare = [n for n in scenery if not (n in covered or n.colliders) and _is_wide(level, n)]
    if len(bare) > len(covered) + 2 * len(level.colliders):
        return []
    found = yield from each(lambda node: _check(level, node), bare)
    findings = [finding for finding in found if finding]
    return findings if len(findings) <= len(level.colliders) else []


def _is_wide(level: Level, node: Node) -> bool:
    if not (node.drawing and is_finite(node.world)):
        return False
    sides = sides_of(box_under(node.world, node.drawing.mesh.bounds))
    del sides[level.scene.up]
    return min(sides) >= _LEAST_WIDTH * level.scene.metre


def _check(level: Level, node: Node) -> Finding | None:
    if any(link.is_animated for link in node.lineage()):
        return None
    if _lies_under_a_fall(level, node):
        return None
    faces = _floors(level, node)
    if sum(area for area, _ in faces) < (_LEAST_WIDTH * level.scene.metre) ** 2:
        return None
    points = [_centre(corners) for _, corners in faces[:_TRIED]]
    if any(_is_held(level, point) for point in points):
        return None
    return Finding(
        "no_collider",
        (node.name,),
        f'"{node.label}" looks like a place to stand, but has no collider',
        {"point": points[0]},
        nodes=(node,),
        severity=Severity.NOTE,
        figure=Figure([corners for _, corners in faces[:64]], seen_from=_up(level)),
    )


def _lies_under_a_fall(level: Level, node: Node) -> bool:
    """Then `no_ground` has said it."""
    assert node.drawing
    player, box = Player.of(level), box_under(node.world, node.drawing.mesh.bounds)
    falls = (spawn.position for spawn in level.shared(_falling_spawns))
    return any(player and do_boxes_meet(box, column_under(level, at, player)) for at in falls)


def _falling_spawns(level: Level) -> set[Node]:
    return level.told("no_ground")


def _floors(level: Level, node: Node) -> list[_Face]:
    """The largest first. What is see-through is water or glass, and what is dense is foliage."""
    assert node.drawing
    points, triangles, *_ = node.drawing.mesh.triangles
    if len(triangles) > _MOST_TRIANGLES or all(m.is_see_through for m in node.drawing.materials):
        return []
    placed = [transform_point(node.world, point) for point in points]
    facing, faces = (1 if determinant(node.world) > 0 else -1), []
    for i, j, k in triangles:
        a, b, c = placed[i], placed[j], placed[k]
        normal = cross(*([q - p for p, q in zip(a, end, strict=True)] for end in (b, c)))
        if facing * normal[level.scene.up] > FLOOR_COSINE * (doubled := hypot(*normal)):
            faces.append((doubled / 2, (a, b, c)))
    return sorted(faces, reverse=True)


def _centre(corners: tuple[Vec3, Vec3, Vec3]) -> Vec3:
    x, y, z = (sum(values) / 3 for values in zip(*corners, strict=True))
    return x, y, z


def _up(level: Level) -> Vec3:
    return (0.0, 1.0, 0.0) if level.scene.up == 1 else (0.0, 0.0, 1.0)


def _is_held(level: Level, point: Vec3) -> bool:
    reach = _STAND_IN * level.scene.metre
    box = grown_box((*point, *point), reach)
    return (
        bool(level.unread_in(box))
        or any(
            other.physics.kind is not BodyKind.AREA
            and other.shape.ray(
                _raised(level, point, reach), _raised(level, (0, 0, 0), -1), 2 * reach
            )
            for other in level.near(box)
        )
        or any(other.shape.holds(point) for other in level.near((*point, *point)))
    )


def _raised(level: Level, point: Vec3, rise: float) -> Vec3:
    x, y, z = (at + rise * part for at, part in zip(point, _up(level), strict=True))
    return x, y, z


NO_COLLIDER = Rule(
    "no_collider",
    "No Collider",
    ("floor with no collider", "floors with no collider"),
    _find,
    finds="Something to stand on that has no collider, in a level where the rest have one.",
    why="Players who step on it fall through.",
    example="One platform of ten whose name lacks `-col`.",
    remedy="Give it a collider, unless it is only there to be seen.",
    severity=Severity.NOTE,
    needs=(SOLIDS, COLLIDERS, MESHES),
    looks_around=True,
)
