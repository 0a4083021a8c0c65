"""A spawn over the void."""

from ..progress import Steps, each
from ..scene.findings import Finding
from ..scene.node import Node
from .geometry import box_under, do_boxes_meet
from .level import Level
from .rule import SOLIDS, Need, Rule
from .spawns import Player, column_under, ground_under, severity_at, spawns_of


def _find(level: Level) -> Steps[list[Finding]]:
    player = Player.of(level)
    assert player
    stuck = level.told("stuck")
    spawns = [spawn for spawn in level.shared(spawns_of) if spawn not in stuck]
    found = yield from each(lambda spawn: _check(level, spawn, player), spawns)
    return [finding for finding in found if finding]


def _check(level: Level, spawn: Node, player: Player) -> Finding | None:
    point = spawn.position
    if ground_under(level, spawn, point, player):
        return None
    if any(top <= point[level.scene.up] + player.radius for top in level.shared(_endless_floors)):
        return None
    column = column_under(level, point, player)
    if part := level.unread_in(column):
        level.undecided["no_ground"] = f'"{part.name}" was not read, and may lie under a spawn'
        return None
    floors = (f.nodes[1] for f in level.standing("collider_off"))
    if any(
        f.drawing and do_boxes_meet(box_under(f.world, f.drawing.mesh.bounds), column)
        for f in floors
    ):
        return None
    return Finding(
        "no_ground",
        (spawn.name,),
        f'the spawn "{spawn.label}" has no collider below it',
        {"point": point},
        nodes=(spawn,),
        severity=severity_at(spawn),
        figure=player.figure_at(point),
    )


def _endless_floors(level: Level) -> list[float]:
    """The tops of world boundaries, whose bounds end though they do not."""
    solids = filter(None, (collider.solid for collider in level.colliders))
    return [solid.bounds[level.scene.up + 3] for solid in solids if solid.is_boundless]


def _has_scenery(level: Level) -> bool:
    """A scene whose root is a body is a prop, which stands on the level that it is put in."""
    roots = level.tree.children(None)
    if len(roots) == 1 and roots[0].is_body and not roots[0].drawing and len(level.colliders) < 3:
        return False
    return any(map(level.is_scenery, level.colliders))


NO_GROUND = Rule(
    "no_ground",
    "No Ground",
    ("spawn with no ground", "spawns with no ground"),
    _find,
    finds="In 3D, a spawn with no collider below it.",
    why="The player falls out of the world.",
    example="A spawn on a floor that is drawn, but was never marked to collide.",
    remedy="Give the floor a collider, or move the spawn over one.",
    needs=(SOLIDS, Need(_has_scenery, "it has no scenery that collides")),
    looks_around=True,
)
