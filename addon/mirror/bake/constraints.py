"""The settings of constraints that name an axis, a side or a place."""

from collections.abc import Callable
from math import pi
from typing import Any, NamedTuple

from bpy.types import Object

from ....core.maths.axes import diagonal_of, permutation_of
from ....core.maths.linalg import (
    IDENTITY,
    Matrix,
    chain,
    determinant,
    inverse,
    linear_part,
    matrices_close,
)
from ....core.maths.rotations import quaternion_to_euler
from ....core.maths.trs import decompose_affine
from ...scene.animation import animated_paths
from ...scene.matrices import rows
from ...write.setting_edits import SettingEdits


class Spaces(NamedTuple):
    """What an edit does to each space in which an object's or a bone's constraints are given."""

    world: Matrix
    local: Matrix
    own_axes: Matrix
    change_of: Callable[[Object], Matrix]

    def of(self, constraint: Any) -> Matrix:
        if constraint.owner_space == "CUSTOM" and constraint.space_object:
            return inverse(self.change_of(constraint.space_object))
        return self.world if constraint.owner_space in ("WORLD", "CUSTOM") else self.local


def carry_constraints(edits: SettingEdits, owner: Any, spaces: Spaces) -> list[str]:
    """Of an object or a bone. Returns the names of the limits that had to be switched off."""
    lost = []
    for constraint in owner.constraints:
        if determinant(spaces.own_axes) < 0:
            _flip_own_axes(edits, constraint)
        if constraint.type == "CHILD_OF" and constraint.target and isinstance(owner, Object):
            # It stores a matrix between two objects, both of whose axes have changed.
            undone = inverse(spaces.change_of(constraint.target))
            offset = chain(undone, rows(constraint.inverse_matrix), inverse(spaces.world))
            edits.set(constraint, "inverse_matrix", offset)
        carry = _LIMITS.get(constraint.type)
        if carry and not carry(edits, constraint, owner, spaces) and not constraint.mute:
            edits.set(constraint, "mute", True)
            lost.append(constraint.name)
    return lost


def _flip_own_axes(edits: SettingEdits, constraint: Any) -> None:
    match constraint.type:
        case "TRACK_TO" | "DAMPED_TRACK" | "LOCKED_TRACK":
            edits.swap(constraint, "track_axis", "TRACK_X", "TRACK_NEGATIVE_X")
        case "FOLLOW_PATH":
            edits.swap(constraint, "forward_axis", "FORWARD_X", "TRACK_NEGATIVE_X")
        case "IK":
            edits.scale(constraint, "pole_angle", -1.0, pi if constraint.pole_angle >= 0 else -pi)


def _carry_location_limits(edits: SettingEdits, limit: Any, _owner: Any, spaces: Spaces) -> bool:
    """False unless each limited axis becomes an axis again, and no limit is keyed."""
    space = spaces.of(limit)
    if matrices_close(space, IDENTITY, 1e-9):
        return True
    if any(
        path.startswith(limit.path_from_id()) and ("min_" in path or "max_" in path)
        for path in animated_paths(limit.id_data)
    ):
        return False
    sources = permutation_of(space)
    old = [
        [(getattr(limit, f"use_{end}_{axis}"), getattr(limit, f"{end}_{axis}")) for end in _ENDS]
        for axis in "xyz"
    ]
    if any(used and axis not in sources for axis, ends in enumerate(old) for used, _ in ends):
        return False
    for axis, row, source in zip("xyz", space, sources, strict=False):
        if source is None:
            for end in _ENDS:
                edits.set(limit, f"use_{end}_{axis}", False)
            continue
        ends = old[source] if row[source] > 0 else reversed(old[source])
        for end, (used, value) in zip(_ENDS, ends, strict=True):
            edits.set(limit, f"use_{end}_{axis}", used)
            edits.set(limit, f"{end}_{axis}", row[source] * value + row[3])
    return True


def _carry_rotation_limits(edits: SettingEdits, limit: Any, owner: Any, spaces: Spaces) -> bool:
    """False unless all that is left, once X is flipped, is a turn about the last Euler axis."""
    space = linear_part(spaces.of(limit))
    flipped = determinant(space) < 0
    turn = chain(space, spaces.own_axes)
    if determinant(turn) < 0 or not diagonal_of(spaces.own_axes):
        return True  # It had or has a negative scale, under which limits have no clear meaning.
    mode = owner.rotation_mode if limit.euler_order == "AUTO" else limit.euler_order
    order = mode if len(mode) == 3 else "XYZ"
    last = "XYZ".index(order[-1])
    rotation = decompose_affine(turn).rotation
    if any(abs(part) > 1e-6 for axis, part in enumerate(rotation[1:]) if axis != last):
        return not (limit.use_limit_x or limit.use_limit_y or limit.use_limit_z)
    for axis in "yz" if flipped else "":
        edits.negate_range(limit, f"min_{axis}", f"max_{axis}")
    angle = quaternion_to_euler(rotation, order)[last]
    for end in _ENDS if abs(angle) > 1e-6 else ():
        edits.scale(limit, f"{end}_{order[-1].lower()}", 1.0, angle)
    return True


def _carry_scale_limits(edits: SettingEdits, limit: Any, _owner: Any, spaces: Spaces) -> bool:
    """A repair may move a stretch from the scale into the data."""
    factors = diagonal_of(spaces.own_axes) or (1.0, 1.0, 1.0)
    for axis, factor in zip("xyz", factors, strict=True):
        for end in _ENDS:
            edits.scale(limit, f"{end}_{axis}", abs(factor))
    return True


def _carry_floor(edits: SettingEdits, floor: Any, _owner: Any, spaces: Spaces) -> bool:
    own_axes = floor.use_rotation and floor.target
    space = inverse(spaces.change_of(floor.target)) if own_axes else spaces.of(floor)
    if matrices_close(linear_part(space), IDENTITY, 1e-6):
        return True
    source, sources = "XYZ".index(floor.floor_location[-1]), permutation_of(space)
    if source not in sources:
        return False
    axis = sources.index(source)
    reversed_ = space[axis][source] < 0
    negative = floor.floor_location.startswith("FLOOR_NEGATIVE") != reversed_
    edits.set(floor, "floor_location", f"FLOOR_{'NEGATIVE_' * negative}{'XYZ'[axis]}")
    edits.scale(floor, "offset", -1.0 if reversed_ else 1.0)
    return True


_ENDS = ("min", "max")
# A limit shows in the self-check only while the object presses against it, so each is carried over
# exactly or switched off.
_LIMITS: dict[str, Callable[[SettingEdits, Any, Any, Spaces], bool]] = {
    "LIMIT_LOCATION": _carry_location_limits,
    "LIMIT_ROTATION": _carry_rotation_limits,
    "LIMIT_SCALE": _carry_scale_limits,
    "FLOOR": _carry_floor,
}
