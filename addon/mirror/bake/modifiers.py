"""The settings of modifiers that must change when an object's X axis is flipped.

Whatever is not listed is taken to be symmetric. The self-check has the last word.
"""

from collections.abc import Callable, Iterable
from math import pi
from typing import Any

from bpy.types import HookModifier, Object

from ....core.maths.linalg import Matrix, chain, inverse
from ...scene.matrices import rows
from ...write.setting_edits import SettingEdits

_FLIP = (-1.0, 1.0, 1.0)
# The Curve modifier lays a mesh's other two axes across the curve differently for each axis.
_GUIDE_TILTS = {"POS_X": -pi / 2, "NEG_X": -pi / 2, "POS_Y": pi, "NEG_Z": pi}


def flip_modifier(edits: SettingEdits, modifier: Any) -> None:
    match modifier.type:
        case "ARRAY":
            edits.scale(modifier, "relative_offset_displace", _FLIP)
            edits.scale(modifier, "constant_offset_displace", _FLIP)
        case "MIRROR" if modifier.use_bisect_axis[0]:
            x, y, z = modifier.use_bisect_flip_axis
            edits.set(modifier, "use_bisect_flip_axis", (not x, y, z))
        case "SCREW":
            edits.scale(modifier, "screw_offset" if modifier.axis == "X" else "angle", -1.0)
            # Faces give the profile its direction; loose edges have none to flip.
            if not len(getattr(modifier.id_data.data, "polygons", ())):
                edits.set(modifier, "use_normal_flip", not modifier.use_normal_flip)
        case "SIMPLE_DEFORM":
            _flip_simple_deform(edits, modifier)
        case "DISPLACE" if modifier.direction == "X":
            edits.scale(modifier, "strength", -1.0)
        case "CURVE":
            edits.swap(modifier, "deform_axis", "POS_X", "NEG_X")
        case "HOOK":
            edits.scale(modifier, "center", _FLIP)
        case "WAVE":
            edits.scale(modifier, "start_position_x", -1.0)
        case "NORMAL_EDIT":
            edits.scale(modifier, "offset", _FLIP)
        case "SHRINKWRAP" if modifier.wrap_method == "PROJECT" and modifier.use_project_x:
            negative, positive = modifier.use_negative_direction, modifier.use_positive_direction
            edits.set(modifier, "use_negative_direction", positive)
            edits.set(modifier, "use_positive_direction", negative)


def _flip_simple_deform(edits: SettingEdits, modifier: Any) -> None:
    method, axis = modifier.deform_method, modifier.deform_axis
    if method == "TWIST" or (method, axis) in (("BEND", "Y"), ("TAPER", "X")):
        edits.scale(modifier, "angle", -1.0)
    # A bend about Z runs along X; every other deform runs along its own axis.
    if axis == ("Z" if method == "BEND" else "X"):
        low, high = modifier.limits
        edits.set(modifier, "limits", (1 - high, 1 - low))


def guide_tilts(objects: Iterable[Object]) -> dict[Object, float]:
    """The tilt to add to each bare curve that these flipped objects are bent along."""
    modifiers: list[Any] = [m for obj in objects for m in obj.modifiers if m.type == "CURVE"]
    return {
        modifier.object: _GUIDE_TILTS.get(modifier.deform_axis, 0.0)
        for modifier in modifiers
        if (guide := modifier.object and modifier.object.data)
        and not (guide.bevel_depth or guide.extrude or guide.bevel_object or guide.offset)
    }


def carry_hooks(
    edits: SettingEdits, obj: Object, change: Matrix, change_of: Callable[[Object], Matrix]
) -> None:
    """A hook stores a matrix between two objects, both of whose axes have changed."""
    for hook in obj.modifiers:
        if isinstance(hook, HookModifier) and hook.object:
            offset = chain(inverse(change_of(hook.object)), rows(hook.matrix_inverse), change)
            edits.set(hook, "matrix_inverse", offset)
