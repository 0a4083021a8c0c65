"""When objects move."""

from collections.abc import Iterator
from typing import Any

from bpy.types import FCurve, Object

from ..access import current_scene
from .animation import action_users, animated_blocks, curves_of, drivers_of
from .geometry import array_of
from .relations import depends_on

_TIMED_MODIFIERS = frozenset(
    {"NODES", "WAVE", "BUILD", "OCEAN", "MESH_CACHE", "MESH_SEQUENCE_CACHE"}
)
# Where in a range to look. Uneven, so that no cycle hides between the samples.
_MOMENTS = (0.0, 0.17, 0.41, 0.59, 0.83, 1.0)
_TRANSFORM_PATHS = ("location", "rotation_", "scale", "delta_", "pose.bones")
_MAX_PEAKS = 12


def influences(obj: Object) -> list[Object]:
    """Itself, and all that it depends on."""
    found, seen = [obj], {obj}
    for other in found:
        fresh = depends_on(other) - seen
        found += fresh
        seen |= fresh
    return found


def _runs_with_clock(obj: Object) -> bool:
    timed = any(modifier.type in _TIMED_MODIFIERS for modifier in obj.modifiers)
    return timed or any(map(drivers_of, animated_blocks(obj)))


def moves_in_time(obj: Object) -> bool:
    """By itself, or through anything that it depends on."""
    return any(animated_blocks(other) or _runs_with_clock(other) for other in influences(obj))


def telling_frames(obj: Object) -> set[int]:
    """A few frames across each action that moves it, and those on which its settings peak."""
    movers = influences(obj)
    blocks = [block for other in movers for block in animated_blocks(other)]
    users = [user for block in blocks for user in action_users(block)]
    ranges = {span for user in users if (span := _range(user))}
    if any(map(_runs_with_clock, movers)):
        ranges.add((current_scene().frame_start, current_scene().frame_end))
    peaks = sorted({frame for user in users for frame in _peaks(user)})
    peaks = peaks[:: len(peaks) // _MAX_PEAKS + 1]
    spread = (first + (last - first) * moment for first, last in ranges for moment in _MOMENTS)
    return {round(frame) for frame in (*spread, *peaks)}


def _range(user: Any) -> tuple[float, float] | None:
    """Of its own curves: an action may hold those of other objects too."""
    if hasattr(user, "frame_end"):
        return user.frame_start, user.frame_end
    ends = [end for curve in curves_of(user) for end in curve.range()]
    return (min(ends), max(ends)) if ends else None


def _peaks(user: Any) -> Iterator[float]:
    """A wrong transform shows on most frames. A wrong setting may show only near its keys."""
    curve: FCurve
    for curve in curves_of(user):
        if curve.keyframe_points and not curve.data_path.startswith(_TRANSFORM_PATHS):
            frames, values = array_of(curve.keyframe_points, "co", 2).T.tolist()
            for extreme in (min, max):
                yield _scene_frame(user, frames[values.index(extreme(values))])


def _scene_frame(user: Any, frame: float) -> float:
    if not hasattr(user, "frame_end"):
        return frame
    return user.frame_start + (frame - user.action_frame_start) * user.scale
