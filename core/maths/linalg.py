"""Vectors and matrices as plain tuples.

A matrix is a sequence of rows acting on column vectors, so the translation is its last column
and `matrix_product(a, b)` applies `b` first.
"""

from collections.abc import Iterable, Sequence
from math import hypot, isfinite
from typing import Any

from ..errors import GeometryError

Vec3 = tuple[float, float, float]
Matrix = tuple[tuple[float, ...], ...]
# mathutils' and NumPy's types are welcome, and share no protocol that a checker recognises.
VectorLike = Sequence[float] | Any
MatrixLike = Sequence[Sequence[float]] | Any


def diagonal(x: float, y: float, z: float) -> Matrix:
    return ((x, 0.0, 0.0, 0.0), (0.0, y, 0.0, 0.0), (0.0, 0.0, z, 0.0), (0.0, 0.0, 0.0, 1.0))


IDENTITY = diagonal(1.0, 1.0, 1.0)
FLIP_X = diagonal(-1.0, 1.0, 1.0)


def as_numbers(values: VectorLike, what: str) -> tuple[float, ...]:
    try:
        if isinstance(values, str | bytes):
            raise TypeError
        numbers = tuple(map(float, values))
    except (TypeError, ValueError, OverflowError):
        raise GeometryError(f"{what} must be a sequence of numbers, not {values!r:.60}") from None
    if not all(map(isfinite, numbers)):
        raise GeometryError(f"{what} holds NaN or infinity: {numbers!r:.80}")
    return numbers


def as_vec3(values: VectorLike, what: str) -> Vec3:
    """Three finite floats; a 2D point gets z = 0."""
    match values:
        case (x, y, z) if type(x) is type(y) is type(z) is float and isfinite(x + y + z):
            return x, y, z
    numbers = as_numbers(values, what)
    if len(numbers) not in (2, 3):
        raise GeometryError(f"{what} needs 2 or 3 numbers, not {len(numbers)}")
    return numbers[0], numbers[1], numbers[2] if len(numbers) == 3 else 0.0


def as_matrix(rows: MatrixLike) -> Matrix:
    try:
        matrix = tuple(as_numbers(row, "a row of the matrix") for row in rows)
    except TypeError:
        raise GeometryError(f"a matrix is a sequence of rows, not {rows!r:.60}") from None
    if not matrix or not matrix[0] or any(len(row) != len(matrix[0]) for row in matrix):
        raise GeometryError("the rows of a matrix must be equally long, and not empty")
    return matrix


def as_affine(rows: MatrixLike) -> Matrix:
    """A finite 4x4 matrix with no perspective."""
    # Rows of plain numbers pass in one test, so the checks that name a fault run only after one.
    match rows:
        case ((a, b, c, x), (d, e, f, y), (g, h, i, z), (0.0, 0.0, 0.0, 1.0)):
            try:
                first = a * 1.0, b * 1.0, c * 1.0, x * 1.0
                second = d * 1.0, e * 1.0, f * 1.0, y * 1.0
                third = g * 1.0, h * 1.0, i * 1.0, z * 1.0
                total = a + b + c + x + d + e + f + y + g + h + i + z + 0.0
                if type(total) is float and isfinite(total):
                    return first, second, third, IDENTITY[3]
            except (TypeError, OverflowError):
                pass
    matrix = as_matrix(rows)
    if len(matrix) != 4 or len(matrix[0]) != 4:
        raise GeometryError(f"a transform is a 4x4 matrix, not {len(matrix)}x{len(matrix[0])}")
    if any(abs(got - want) > 1e-6 for got, want in zip(matrix[3], IDENTITY[3], strict=True)):
        raise GeometryError(f"the matrix is projective: its last row is {matrix[3]}, not 0 0 0 1")
    return (*matrix[:3], IDENTITY[3])


def dot(a: Sequence[float], b: Sequence[float]) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


def cross(a: Sequence[float], b: Sequence[float]) -> Vec3:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


def normalized(vector: Sequence[float]) -> Vec3:
    length = hypot(*vector)
    return vector[0] / length, vector[1] / length, vector[2] / length


def column(matrix: Matrix, index: int) -> Vec3:
    return matrix[0][index], matrix[1][index], matrix[2][index]


def from_columns(columns: Iterable[Sequence[float]], origin: Sequence[float] = (0, 0, 0)) -> Matrix:
    return (*zip(*columns, map(float, origin), strict=True), IDENTITY[3])


def translation_matrix(offset: Sequence[float]) -> Matrix:
    return from_columns((column(IDENTITY, axis) for axis in range(3)), offset)


def linear_part(matrix: Matrix) -> Matrix:
    return from_columns(column(matrix, axis) for axis in range(3))


def determinant(matrix: Matrix) -> float:
    """Of the upper-left 3x3 block: negative for a mirror."""
    return dot(matrix[0], cross(matrix[1], matrix[2]))


def transform_point(matrix: Matrix, point: Sequence[float]) -> Vec3:
    x, y, z = matrix[:3]
    return dot(x, point) + x[3], dot(y, point) + y[3], dot(z, point) + z[3]


def chain(first: Matrix, *others: Matrix) -> Matrix:
    """The product of affine matrices that are already checked."""
    for other in others:
        if first is IDENTITY:
            first = other
        elif other is not IDENTITY:
            (a, b, c, d), (e, f, g, h), (i, j, k, m), last = other
            (x0, y0, z0, w0), (x1, y1, z1, w1), (x2, y2, z2, w2) = first[:3]
            first = (
                (x0 * a + y0 * e + z0 * i, x0 * b + y0 * f + z0 * j,
                 x0 * c + y0 * g + z0 * k, x0 * d + y0 * h + z0 * m + w0),
                (x1 * a + y1 * e + z1 * i, x1 * b + y1 * f + z1 * j,
                 x1 * c + y1 * g + z1 * k, x1 * d + y1 * h + z1 * m + w1),
                (x2 * a + y2 * e + z2 * i, x2 * b + y2 * f + z2 * j,
                 x2 * c + y2 * g + z2 * k, x2 * d + y2 * h + z2 * m + w2),
                last,
            )  # fmt: skip
    return first


def is_finite(matrix: Matrix) -> bool:
    # A finite sum settles it at once.
    return isfinite(sum(map(sum, matrix))) or all(isfinite(v) for row in matrix for v in row)


def matrices_close(a: Matrix, b: Matrix, tolerance: float) -> bool:
    return all(
        abs(x - y) <= tolerance
        for row_a, row_b in zip(a, b, strict=True)
        for x, y in zip(row_a, row_b, strict=True)
    )


def matrix_sum(a: MatrixLike, b: MatrixLike) -> Matrix:
    a, b = as_matrix(a), as_matrix(b)
    if len(a) != len(b) or len(a[0]) != len(b[0]):
        raise GeometryError("the two matrices differ in size")
    return tuple(tuple(map(sum, zip(*rows, strict=True))) for rows in zip(a, b, strict=True))


def matrix_difference(a: MatrixLike, b: MatrixLike) -> Matrix:
    return matrix_sum(a, scalar_multiple(b, -1))


def matrix_product(a: MatrixLike, b: MatrixLike) -> Matrix:
    a, columns = as_matrix(a), transpose(b)
    if len(a[0]) != len(columns[0]):
        raise GeometryError("the first matrix needs as many columns as the second has rows")
    return tuple(
        tuple(sum(x * y for x, y in zip(row, col, strict=True)) for col in columns) for row in a
    )


def scalar_multiple(matrix: MatrixLike, factor: float) -> Matrix:
    (factor,) = as_numbers((factor,), "the factor")
    return tuple(tuple(value * factor for value in row) for row in as_matrix(matrix))


def scalar_quotient(matrix: MatrixLike, divisor: float) -> Matrix:
    (divisor,) = as_numbers((divisor,), "the divisor")
    if divisor == 0:
        raise GeometryError("the divisor is zero")
    return tuple(tuple(value / divisor for value in row) for row in as_matrix(matrix))


def outer_product(a: VectorLike, b: VectorLike) -> Matrix:
    right = as_numbers(b, "the second vector")
    return tuple(tuple(x * y for y in right) for x in as_numbers(a, "the first vector"))


def transpose(matrix: MatrixLike) -> Matrix:
    return tuple(zip(*as_matrix(matrix), strict=True))


def inverse(matrix: MatrixLike) -> Matrix:
    """Gauss-Jordan elimination with partial pivoting; a singular matrix is an error."""
    matrix = as_matrix(matrix)
    size = len(matrix)
    if len(matrix[0]) != size:
        raise GeometryError("only a square matrix has an inverse")
    rows = [[*row, *(float(i == j) for j in range(size))] for i, row in enumerate(matrix)]
    for step in range(size):
        best = max(range(step, size), key=lambda i: abs(rows[i][step]))
        rows[step], rows[best] = rows[best], rows[step]
        pivot = rows[step][step]
        if pivot == 0:
            raise GeometryError("the matrix is singular, so it has no inverse")
        rows[step] = lead = [value / pivot for value in rows[step]]
        for i, row in enumerate(rows):
            if i != step and row[step]:
                # What is left of two terms that cancel is rounding, not a pivot.
                rows[i] = [
                    0.0 if abs(rest := x - row[step] * y) < 4e-15 * abs(x) else rest
                    for x, y in zip(row, lead, strict=True)
                ]
    return tuple(tuple(row[size:]) for row in rows)
