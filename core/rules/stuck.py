"""A spawn with no room for the player, or a moving body that starts well inside scenery."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import product
from math import cos, hypot, sin, tau

from ..flat.shapes import Shape
from ..progress import Steps, each, portion
from ..scene.changes import Fix, Move
from ..scene.collider import Collider
from ..scene.findings import Figure, Finding, Severity
from ..scene.node import Node
from ..scene.physics import BodyKind
from ..solid.boxes import box_around
from ..solid.protocol import Solid
from .characters import is_character, is_player, is_scripted_figure
from .geometry import depth_between, middle_of, moved, reaches, sides_of
from .level import Level
from .rule import COLLIDERS, Rule
from .spawns import PLAYER_OPTIONS, Player, ground_under, severity_at, spawns_of

# A body is well inside by this share of its own thinnest side, and by so many metres at least.
_BODY_SHARE, _BODY_METRES = 0.25, 0.1
# In metres. A flat spawn is stuck where scenery fills a disc of this radius round it.
_FLAT_ROOM = 0.125
_CHANGES_CELLS = re.compile("(set|erase)_cell")
_STRAIGHT_UP = 0.9
_RINGS = (1, 2, 3, 4, 6, 8, 12, 16, 24, 32)

_Hit = tuple[float, Sequence[float], Collider]
"""A depth, the way out, and what is in the way."""


def _find(level: Level) -> Steps[list[Finding]]:
    bodies: dict[Node, list[Collider]] = {}
    for collider in level.colliders:
        is_loose = collider.physics.kind is BodyKind.MOVING and not level.is_scenery(collider)
        if is_loose and (body := level.body_of(collider)):
            bodies.setdefault(body, []).append(collider)
    player = Player.of(level)
    spawns = each(lambda spawn: _at_spawn(level, spawn, player), level.shared(spawns_of))
    found = yield from portion(spawns, 0, 0.5)
    found += yield from portion(each(lambda b: _at_body(level, b, bodies[b]), [*bodies]), 0.5, 1)
    # Putting a collider back frees whatever it holds up.
    strays = {it.nodes[0] for it in level.standing("collider_off")}
    return [it for it in found if it and strays.isdisjoint(_involved(level, it))]


def _involved(level: Level, finding: Finding) -> list[Node]:
    node, *wall = finding.nodes
    return [*level.tree.family(node), *wall]


def _walls(level: Level, box: tuple[float, ...], node: Node, mask: int) -> Iterator[Collider]:
    """What is part of the node's own body, or jointed to it, is none."""
    own = [collider for part in level.tree.family(node) for collider in part.colliders]
    bodies, joints = {c.body for c in own} - {""}, {j for c in own for j in c.physics.joints}
    for other in level.near(box):
        physics = other.physics
        if physics.joints & joints:
            continue
        if physics.layer_bits & mask and not physics.one_way and level.is_scenery(other):
            holder = level.tree.holder(other)
            is_own = holder and node in holder.lineage()
            if not (is_own or other.body in bodies) and not level.is_animated(other):
                yield other


def _deepest(
    level: Level, shapes: Sequence[Shape | Solid], node: Node, mask: int, floor: float
) -> _Hit | None:
    hits = (
        (*found, wall)
        for shape in shapes
        for wall in _walls(level, shape.bounds, node, mask)
        if (found := depth_between(shape, wall, floor))
    )
    return max(hits, key=lambda hit: hit[0], default=None)


def _at_body(level: Level, body: Node, colliders: list[Collider]) -> Finding | None:
    shapes, mask = [collider.shape for collider in colliders], colliders[0].physics.mask_bits
    box = box_around(shape.bounds for shape in shapes)
    floor = max(_BODY_SHARE * min(sides_of(box)), _BODY_METRES * level.scene.metre)
    if not (hit := _deepest(level, shapes, body, mask, floor)):
        return None

    def is_free(offset: Sequence[float]) -> bool:
        there = [moved(shape, offset) for shape in shapes]
        return not _deepest(level, there, body, mask, level.settings.tolerance)

    depth, _, wall = hit
    message = f'"{body.label}" starts {level.length(depth)} inside "{wall.label}"'
    fixes = _move_clear(level, body, hit, max(floor, min(sides_of(box)) / 2), is_free)
    if doubt := _doubt(level, body, colliders[0], hit, middle_of(box)):
        message += f", but {doubt}"
    return _finding(level, body, wall, message, depth, middle_of(box))._replace(
        fixes=fixes, severity=Severity.NOTE if doubt else Severity.ERROR
    )


def _doubt(level: Level, body: Node, own: Collider, hit: _Hit, middle: Sequence[float]) -> str:
    """Why the game may never show it. Scripts are not run, and most such bodies are right."""
    if is_scripted_figure(level, own):
        return "its script may place it"
    (_, way, wall), upward = hit, level.scene.upward
    holder = level.tree.holder(wall)
    if holder and wall.place and wall.place.cell:
        scripts = (node.script() for node in {*body.lineage(), *holder.lineage()} if node.script)
        if any("get_used_cells" in text and _CHANGES_CELLS.search(text) for text in scripts):
            return "a script may replace that tile"
    is_lifted = way[abs(upward)] * upward > _STRAIGHT_UP * abs(upward)
    if is_lifted and is_character(level, own) and not reaches(wall, middle, 0.0):
        return "its first step lifts it out"
    return ""


def _at_spawn(level: Level, spawn: Node, player: Player | None) -> Finding | None:
    point, mask = level.in_shapes(spawn.position), level.shared(_player_mask)

    def obstacle(offset: Sequence[float], standing: bool = False) -> _Hit | None:
        at = [start + step for start, step in zip(point, offset, strict=True)]
        if not player:
            return _buried(level, spawn, at, mask)
        hits = []
        for shape in player.shapes_at(at)[: 1 if standing else None]:
            floor = level.settings.tolerance if standing else player.leeway
            if not (hit := _deepest(level, [shape], spawn, mask, floor)):
                return None
            hits.append(hit)
        return hits[0]

    if not (hit := obstacle([0.0] * len(point))):
        return None

    def is_free(offset: Sequence[float]) -> bool:
        if obstacle(offset, standing=True):
            return False
        at = [start + step for start, step in zip(point, offset, strict=True)]
        return not (player and level.scene.is_solid) or ground_under(level, spawn, at, player)

    depth, _, wall = hit
    message = f'the spawn "{spawn.label}" leaves the player no room: "{wall.label}" is in the way'
    step = player.radius if player else 2 * _FLAT_ROOM * level.scene.metre
    return _finding(level, spawn, wall, message, depth, point)._replace(
        fixes=_move_clear(level, spawn, hit, step, is_free),
        figure=player.figure_at(point) if player else Figure(),
        severity=severity_at(spawn),
    )


def _player_mask(level: Level) -> int:
    """That of the level's own player, where it holds one."""
    for collider in level.colliders:
        if is_player(collider):
            return collider.physics.mask_bits
    return ~0


def _buried(level: Level, spawn: Node, point: Sequence[float], mask: int) -> _Hit | None:
    """The seams between tiles make every depth small, so points round the spawn are tried."""
    (x, y), room = point, _FLAT_ROOM * level.scene.metre
    walls = [*_walls(level, (x - room, y - room, x + room, y + room), spawn, mask)]
    slack, first = level.settings.tolerance, None
    for across, down in product((0, -room, room), repeat=2):
        wall = next((w for w in walls if reaches(w, (x + across, y + down), slack)), None)
        if wall is None:
            return None
        first = first or wall
    return first and (room, (0.0, -1.0 if level.scene.y_down else 1.0), first)


def _move_clear(
    level: Level, node: Node, hit: _Hit, step: float, is_free: Callable[[Sequence[float]], bool]
) -> tuple[Fix, ...]:
    depth, way, _ = hit
    direct = [part * (depth + step / 20) for part in way]
    tries = [[part * step * ring for part in d] for ring in _RINGS for d in _directions(level)]
    if node.is_inherited:
        return ()
    offset = next(filter(is_free, sorted([direct, *tries], key=lambda move: hypot(*move))), None)
    if offset is None:
        return ()
    return (Fix(f'Move "{node.label}" Clear', (Move(node, level.in_world(offset)),)),)


def _directions(level: Level) -> list[list[float]]:
    ring = [[cos(turn * tau / 8), sin(turn * tau / 8)] for turn in range(8)]
    if not level.scene.is_solid:
        return ring
    up = level.scene.up
    return [*([*flat[:up], 0.0, *flat[up:]] for flat in ring), [float(i == up) for i in range(3)]]


def _finding(
    level: Level, node: Node, wall: Collider, message: str, depth: float, point: Sequence[float]
) -> Finding:
    nodes = (node, *filter(None, [level.tree.holder(wall)]))
    details = {"depth": depth, "point": tuple(point)}
    return Finding("stuck", (node.name, wall.name), message, details, nodes=nodes)


STUCK = Rule(
    "stuck",
    "Stuck at the Start",
    ("stuck", "stuck"),
    _find,
    finds="A spawn with no room for the player, or a moving body that starts well inside scenery.",
    why="The player cannot move, or is thrown through the wall.",
    example="A spawn that a wall was later moved over.",
    remedy="Move it into the open.",
    severity_note="a note for a spawn of shots or effects, and where a script may free the body",
    needs=(COLLIDERS,),
    options=PLAYER_OPTIONS,
    fix="Moves it to the nearest free place.",
)
