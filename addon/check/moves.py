"""Working out which object should move, and how far, to end an overlap."""

from collections.abc import Callable, Iterable, Iterator
from math import hypot
from typing import NamedTuple

from bpy.types import Object

from ...core.check.findings import Finding
from ...core.check.layout import box_of
from ...core.errors import GeometryError
from ...core.flat.predicates import Bounds, grown
from ...core.flat.separation import MAX_OBSTACLES, shortest_escape
from ...core.flat.shapes import Compound, Shape
from ...core.maths.linalg import Vec3, chain, inverse, linear_part, transform_point
from ...core.scene.collider import Collider, footprint
from ...core.solid.protocol import Solid
from ...core.solid.separation import solid_escape
from ..access import collider_settings
from ..notes import LINKED, UnfitError
from ..scene.animation import animated_paths
from ..scene.colliders.models import Axes
from ..scene.matrices import SceneMatrices, lineage, parent_inverse
from ..scene.relations import is_linked
from .level import SceneLevel

_Near = Callable[[Bounds], Iterable[Collider]]


class Move(NamedTuple):
    obj: Object
    offset: Vec3
    """In the world."""


def colliders_of(objects: Iterable[Object], level: SceneLevel) -> list[Collider]:
    readings = (level.readings.get(obj.session_uid) for obj in objects)
    return [collider for reading in readings if reading for collider in reading.colliders]


def overlaps_of(colliders: Iterable[Collider], level: SceneLevel) -> Iterator[Finding]:
    return (f for c in colliders for f in level.tracker.involving(c) if f.code == "overlap")


def sides_of(colliders: list[Collider], level: SceneLevel) -> list[float]:
    """Of the bounds of them all, along the axes that the check looks at."""
    boxes = [box_of(collider, level.options.axes) for collider in colliders] or [(0.0,) * 6]
    axes = level.options.axes[: 3 if level.options.space == "SOLID" else 2]
    return [max(b[axis + 3] for b in boxes) - min(b[axis] for b in boxes) for axis in axes]


def mover_of(first: Object, second: Object, level: SceneLevel, swap: bool) -> Object:
    """The smaller, unless it is fixed or carries the other. Of two alike, the later name."""
    if first == second:
        raise UnfitError("both shapes are its own parts; move one of them in its prefab")
    pair = sorted((first, second), key=lambda obj: obj.name, reverse=True)
    # To four digits, so that rounding breaks no tie.
    pair.sort(key=lambda obj: float(f"{hypot(*sides_of(colliders_of([obj], level), level)):.4g}"))
    if collider_settings(pair[0]).fixed or pair[0] in lineage(pair[1]):
        pair.reverse()
    return pair[swap]


def move_apart(obj: Object, other: Object, level: SceneLevel) -> Move:
    """The shortest that frees one object from the other, whatever else is in the way."""
    if obj in lineage(other):
        raise UnfitError(f'"{other.name}" is its child, and would move with it')
    obstacles = colliders_of([other], level)
    ids = set(map(id, obstacles))
    own = [
        collider
        for collider in colliders_of([obj], level)
        if any(ids.intersection(map(id, found.pair)) for found in overlaps_of([collider], level))
    ]
    return _move(obj, own, level, lambda _: obstacles) if own else Move(obj, (0.0, 0.0, 0.0))


def move_free(family: list[Object], level: SceneLevel) -> Move:
    """The shortest that frees an object and its descendants from all other colliders."""
    return _move(family[0], colliders_of(family, level), level, level.tracker.grid.near)


def local_step(move: Move, slack: float) -> Vec3:
    """What to add to the object's location."""
    obj = move.obj
    try:
        frame = inverse(linear_part(chain(SceneMatrices([obj]).anchor(obj), parent_inverse(obj))))
    except GeometryError:
        raise UnfitError("its parent has a scale of zero") from None
    step = transform_point(frame, move.offset)
    if any(lock and abs(part) > slack for lock, part in zip(obj.lock_location, step, strict=True)):
        raise UnfitError("its location is locked")
    return step


def _move(obj: Object, own: list[Collider], level: SceneLevel, near: _Near) -> Move:
    if collider_settings(obj).fixed:
        raise UnfitError("it is marked as fixed")
    if is_linked(obj):
        raise UnfitError(LINKED)
    if "location" in animated_paths(obj):
        raise UnfitError("its location is animated")
    rules, ids = level.options.rules, set(map(id, own))
    slack = max(rules.slack_between(collider, collider) for collider in own)

    def obstacles(bounds: Bounds) -> Iterator[Collider]:
        for other in near(grown(bounds, slack)):
            if id(other) not in ids and not all(rules.excuses(c, other) for c in own):
                yield other

    escape = _escape_in_3d if level.options.space == "SOLID" else _escape_on_plane
    # Half the tolerance is left for the rounding of the new location.
    offset = escape(own, obstacles, level.options.axes, slack / 2)
    if offset is None:
        raise UnfitError(f"it is buried among more than {MAX_OBSTACLES} colliders")
    if not any(offset):
        raise UnfitError("no one direction parts shapes that have no area")
    return Move(obj, offset)


def _escape_on_plane(
    own: list[Collider], obstacles: _Near, axes: Axes, slack: float
) -> Vec3 | None:
    def neighbours(trial: Shape) -> Iterator[Shape]:
        return (other.shape for other in obstacles(trial.bounds))

    shape = own[0].shape if len(own) == 1 else Compound(collider.shape for collider in own)
    move = shortest_escape(shape, neighbours, slack)
    if move is None:
        return None
    x, y, z = ((*move, 0.0)[axes.index(axis)] for axis in range(3))
    return x, y, z


def _escape_in_3d(own: list[Collider], obstacles: _Near, axes: Axes, slack: float) -> Vec3 | None:
    def neighbours(trial: Solid) -> Iterator[Solid]:
        return (o.solid for o in obstacles(footprint(trial.bounds)) if o.solid)

    return solid_escape([collider.solid for collider in own if collider.solid], neighbours, slack)
