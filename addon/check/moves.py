"""Working out which prop should move, and how far, to end an overlap."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from math import hypot
from typing import NamedTuple

from bpy.types import Object

from ...core.check.parting import Mover, Near, Offset, Upsets
from ...core.errors import GeometryError
from ...core.flat.separation import MAX_OBSTACLES
from ...core.maths.linalg import (
    IDENTITY,
    Vec3,
    chain,
    column,
    inverse,
    linear_part,
    transform_point,
)
from ...core.scene.collider import Collider
from ...core.scene.findings import Finding
from ...core.scene.layout import box_of
from ..access import collider_settings, current_scene
from ..notes import LINKED, UnfitError
from ..scene.animation import animated_paths
from ..scene.matrices import SceneMatrices, lineage, parent_inverse
from ..scene.props import Props
from ..scene.relations import is_linked, with_descendants
from .level import SceneLevel

# The larger of two moves in the smaller's stead only if it is at most this many times its size.
_COMPARABLE = 3.0
# A slide is tried up to this many times as far as the shortest move.
_DETOUR = 4.0


class Move(NamedTuple):
    obj: Object
    """The head of its prop."""
    offset: Vec3 = (0.0, 0.0, 0.0)
    """In the world."""
    upsets: Upsets = Upsets()
    obstacle: str = ""
    """Why it cannot move, if so."""


def colliders_of(objects: Iterable[Object], level: SceneLevel) -> list[Collider]:
    readings = (level.readings.get(obj.session_uid) for obj in objects)
    return [collider for reading in readings if reading for collider in reading.colliders]


def overlaps_of(colliders: Iterable[Collider], level: SceneLevel) -> Iterator[Finding]:
    return (f for c in colliders for f in level.tracker.involving(c) if f.code == "overlap")


def planned_move(first: Object, second: Object, level: SceneLevel, swap: bool) -> Move:
    """What Separate would do to this pair."""
    return Planner(level).for_pair(first, second, swap)


class Planner:
    def __init__(self, level: SceneLevel) -> None:
        self.level, self.props = level, Props(current_scene().objects)
        self._axes = level.options.axes if level.options.space != "SOLID" else (0, 1, 2)
        self._dimensions = 3 if level.options.space == "SOLID" else 2

    def family(self, obj: Object) -> list[Object]:
        """All that moves with it."""
        return with_descendants(self.props.members(obj), self.props.children)

    def sides(self, objects: Iterable[Object]) -> list[float]:
        """Of the bounds of their colliders, along the axes that the check looks at."""
        colliders = colliders_of(objects, self.level)
        boxes = [box_of(collider, self.level.options.axes) for collider in colliders]
        return [
            max((b[axis + 3] for b in boxes), default=0) - min((b[axis] for b in boxes), default=0)
            for axis in self._axes[: self._dimensions]
        ]

    def size(self, obj: Object) -> float:
        """To four digits, so that rounding breaks no tie."""
        return float(f"{hypot(*self.sides(self.props.members(obj))):.4g}")

    def for_pair(self, first: Object, second: Object, swap: bool) -> Move:
        """The smaller moves, unless it is fixed, carries the other, or would upset more."""
        heads = {self.props.head(first), self.props.head(second)}
        if first == second:
            return Move(first, obstacle="both shapes are its own parts; move one in its prefab")
        if len(heads) == 1:
            text = f'"{first.name}" and "{second.name}" are parts of one prop, and belong together'
            return Move(heads.pop(), obstacle=text)
        # Of two alike the later name moves, so "Crate.001" leaves "Crate".
        small, large = sorted(sorted(heads, key=lambda obj: obj.name, reverse=True), key=self.size)
        if self._is_fixed(small) or small in lineage(large):
            return self._apart(small, large) if swap else self._apart(large, small)
        move = self._apart(small, large)
        if any(move.upsets) and self.size(large) <= _COMPARABLE * self.size(small):
            other = self._apart(large, small)
            if not other.obstacle and other.upsets < move.upsets:
                return move if swap else other
        return self._apart(large, small) if swap else move

    def for_one(self, obj: Object) -> Move:
        """What frees it and all that moves with it from all other colliders."""
        family = self.family(obj)
        move = self._best(obj, colliders_of(family, self.level), self.level.tracker.grid.near)
        if hypot(*move.offset) > max(self.sides(family)) * (1 + 1e-4):
            return Move(obj, obstacle="it would move further than its own size")
        return move

    def steps(self, move: Move) -> dict[Object, Vec3]:
        """What to add to the location of each object that the others hang from."""
        roots = self.props.roots(move.obj)
        return {root: self._local_step(root, move) for root in roots}

    def _apart(self, obj: Object, other: Object) -> Move:
        if obj in lineage(other):
            return Move(obj, obstacle=f'"{other.name}" is its child, and would move with it')
        own, obstacles = (colliders_of(self.props.members(o), self.level) for o in (obj, other))
        ids = set(map(id, obstacles))
        if all(ids.isdisjoint(map(id, found.pair)) for found in overlaps_of(own, self.level)):
            return Move(obj)
        return self._best(obj, own, lambda _: obstacles)

    def _best(self, obj: Object, own: list[Collider], obstacles: Near) -> Move:
        rules, near = self.level.options.rules, self.level.tracker.grid.near
        family = self.family(obj)
        mover, whole = Mover(own, rules), Mover(colliders_of(family, self.level), rules)

        def judged(offset: Offset) -> Move:
            x, y, z = ((*offset, 0.0)[self._axes.index(axis)] for axis in range(3))
            move = Move(obj, (x, y, z), whole.upsets(near, offset))
            self.steps(move)  # Refuses what a lock forbids.
            return move

        try:
            self._require_free(obj)
            shortest = mover.shortest(obstacles)
            if shortest is None:
                raise UnfitError(f"it is buried among more than {MAX_OBSTACLES} colliders")
            if not any(shortest):
                raise UnfitError("no one direction parts shapes that have no area")
            moves = [judged(shortest)]
        except UnfitError as error:
            return Move(obj, obstacle=str(error))
        if any(moves[0].upsets):
            size, length = max(self.sides(family)), hypot(*shortest)
            # A thin tile is always soonest out by sinking, however far it has slid.
            sinks = abs(shortest[-1]) > 0.9 * length
            limit = min(size, max(_DETOUR * length, size / 2 if sinks else 0.0))
            for direction in self._directions(obj):
                if offset := mover.slide(obstacles, direction, limit):
                    with suppress(UnfitError):
                        moves.append(judged(offset))
        return min(moves, key=lambda move: (move.upsets, round(hypot(*move.offset), 5)))

    def _directions(self, obj: Object) -> Iterable[Offset]:
        """Both ways along its own axes and the world's."""
        found: dict[Offset, Offset] = {}
        for frame in (IDENTITY, SceneMatrices([obj]).world(obj)):
            for index in range(3):
                seen = [column(frame, index)[axis] for axis in self._axes[: self._dimensions]]
                if (length := hypot(*seen)) > 1e-6:
                    for factor in (1 / length, -1 / length):
                        unit = tuple(factor * part for part in seen)
                        found.setdefault(tuple(round(part, 4) for part in unit), unit)
        return found.values()

    def _is_fixed(self, obj: Object) -> bool:
        return any(collider_settings(member).fixed for member in self.props.members(obj))

    def _require_free(self, obj: Object) -> None:
        if self._is_fixed(obj):
            raise UnfitError("it is marked as fixed")
        for root in self.props.roots(obj):
            if is_linked(root):
                raise UnfitError(LINKED if root == obj else f'"{root.name}" comes from a library')
            if "location" in animated_paths(root):
                raise UnfitError(f"{_location_of(root, obj)} is animated")

    def _local_step(self, obj: Object, move: Move) -> Vec3:
        try:
            anchor = chain(SceneMatrices([obj]).anchor(obj), parent_inverse(obj))
            step = transform_point(inverse(linear_part(anchor)), move.offset)
        except GeometryError:
            raise UnfitError("its parent has a scale of zero") from None
        slack = self.level.options.rules.slack(hypot(*obj.location))
        if any(lock and abs(s) > slack for lock, s in zip(obj.lock_location, step, strict=True)):
            raise UnfitError(f"{_location_of(obj, move.obj)} is locked")
        return step


def _location_of(obj: Object, head: Object) -> str:
    return "its location" if obj == head else f'the location of its collider "{obj.name}"'
