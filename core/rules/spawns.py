"""Spawns, and the player who appears at them."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from math import cos, inf, pi, sin, tau
from typing import NamedTuple

from ..flat.shapes import Capsule, Shape
from ..maths.linalg import Vec3, is_finite
from ..scene.findings import Figure, Severity
from ..scene.marks import words_of
from ..scene.node import Node, Role
from ..scene.physics import BodyKind
from ..solid.protocol import Solid
from ..solid.solids import capsule_between
from .level import Level
from .rule import Option

# In metres: a slim adult, so that whatever stops this one stops most games' players.
_HEIGHT, _RADIUS = 1.8, 0.3
PLAYER_OPTIONS = (
    Option(
        "player_height", "player-height", "Player Height", f"by default {_HEIGHT} m in 3D", _HEIGHT
    ),
    Option(
        "player_radius", "player-radius", "Player Radius", f"by default {_RADIUS} m in 3D", _RADIUS
    ),
)
# What comes from spawns with these words neither stands nor needs a player's room.
_NO_WALKERS = re.compile(
    "(bullet|projectile|shot|bomb|missile|rocket|muzzle|"
    "particle|effect|v?fx|camera|cloud|bird|fish)s?"
)
_ARC = 8


class Player(NamedTuple):
    level: Level
    height: float
    radius: float

    @classmethod
    def of(cls, level: Level) -> "Player | None":
        """None in 2D, where players have no usual size, unless the user gives it."""
        scene, option = level.scene, level.settings.option
        radius = option("player_radius", _RADIUS * scene.metre if scene.is_solid else 0.0)
        if scene.is_solid or scene.y_down or scene.up in scene.plane:
            height = option("player_height", _HEIGHT * scene.metre if scene.is_solid else 0.0)
        else:
            height = 0.0
        return cls(level, max(height, 2 * radius), radius) if radius else None

    @property
    def leeway(self) -> float:
        """How deep a capsule that stands on a slope of 45° lies in it. Engines push that out."""
        return self.radius / 3

    def shapes_at(self, point: Sequence[float]) -> list[Shape | Solid]:
        """Standing on the point, and centred on it."""
        length = self.height - 2 * self.radius
        return [self._capsule(point, start, start + length) for start in (self.radius, -length / 2)]

    def _capsule(self, point: Sequence[float], start: float, end: float) -> Shape | Solid:
        a, b = self.above(point, start), self.above(point, end)
        if not self.level.scene.is_solid:
            return Capsule(a, b, self.radius)
        return capsule_between((a[0], a[1], a[2]), (b[0], b[1], b[2]), self.radius)

    def above(self, point: Sequence[float], rise: float) -> list[float]:
        upward, raised = self.level.scene.upward, [*point]
        raised[abs(upward)] += rise if upward > 0 else -rise
        return raised

    def figure_at(self, point: Sequence[float]) -> Figure:
        """Its outline, standing, from each side."""
        sides = [axis for axis in range(len(point)) if axis != abs(self.level.scene.upward)]
        rings = [[*self._outline(point, side)] for side in sides]
        if len(sides) == 2:
            rings += [
                [*self._belt(point, sides, at)] for at in (self.radius, self.height - self.radius)
            ]
        return Figure(lines=[line for ring in rings for line in pairwise([*ring, ring[0]])])

    def _outline(self, point: Sequence[float], side: int) -> Iterator[Vec3]:
        for centre, start in ((self.height - self.radius, 0.0), (self.radius, pi)):
            for angle in (start + pi * step / _ARC for step in range(_ARC + 1)):
                corner = self.above(point, centre + self.radius * sin(angle))
                corner[side] += self.radius * cos(angle)
                yield self.level.in_world(corner)

    def _belt(self, point: Sequence[float], sides: list[int], rise: float) -> Iterator[Vec3]:
        for angle in (tau * step / _ARC / 2 for step in range(2 * _ARC)):
            corner = self.above(point, rise)
            corner[sides[0]] += self.radius * cos(angle)
            corner[sides[1]] += self.radius * sin(angle)
            yield self.level.in_world(corner)


def spawns_of(level: Level) -> list[Node]:
    """Not a folder of spawns, nor one that a body or an animation carries about."""
    spawns = [node for node in level.nodes if node.role is Role.SPAWN and is_finite(node.world)]
    folders = {link for spawn in spawns if spawn.parent for link in spawn.parent.lineage()}
    return [
        spawn
        for spawn in spawns
        if spawn not in folders
        and not any(link.role is Role.MOVING or link.is_animated for link in spawn.lineage())
    ]


def severity_at(spawn: Node) -> Severity:
    words = words_of(spawn.label.rpartition("/")[2])
    return Severity.NOTE if any(map(_NO_WALKERS.fullmatch, words)) else Severity.ERROR


def column_under(level: Level, point: Sequence[float], player: Player) -> tuple[float, ...]:
    """From a little above the point, all the way down."""
    up = level.scene.up
    low, high = ([at + way * player.radius for at in point] for way in (-1, 1))
    low[up] = -inf
    return (*low, *high)


def ground_under(level: Level, spawn: Node, point: Sequence[float], player: Player) -> bool:
    """Rays go down from its middle and its sides, so that no seam lets all of them through."""
    up = level.scene.up
    down: Vec3 = (0.0, -1.0, 0.0) if up == 1 else (0.0, 0.0, -1.0)
    starts = [player.above(point, player.radius) for _ in range(5)]
    for start, axis, way in zip(starts[1:], (0, 0, 3 - up, 3 - up), (-1, 1, -1, 1), strict=True):
        start[axis] += way * player.radius / 4
    for collider in level.near(column_under(level, point, player)):
        physics, holder = collider.physics, level.tree.holder(collider)
        if physics.kind is BodyKind.AREA or not physics.layer_bits:
            continue
        if physics.kind is BodyKind.MOVING and holder and spawn in holder.lineage():
            continue
        if any(collider.shape.ray((x, y, z), down, inf) for x, y, z in starts):
            return True
    return False
