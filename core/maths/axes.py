"""Questions about a matrix's axes, asked when a mirror or shear is moved into an object's data."""

from functools import lru_cache
from math import hypot

from .linalg import (
    IDENTITY,
    Matrix,
    Vec3,
    chain,
    column,
    diagonal,
    dot,
    from_columns,
    inverse,
    linear_part,
    matrix_sum,
    scalar_quotient,
    transpose,
)
from .rotations import Quaternion, quaternion_to_matrix
from .tolerances import SKEW_TOLERANCE
from .trs import Decomposition, decompose_affine

# Entries this small, beside the matrix's size, are what 32-bit rounding leaves of zero.
_ROUNDING = 2e-6


def has_shear(matrix: Matrix) -> bool:
    """Stricter than the audit, so that what an edit leaves behind is never a finding."""
    x, y, z = (column(matrix, axis) for axis in range(3))
    return any(
        abs(dot(a, b)) > SKEW_TOLERANCE / 4 * hypot(*a) * hypot(*b)
        for a, b in ((x, y), (x, z), (y, z))
    )


def diagonal_of(matrix: Matrix) -> Vec3 | None:
    """The three factors, if the matrix only scales along the axes."""
    (x, a, b, _), (c, y, d, _), (e, f, z, _), _ = matrix
    stray = max(abs(a), abs(b), abs(c), abs(d), abs(e), abs(f))
    return (x, y, z) if stray <= _ROUNDING * min(abs(x), abs(y), abs(z)) else None


def permutation_of(matrix: Matrix) -> list[int | None]:
    """For each axis, the one axis that it comes from; None if it is a mix of several."""
    size = max(abs(value) for row in matrix[:3] for value in row[:3])
    parts = [[j for j in range(3) if abs(row[j]) > _ROUNDING * size] for row in matrix[:3]]
    return [axes[0] if len(axes) == 1 else None for axes in parts]


@lru_cache(maxsize=256)
def similarity_of(matrix: Matrix) -> tuple[Quaternion, float, bool] | None:
    """Its rotation, its one scale and whether it mirrors; None if it stretches or shears."""
    parts = decompose_affine(matrix)
    least, _, most = sorted(map(abs, parts.scale))
    if not least or most - least > 5 * _ROUNDING * most or parts.skew > 5 * _ROUNDING:
        return None
    return parts.rotation, 1.0 if abs(most - 1) < _ROUNDING else most, parts.mirrored


def squaring(matrix: Matrix, uniform: bool = False) -> Matrix:
    """D such that M·D has square axes, and one scale if asked.

    Z keeps its direction, and Y its side, so that cameras and lights keep their aim.
    """
    backwards = from_columns(column(matrix, axis) for axis in (2, 1, 0))
    parts = decompose_affine(backwards, mirror_axis=2)
    scale = parts.scale
    if uniform:
        scale = tuple(value / abs(value) for value in scale)
    square = chain(quaternion_to_matrix(parts.rotation), diagonal(*scale))
    wanted = from_columns(column(square, axis) for axis in (2, 1, 0))
    return tidied(chain(inverse(linear_part(matrix)), wanted))


def unsheared(parts: Decomposition) -> Decomposition:
    """With the rotation that is nearest to all three leaning axes, rather than true to X."""
    if not 0 < parts.skew < 1.5:
        return parts
    lean = parts._replace(translation=(0, 0, 0), scale=(1, 1, 1)).matrix()
    for _ in range(8):  # Newton's iteration for the polar decomposition.
        lean = scalar_quotient(matrix_sum(lean, transpose(inverse(lean))), 2)
    return parts._replace(rotation=decompose_affine(lean).rotation, shear=(0.0, 0.0, 0.0))


def tidied(change: Matrix) -> Matrix:
    """Rounded to what 32 bits hold, so that equal changes compare equal and share their data."""
    size = max(abs(value) for row in change[:3] for value in row[:3])
    rounded = from_columns(
        [float(f"{value:.7g}") if abs(value) > 2e-7 * size else 0.0 for value in axis[:3]]
        for axis in transpose(change)[:3]
    )
    return IDENTITY if rounded == IDENTITY else rounded
