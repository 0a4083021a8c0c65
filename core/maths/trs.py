"""Composing and decomposing transforms without losing a mirror or shear."""

from collections.abc import Sequence
from math import atan2, copysign, cos, hypot, sin
from typing import NamedTuple

from ..errors import GeometryError
from .linalg import (
    IDENTITY,
    Matrix,
    MatrixLike,
    Vec3,
    VectorLike,
    as_affine,
    as_numbers,
    as_vec3,
    chain,
    column,
    cross,
    diagonal,
    from_columns,
    normalized,
)
from .rotations import (
    Quaternion,
    as_quaternion,
    axes_to_quaternion,
    quaternion_product,
    quaternion_to_matrix,
)
from .tolerances import SKEW_TOLERANCE

# Unit axes that span less area or volume than this are flat, and have no handedness.
_FLAT = 1e-14


class Decomposition(NamedTuple):
    """M = T·R·Shear·S, where Shear leans the unit axes without changing their lengths."""

    translation: Vec3
    rotation: Quaternion
    scale: Vec3
    """The column lengths. A mirror makes exactly one of them negative."""
    shear: Vec3
    """Radians by which Y leans towards X, Z towards X, and Z towards Y."""
    mirrored: bool

    @property
    def skew(self) -> float:
        """The largest lean, in radians."""
        return max(map(abs, self.shear))

    @property
    def sheared(self) -> bool:
        return self.skew > SKEW_TOLERANCE

    def matrix(self) -> Matrix:
        xy, xz, yz = self.shear
        lean = from_columns(
            (
                (1.0, 0.0, 0.0),
                (sin(xy), cos(xy), 0.0),
                (sin(xz), cos(xz) * sin(yz), cos(xz) * cos(yz)),
            )
        )
        return chain(
            compose(self.translation, self.rotation, (1, 1, 1)), lean, diagonal(*self.scale)
        )


def compose(translation: VectorLike, rotation: VectorLike, scale: VectorLike) -> Matrix:
    """T·R·S. The rotation is a quaternion (w, x, y, z) of any length but zero."""
    factors = as_numbers(scale, "the scale")
    if len(factors) != 3:
        raise GeometryError(f"the scale needs 3 numbers, not {len(factors)}")
    sx, sy, sz = factors
    rows = zip(
        quaternion_to_matrix(as_quaternion(rotation)),
        as_vec3(translation, "the translation"),
        strict=False,
    )
    return (*((x * sx, y * sy, z * sz, offset) for (x, y, z, _), offset in rows), IDENTITY[3])


def decompose(matrix: MatrixLike) -> Decomposition:
    """Split any affine matrix, flat ones too; `.matrix()` of the result gives it back.

    A mirror goes on the one axis that leaves the least rotation.
    """
    return decompose_affine(as_affine(matrix))


def decompose_affine(matrix: Matrix, mirror_axis: int | None = None) -> Decomposition:
    """`decompose` for a matrix that is already checked, with a say in where a mirror goes."""
    # Audits decompose whole scenes, so the steps are written out on plain numbers.
    (ax, bx, cx, tx), (ay, by, cy, ty), (az, bz, cz, tz), _ = matrix
    scale = sa, sb, sc = hypot(ax, ay, az), hypot(bx, by, bz), hypot(cx, cy, cz)

    # The unit axes a, b and c.
    if sa and sb and sc:
        ax, ay, az = ax / sa, ay / sa, az / sa
        bx, by, bz = bx / sb, by / sb, bz / sb
        cx, cy, cz = cx / sc, cy / sc, cz / sc
    else:
        (ax, ay, az), (bx, by, bz), (cx, cy, cz) = _completed_axes(matrix, scale)

    # Right-handed square axes a, y and z, of which y lies in the plane of a and b.
    nx, ny, nz = ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx
    yx, yy, yz = ny * az - nz * ay, nz * ax - nx * az, nx * ay - ny * ax
    if (length := hypot(yx, yy, yz)) > 2 * _FLAT:
        y = yx, yy, yz = yx / length, yy / length, yz / length
    else:
        y = yx, yy, yz = _perpendicular((ax, ay, az), (bx, by, bz))
    z = zx, zy, zz = ay * yz - az * yy, az * yx - ax * yz, ax * yy - ay * yx
    if ax * (by * cz - bz * cy) + ay * (bz * cx - bx * cz) + az * (bx * cy - by * cx) < -_FLAT:
        if mirror_axis is None:
            # Turning round the axis that points most backwards raises the trace the most.
            forwardness = round(ax, 9), round(yy, 9), round(-zz, 9)
            mirror_axis = forwardness.index(min(forwardness))
        return _decompose_mirrored(matrix, mirror_axis)

    # How far b and c lean from them.
    along_y, along_z = cx * yx + cy * yy + cz * yz, cx * zx + cy * zy + cz * zz
    ab = atan2(bx * ax + by * ay + bz * az, bx * yx + by * yy + bz * yz)
    ac = atan2(cx * ax + cy * ay + cz * az, hypot(along_y, along_z))
    bc = atan2(along_y, along_z)
    shear = (
        ab if abs(ab) > _FLAT else 0.0,
        ac if abs(ac) > _FLAT else 0.0,
        bc if abs(bc) > _FLAT else 0.0,
    )
    rotation = axes_to_quaternion((ax, ay, az), y, z)
    return tuple.__new__(Decomposition, ((tx, ty, tz), rotation, scale, shear, False))


def _decompose_mirrored(matrix: Matrix, axis: int) -> Decomposition:
    x, y, z = (-1.0 if index == axis else 1.0 for index in range(3))
    upright = [(a * x, b * y, c * z, offset) for a, b, c, offset in matrix]
    translation, rotation, (sx, sy, sz), shear, _ = decompose_affine(tuple(upright))
    return Decomposition(translation, rotation, (sx * x, sy * y, sz * z), shear, True)


def _completed_axes(matrix: Matrix, lengths: Vec3) -> list[Vec3]:
    """The columns' directions. An axis of zero scale is set square to the others."""
    known = {i: normalized(column(matrix, i)) for i in range(3) if lengths[i]}
    known = known or {0: (1.0, 0.0, 0.0)}
    for i in range(3):
        if i not in known:
            after, before = known.get((i + 1) % 3), known.get((i + 2) % 3)
            if after and before and hypot(*cross(after, before)) > _FLAT:
                known[i] = normalized(cross(after, before))
            else:
                known[i] = _perpendicular(after or before or known[0], column(IDENTITY, i))
    return [known[0], known[1], known[2]]


def _perpendicular(unit: Vec3, wish: Vec3) -> Vec3:
    """The direction square to `unit` that is nearest to `wish`."""
    normal = cross(unit, wish)
    if hypot(*normal) <= _FLAT:
        normal = cross(unit, column(IDENTITY, min(range(3), key=lambda i: abs(unit[i]))))
    return normalized(cross(normal, unit))


def with_signs(parts: Decomposition, signs: Sequence[float]) -> Decomposition:
    """The same matrix with these signs on its scale, if they give the same handedness."""
    flips = [
        copysign(1, old) * copysign(1, new) for old, new in zip(parts.scale, signs, strict=True)
    ]
    x, y, z = flips
    if x * y * z < 0 or x == y == z:
        return parts
    # Two flipped axes are a half turn about the third.
    w, i, j, k = quaternion_product(parts.rotation, (0.0, *(float(flip > 0) for flip in flips)))
    sign = -1.0 if w < 0 else 1.0
    (sx, sy, sz), (xy, xz, yz) = parts.scale, parts.shear
    return parts._replace(
        rotation=(sign * w + 0.0, sign * i + 0.0, sign * j + 0.0, sign * k + 0.0),
        scale=(sx * x, sy * y, sz * z),
        shear=(xy * x * y, xz * x * z, yz * y * z),
    )
