"""Turning the viewport to a finding, from a side where nothing stands in the way."""

from collections.abc import Iterator
from math import cos, radians, sin, tau

import bpy
from mathutils import Vector

from ...core.solid.boxes import center_of, grown, holds_point, size_of
from ..access import current_scene, current_view
from ..scene.selection import frame_box, look_at
from ..units import metre
from .focus import Focus

# In metres. A smaller fault is shown with this much round it, or nobody could tell where it is.
_LEAST_SIZE = 1.5
# A flat level is edge-on, and a face cannot be made out, below this cosine to the line of sight.
_LEAST_FACING = 0.35
_ELEVATIONS, _TURNS = (30, 60, 5, -30), (0, 1, -1, 2, -2, 3, -3, 4)
# The eye may come this much nearer than is wanted before another side is looked for.
_NEAR_ENOUGH = 0.6
# In metres, and as the sine of an angle: from nearer or lower, nothing can be made out.
_LEAST_ROOM, _LEAST_RISE = 0.6, 0.25
_MOST_HITS = 12
_FACE_ON = ((1, 0, 0), (0, -1, 0), (0, 0, 1))


def bring_into_sight(focus: Focus) -> None:
    view = current_view()
    if view is None or bpy.app.background:
        return
    margin = 0 if focus.plane else max(0, _LEAST_SIZE * metre() - size_of(focus.region)) / 3
    box = [value + (margin if index > 2 else -margin) for index, value in enumerate(focus.region)]
    frame_box(box)
    now = view.view_rotation @ Vector((0, 0, 1))
    if focus.plane and abs(now[focus.plane[2]]) < _LEAST_FACING:
        view.view_rotation = _rotation_from(Vector(_FACE_ON[focus.plane[2]]))
        frame_box(box)
    if focus.plane:
        return
    wanted = view.view_distance
    # An orthographic view also draws what lies behind its eye.
    is_ortho = view.view_perspective == "ORTHO"
    if is_ortho and _faces(focus, now) and room_towards(focus, now, 100 * wanted) >= 100 * wanted:
        return
    direction, room = clearest_side(focus, now, wanted)
    view.view_perspective = "PERSP"
    if direction is not now:
        view.view_rotation = _rotation_from(direction)
    look_at(_start_of(focus), min(wanted, 0.9 * room) if room < wanted else wanted)


def clearest_side(focus: Focus, now: Vector, wanted: float) -> tuple[Vector, float]:
    """The direction from the fault to the eye, and how far that is free. `now` is preferred."""
    best, least = (now, 0.0), _LEAST_ROOM * metre()
    for direction in _sides(focus, now):
        if direction.z < 0 and best[1] > least:  # From under the floor there is always room.
            break
        if _faces(focus, direction) and (room := room_towards(focus, direction, wanted)) > best[1]:
            best = direction, room
            if room >= _NEAR_ENOUGH * wanted:
                break
    # What is buried is shown from outside: the overlay is drawn through walls.
    return best if best[1] > least else (now, wanted)


def room_towards(focus: Focus, direction: Vector, reach: float) -> float:
    """What lies within the fault's own bounds is not in the way, nor is a wall that it is in."""
    start, step = _start_of(focus), 1e-3 * metre()
    own = grown(focus.region, 10 * step) if _facing(focus) is None else None
    depsgraph, done = bpy.context.evaluated_depsgraph_get(), step
    for _ in range(_MOST_HITS):
        origin = start + direction * done
        hit, place, normal, _, obj, _ = current_scene().ray_cast(depsgraph, origin, direction)
        if not hit:
            return reach
        done = (place - start).length + step
        if obj.display_type in ("WIRE", "BOUNDS") or (
            own and holds_point(own, (place.x, place.y, place.z))
        ):
            continue
        if not (own and normal.dot(direction) > 0 and obj.name in focus.finding.objects):
            return min(done, reach)
        if done > size_of(focus.region):  # The eye would look along the inside of that wall.
            return 0.0
    return min(done, reach)


def _start_of(focus: Focus) -> Vector:
    """Where the line of sight ends. A spawn's own point lies in the floor."""
    if (facing := _facing(focus)) is not None:
        return Vector(focus.point) + facing * 0.01 * metre()
    return Vector(center_of(focus.region))


def _facing(focus: Focus) -> Vector | None:
    figure = focus.finding.figure
    return Vector(figure.seen_from).normalized() if figure and figure.seen_from else None


def _faces(focus: Focus, direction: Vector) -> bool:
    facing = _facing(focus)
    return facing is None or facing.dot(direction) > _LEAST_FACING


def _sides(focus: Focus, now: Vector) -> Iterator[Vector]:
    if now.z > _LEAST_RISE:
        yield now
    lead = _facing(focus) or now
    flat = Vector((lead.x, lead.y, 0)) if abs(lead.z) < 0.99 else Vector((0, -1, 0))
    x, y, _ = flat.normalized()
    for elevation in map(radians, _ELEVATIONS):
        for turn in _TURNS:
            c, s = cos(turn * tau / 8), sin(turn * tau / 8)
            across = cos(elevation)
            yield Vector(((x * c - y * s) * across, (x * s + y * c) * across, sin(elevation)))
    yield lead


def _rotation_from(direction: Vector) -> list[float]:
    return [*direction.to_track_quat("Z", "Y")]
