"""Mirroring the keys of a track, at their own times."""

import re
from collections.abc import Callable, Sequence
from math import atan2, degrees, pi

from ....edit.plan import Step
from ....maths.axes import diagonal_of, has_shear, similarity_of
from ....maths.linalg import FLIP_X, IDENTITY, Matrix, chain, determinant, transform_point
from ....maths.rotations import quaternion_product
from ....maths.trs import decompose_affine
from ..classes import Space
from ..syntax import Call
from ..transforms import matrix_of, transform_value
from ..walk import Placed
from .properties import is_control
from .shapes import UnfitError
from .sharing import source_of
from .tracks import Track
from .values import numbers_of, numbers_text, value_text

_Map = Callable[[Sequence[float]], Sequence[float]]
_Axes = list[tuple[float, float]]
"""For each component, a factor and what is then added."""

_VALUES = re.compile(r'(?<="values": \[)[^\]]*')
_POINTS = re.compile(r'(?<="points": PackedFloat32Array\()[^)]*')
_FLAT_KEYS = re.compile(r"(?<=^PackedFloat32Array\()[^)]*")
_CANNOT = "that kind of track has no mirror image"


def mirrored_keys(track: Track, node: Placed, step: Step, mirror: Matrix) -> str:
    """The new text of its keys, or nothing if they stay as they are. Raises `UnfitError`."""
    key = f"{track.prefix}keys"
    (source, _), keys = source_of(track.animation, key) or ("", None), track.animation.value(key)
    name, *component = track.property_path
    mapping = _mapping(
        name.removesuffix("_3d") if name != "rotation_3d" else "quaternion", node, step, mirror
    )
    if component:
        if isinstance(mapping, list) and component[0] in ("x", "y", "z")[: len(mapping)]:
            mapping = [mapping["xyz".index(component[0])]]
        else:
            raise UnfitError(_CANNOT)
    whole = _per_axis(mapping) if isinstance(mapping, list) else mapping
    if isinstance(keys, Call):
        stride, numbers = 6 if name == "rotation_3d" else 5, [*keys.arguments]
        for start in range(0, len(numbers) - stride + 1, stride):
            numbers[start + 2 : start + stride] = whole(numbers[start + 2 : start + stride])
        return _with(_FLAT_KEYS, source, lambda old: numbers_text(numbers, old))
    if isinstance(keys, dict) and "points" in keys and isinstance(mapping, list):
        # Each is a value, and then two handles as a time and a difference of values.
        (factor, shift), points = mapping[0], numbers_of(keys["points"])
        changes = [(factor, shift), (1, 0), (factor, 0), (1, 0), (factor, 0)] * (len(points) // 5)
        return _with(_POINTS, source, lambda old: numbers_text(_per_axis(changes)(points), old))
    if not (isinstance(keys, dict) and all(map(numbers_of, keys.get("values", [None])))):
        raise UnfitError(_CANNOT)
    values = [
        Call(it.name, [*whole(it.arguments)]) if isinstance(it, Call) else float(whole([it])[0])
        for it in keys["values"]
    ]
    if values == keys["values"]:
        return ""
    return _with(_VALUES, source, lambda old: ", ".join(map(value_text, values)))


def _with(part: re.Pattern[str], source: str, new: Callable[[str], str]) -> str:
    text, count = part.subn(lambda found: new(found[0]), source, 1)
    if not count:
        raise UnfitError("its keys are not written as Godot writes them")
    return "" if text == source else text


def _per_axis(axes: _Axes) -> _Map:
    return lambda values: [v * by + shift for v, (by, shift) in zip(values, axes, strict=False)]


def _mapping(name: str, node: Placed, step: Step, mirror: Matrix) -> _Axes | _Map:
    is_solid = node.space is Space.SOLID
    if is_control(node) and step.change != IDENTITY:
        raise UnfitError(_CANNOT)
    if name in ("position", "global_position"):
        matrix = step.carried if name == "position" else mirror
        if by := diagonal_of(matrix):
            return [(by[axis], matrix[axis][3]) for axis in range(3)]
        return lambda point: transform_point(matrix, [*point, 0.0])[: len(point)]
    if name == "transform" and is_solid:
        return lambda it: transform_value(step.applied_to(matrix_of(Call("", [*it])))).arguments
    is_plain = determinant(node.local) > 0 and not has_shear(node.local)
    if not (is_plain and similarity_of(step.carried) and step.change in (IDENTITY, FLIP_X)):
        raise UnfitError("it is animated under a stretch or a mirror")
    # C·R·S·D is a turn, then R or its image in X, then S or S with a mirror left over.
    reverses = determinant(step.carried) < 0
    turn = chain(step.carried, FLIP_X) if reverses else step.carried
    is_left = reverses != (step.change == FLIP_X)
    if name == "scale":
        sign = -1.0 if is_left else 1.0
        return [(sign, 0.0), *[(sign if is_solid else 1.0, 0.0)] * 2]
    if name == "quaternion":
        return _quaternions(turn, reverses, is_left)
    if name not in ("rotation", "rotation_degrees") or node.fields.value("rotation_order"):
        raise UnfitError(_CANNOT)
    axes = _angles(turn, -1.0 if reverses else 1.0, is_left, is_solid)
    return axes if name == "rotation" else [(by, degrees(shift)) for by, shift in axes]


def _quaternions(turn: Matrix, reverses: bool, is_left: bool) -> _Map:
    """In 3D, Godot takes a mirror as a half turn and a negative scale along all three axes."""
    first, sign = decompose_affine(turn).rotation, -1.0 if reverses else 1.0
    last = (0.0, 1.0, 0.0, 0.0) if is_left else (1.0, 0.0, 0.0, 0.0)

    def turned(value: Sequence[float]) -> Sequence[float]:
        x, y, z, w = value
        w, x, y, z = quaternion_product(quaternion_product(first, (w, x, sign * y, sign * z)), last)
        return x, y, z, w

    return turned


def _angles(turn: Matrix, sign: float, is_left: bool, is_solid: bool) -> _Axes:
    if not is_solid:
        return [(sign, atan2(turn[1][0], turn[0][0]))]
    if abs(turn[1][1] - 1) > 1e-9:
        raise UnfitError("its angles can be mirrored only across an upright plane")
    heading = atan2(turn[0][2], turn[0][0])
    if is_left:
        return [(-1.0, 0.0), (sign, heading + pi), (-sign, pi)]
    return [(1.0, 0.0), (sign, heading), (sign, 0.0)]
