"""Quaternions (w, x, y, z), Euler angles and rotation matrices.

An Euler order names the axes as they are applied, as Blender does: "XYZ" is Rz·Ry·Rx.
"""

from collections.abc import Sequence
from math import atan2, cos, dist, hypot, pi, sin, tau

from ..errors import GeometryError
from .linalg import IDENTITY, Matrix, Vec3, VectorLike, as_numbers

Quaternion = tuple[float, float, float, float]
NO_ROTATION: Quaternion = (1.0, 0.0, 0.0, 0.0)


def as_quaternion(values: VectorLike) -> Quaternion:
    numbers = as_numbers(values, "the rotation")
    if len(numbers) != 4:
        raise GeometryError(f"a rotation is a quaternion of 4 numbers, not {len(numbers)}")
    length = hypot(*numbers)
    if length == 0:
        raise GeometryError("the rotation is a zero quaternion")
    w, x, y, z = numbers
    return w / length, x / length, y / length, z / length


def quaternion_product(a: Sequence[float], b: Sequence[float]) -> Quaternion:
    aw, ax, ay, az = a
    bw, bx, by, bz = b
    return (
        aw * bw - ax * bx - ay * by - az * bz,
        aw * bx + ax * bw + ay * bz - az * by,
        aw * by - ax * bz + ay * bw + az * bx,
        aw * bz + ax * by - ay * bx + az * bw,
    )


def quaternion_to_matrix(unit: Quaternion) -> Matrix:
    w, x, y, z = unit
    return (
        (1 - 2 * (y * y + z * z), 2 * (x * y - w * z), 2 * (x * z + w * y), 0.0),
        (2 * (x * y + w * z), 1 - 2 * (x * x + z * z), 2 * (y * z - w * x), 0.0),
        (2 * (x * z - w * y), 2 * (y * z + w * x), 1 - 2 * (x * x + y * y), 0.0),
        IDENTITY[3],
    )


def axes_to_quaternion(x: Vec3, y: Vec3, z: Vec3) -> Quaternion:
    """The rotation onto these right-handed unit axes, with w >= 0."""
    # Each row is the quaternion times one of its own parts; the largest survives half turns.
    (xx, xy, xz), (yx, yy, yz), (zx, zy, zz) = x, y, z
    ww, ii = 1.0 + xx + yy + zz, 1.0 + xx - yy - zz
    jj, kk = 1.0 - xx + yy - zz, 1.0 - xx - yy + zz
    if ww >= ii and ww >= jj and ww >= kk:
        w, i, j, k = ww, yz - zy, zx - xz, xy - yx
    elif ii >= jj and ii >= kk:
        w, i, j, k = yz - zy, ii, xy + yx, zx + xz
    elif jj >= kk:
        w, i, j, k = zx - xz, xy + yx, jj, yz + zy
    else:
        w, i, j, k = xy - yx, zx + xz, yz + zy, kk
    length = hypot(w, i, j, k) if w >= 0.0 else -hypot(w, i, j, k)
    return w / length + 0.0, i / length + 0.0, j / length + 0.0, k / length + 0.0


def euler_to_quaternion(angles: Sequence[float], order: str) -> Quaternion:
    result = NO_ROTATION
    for axis in map("XYZ".index, order):
        turn = [cos(angles[axis] / 2), 0.0, 0.0, 0.0]
        turn[axis + 1] = sin(angles[axis] / 2)
        result = quaternion_product(turn, result)
    return result


def quaternion_to_euler(unit: Quaternion, order: str) -> Vec3:
    """Angles about x, y and z, with the middle rotation within a quarter turn."""
    matrix = quaternion_to_matrix(unit)
    i, j, k = map("XYZ".index, order)
    sign = 1.0 if order in "XYZXY" else -1.0
    level = hypot(matrix[i][i], matrix[j][i])
    # In gimbal lock the first and last axes coincide, and the last takes the whole turn.
    first = atan2(sign * matrix[k][j], matrix[k][k]) if level > 1e-7 else 0.0
    c, s = cos(first), sign * sin(first)
    angles = [0.0, 0.0, 0.0]
    angles[i] = first
    angles[j] = atan2(-sign * matrix[k][i], level)
    angles[k] = sign * atan2(
        s * matrix[i][k] - c * matrix[i][j], c * matrix[j][j] - s * matrix[j][k]
    )
    return angles[0] + 0.0, angles[1] + 0.0, angles[2] + 0.0


def nearest_euler(unit: Quaternion, order: str, near: Sequence[float]) -> Vec3:
    """Of all the angles that give this rotation, those closest to `near`."""
    plain = quaternion_to_euler(unit, order)
    middle = "XYZ".index(order[1])
    other = [pi - angle if axis == middle else angle + pi for axis, angle in enumerate(plain)]
    best = min(
        (
            [a + tau * round((b - a) / tau) for a, b in zip(form, near, strict=True)]
            for form in (plain, other)
        ),
        key=lambda form: dist(form, near),
    )
    return best[0], best[1], best[2]


def axis_angle_to_quaternion(axis: Sequence[float], angle: float) -> Quaternion:
    length = hypot(*axis)
    if not length:
        return NO_ROTATION
    x, y, z = (part / length * sin(angle / 2) for part in axis)
    return cos(angle / 2), x, y, z


def quaternion_to_axis_angle(unit: Quaternion) -> tuple[Vec3 | None, float]:
    """The axis is None where there is no rotation."""
    w, x, y, z = unit
    length = hypot(x, y, z)
    return ((x / length, y / length, z / length), 2 * atan2(length, w)) if length else (None, 0.0)
