"""The settings of modifiers and constraints that must change when an object's X axis is flipped.

Whatever is not listed is taken to be symmetric. The self-check has the last word.
"""

from collections.abc import Callable, Iterable
from math import pi
from typing import Any

from bpy.types import Object

from ....core.linalg import IDENTITY, Matrix, chain, inverse
from ...scene.matrices import rows
from ..journal import Journal
from ..rewrites import Rewrites

_FLIP = (-1.0, 1.0, 1.0)
# The Curve modifier lays a mesh's other two axes across the curve differently for each axis.
_GUIDE_TILTS = {"POS_X": -pi / 2, "NEG_X": -pi / 2, "POS_Y": pi, "NEG_Z": pi}


def flip_modifier(rewrites: Rewrites, modifier: Any) -> None:
    match modifier.type:
        case "ARRAY":
            rewrites.scale(modifier, "relative_offset_displace", _FLIP)
            rewrites.scale(modifier, "constant_offset_displace", _FLIP)
        case "MIRROR" if modifier.use_bisect_axis[0]:
            x, y, z = modifier.use_bisect_flip_axis
            rewrites.set(modifier, "use_bisect_flip_axis", (not x, y, z))
        case "SCREW":
            rewrites.scale(modifier, "screw_offset" if modifier.axis == "X" else "angle", -1.0)
            # Faces give the profile its direction; loose edges have none to flip.
            if not len(getattr(modifier.id_data.data, "polygons", ())):
                rewrites.set(modifier, "use_normal_flip", not modifier.use_normal_flip)
        case "SIMPLE_DEFORM":
            _flip_simple_deform(rewrites, modifier)
        case "DISPLACE" if modifier.direction == "X":
            rewrites.scale(modifier, "strength", -1.0)
        case "CURVE":
            _swap(rewrites, modifier, "deform_axis", "POS_X", "NEG_X")
        case "HOOK":
            rewrites.scale(modifier, "center", _FLIP)
        case "WAVE":
            rewrites.scale(modifier, "start_position_x", -1.0)
        case "NORMAL_EDIT":
            rewrites.scale(modifier, "offset", _FLIP)
        case "SHRINKWRAP" if modifier.wrap_method == "PROJECT" and modifier.use_project_x:
            negative, positive = modifier.use_negative_direction, modifier.use_positive_direction
            rewrites.set(modifier, "use_negative_direction", positive)
            rewrites.set(modifier, "use_positive_direction", negative)


def _flip_simple_deform(rewrites: Rewrites, modifier: Any) -> None:
    method, axis = modifier.deform_method, modifier.deform_axis
    if method == "TWIST" or (method, axis) in (("BEND", "Y"), ("TAPER", "X")):
        rewrites.scale(modifier, "angle", -1.0)
    # A bend about Z runs along X; every other deform runs along its own axis.
    if axis == ("Z" if method == "BEND" else "X"):
        low, high = modifier.limits
        rewrites.set(modifier, "limits", (1 - high, 1 - low))


def guide_tilts(objects: Iterable[Object]) -> dict[Object, float]:
    """The tilt to add to each bare curve that these flipped objects are bent along."""
    modifiers: list[Any] = [m for obj in objects for m in obj.modifiers if m.type == "CURVE"]
    return {
        modifier.object: _GUIDE_TILTS.get(modifier.deform_axis, 0.0)
        for modifier in modifiers
        if (guide := modifier.object and modifier.object.data)
        and not (guide.bevel_depth or guide.extrude or guide.bevel_object or guide.offset)
    }


def flip_constraint(rewrites: Rewrites, constraint: Any) -> None:
    match constraint.type:
        case "TRACK_TO" | "DAMPED_TRACK" | "LOCKED_TRACK":
            _swap(rewrites, constraint, "track_axis", "TRACK_X", "TRACK_NEGATIVE_X")
        case "FOLLOW_PATH":
            _swap(rewrites, constraint, "forward_axis", "FORWARD_X", "TRACK_NEGATIVE_X")
        case "IK":
            rewrites.scale(
                constraint, "pole_angle", -1.0, pi if constraint.pole_angle >= 0 else -pi
            )
        case "LIMIT_ROTATION":
            rewrites.negate_range(constraint, "min_y", "max_y")
            rewrites.negate_range(constraint, "min_z", "max_z")
        case "LIMIT_LOCATION":
            low, high = constraint.use_min_x, constraint.use_max_x
            rewrites.negate_range(constraint, "min_x", "max_x")
            rewrites.set(constraint, "use_min_x", high)
            rewrites.set(constraint, "use_max_x", low)


def carry_offsets(
    journal: Journal,
    obj: Object,
    mirror: Matrix,
    baked: Matrix,
    change_of: Callable[[Object], Matrix],
) -> None:
    """Hooks and Child Of store a matrix between two objects, both of whose axes have changed."""
    holder: Any
    for holder in obj.modifiers if baked is not IDENTITY else ():
        if holder.type == "HOOK" and holder.object:
            offset = chain(inverse(change_of(holder.object)), rows(holder.matrix_inverse), baked)
            journal.set(holder, "matrix_inverse", offset)
    for holder in obj.constraints:
        if holder.type == "CHILD_OF" and holder.target:
            offset = chain(
                inverse(change_of(holder.target)), rows(holder.inverse_matrix), inverse(mirror)
            )
            journal.set(holder, "inverse_matrix", offset)


def _swap(rewrites: Rewrites, holder: Any, key: str, one: str, other: str) -> None:
    value = getattr(holder, key)
    if value in (one, other):
        rewrites.set(holder, key, other if value == one else one)
