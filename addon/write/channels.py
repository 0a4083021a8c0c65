"""An object's location, rotation and scale channels, in whichever rotation mode it has."""

from collections.abc import Sequence
from math import dist, isclose, tau
from typing import Any

from bpy.types import Object

from ...core.maths.rotations import (
    NO_ROTATION,
    Quaternion,
    as_quaternion,
    axis_angle_to_quaternion,
    euler_to_quaternion,
    nearest_euler,
    quaternion_product,
    quaternion_to_axis_angle,
)
from ...core.maths.trs import Decomposition
from .journal import Journal


def rotation_key(owner: Any, delta: bool = False) -> str:
    """Empty for the delta of an axis-angle rotation, which Python cannot reach."""
    mode = owner.rotation_mode
    if mode == "AXIS_ANGLE":
        return "" if delta else "rotation_axis_angle"
    return f"{'delta_' * delta}rotation_{'quaternion' if mode == 'QUATERNION' else 'euler'}"


def read_rotation(obj: Object, delta: bool = False) -> Quaternion:
    key = rotation_key(obj, delta)
    values: Sequence[float] = getattr(obj, key)[:] if key else []
    if not any(values):
        return NO_ROTATION
    if key.endswith("euler"):
        return euler_to_quaternion(values, obj.rotation_mode)
    if key.endswith("quaternion"):
        return as_quaternion(values)
    return axis_angle_to_quaternion(values[1:], values[0])


def write_rotation(
    journal: Journal, obj: Object, rotation: Quaternion, delta: bool = False
) -> None:
    """In the numbers nearest to those there now, so that keys around it do not spin."""
    key = rotation_key(obj, delta)
    old = getattr(obj, key)[:]
    if key.endswith("euler"):
        values = nearest_euler(rotation, obj.rotation_mode, old)
    elif key.endswith("quaternion"):
        values = min(rotation, tuple(-part for part in rotation), key=lambda q: dist(q, old))
    else:
        axis, angle = quaternion_to_axis_angle(rotation)
        forms = [(sign * angle, *(sign * part for part in axis or old[1:])) for sign in (1, -1)]
        angle, *axis = min(forms, key=lambda form: dist(form[1:], old[1:]))
        values = (angle + tau * round((old[0] - angle) / tau), *axis)
    write_channel(journal, obj, key, values)


def write_channel(journal: Journal, obj: Object, key: str, values: Sequence[float]) -> None:
    """Numbers that differ only by rounding stay as the user typed them."""
    old = getattr(obj, key)[:]
    pairs = zip(old, values, strict=True)
    least = 2e-7 if "rotation" in key else 0.0
    new = tuple([a if isclose(a, b, rel_tol=1.2e-7, abs_tol=least) else b + 0.0 for a, b in pairs])
    if new != old:
        journal.set(obj, key, new)


def write_location(journal: Journal, obj: Object, total: Sequence[float]) -> None:
    write_channel(
        journal, obj, "location", [a - b for a, b in zip(total, obj.delta_location[:], strict=True)]
    )


def write_rotation_and_scale(journal: Journal, obj: Object, parts: Decomposition) -> None:
    """So that, with its deltas, the object's basis has these parts."""
    w, x, y, z = read_rotation(obj, delta=True)
    write_rotation(journal, obj, quaternion_product((w, -x, -y, -z), parts.rotation))
    pairs = zip(parts.scale, obj.delta_scale[:], strict=True)
    write_channel(journal, obj, "scale", [want / delta if delta else want for want, delta in pairs])
