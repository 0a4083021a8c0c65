"""Reflections across a plane given by a normal and a point."""

from .errors import GeometryError
from .linalg import (
    FLIP_X,
    IDENTITY,
    Matrix,
    MatrixLike,
    VectorLike,
    as_affine,
    as_vec3,
    chain,
    determinant,
    dot,
)


def householder(normal: VectorLike, point: VectorLike = (0, 0, 0)) -> Matrix:
    """I - 2·n·nᵀ for the unit normal n, moved so that the plane passes through `point`."""
    direction = as_vec3(normal, "the plane's normal")
    largest = max(map(abs, direction))
    if largest == 0:
        raise GeometryError("the plane's normal is zero, so it names no plane")
    # Dividing by n·n instead of normalising keeps axis and diagonal planes exact.
    n = [value / largest for value in direction]
    factor = 2 / dot(n, n)
    offset = dot(n, as_vec3(point, "the plane's point"))
    rows = (
        (*(IDENTITY[i][j] - factor * n[i] * n[j] for j in range(3)), factor * n[i] * offset + 0.0)
        for i in range(3)
    )
    return (*rows, IDENTITY[3])


def reflect_pose(matrix: MatrixLike, normal: VectorLike, point: VectorLike = (0, 0, 0)) -> Matrix:
    """The mirrored position, Y axis and Z axis, with X rebuilt so that the scale is positive.

    That is H·M·diag(-1, 1, 1, 1), or H·M alone for a matrix that was already mirrored.
    """
    matrix = as_affine(matrix)
    flip = IDENTITY if determinant(matrix) < 0 else FLIP_X
    return chain(householder(normal, point), matrix, flip)
