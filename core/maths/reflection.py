"""Reflections across a plane given by a normal and a point."""

from ..errors import GeometryError
from .linalg import IDENTITY, Matrix, MatrixLike, VectorLike, as_affine, as_vec3, chain, determinant

_ORIGIN = (0.0, 0.0, 0.0)


def householder(normal: VectorLike, point: VectorLike = _ORIGIN) -> Matrix:
    """I - 2·n·nᵀ for the unit normal n, moved so that the plane passes through `point`."""
    x, y, z = as_vec3(normal, "the plane's normal")
    largest = max(abs(x), abs(y), abs(z))
    if largest == 0:
        raise GeometryError("the plane's normal is zero, so it names no plane")
    # Dividing by n·n instead of normalising keeps axis and diagonal planes exact.
    x, y, z = x / largest, y / largest, z / largest
    factor = 2.0 / (x * x + y * y + z * z)
    px, py, pz = as_vec3(point, "the plane's point")
    offset = x * px + y * py + z * pz
    u, v, w = factor * x, factor * y, factor * z
    return (
        (1.0 - u * x, 0.0 - u * y, 0.0 - u * z, u * offset + 0.0),
        (0.0 - v * x, 1.0 - v * y, 0.0 - v * z, v * offset + 0.0),
        (0.0 - w * x, 0.0 - w * y, 1.0 - w * z, w * offset + 0.0),
        IDENTITY[3],
    )


def reflect_pose(matrix: MatrixLike, normal: VectorLike, point: VectorLike = _ORIGIN) -> Matrix:
    """The mirrored position, Y axis and Z axis, with X rebuilt so that the scale is positive.

    That is H·M·diag(-1, 1, 1, 1), or H·M alone for a matrix that was already mirrored.
    """
    matrix = as_affine(matrix)
    mirrored = chain(householder(normal, point), matrix)
    if determinant(matrix) < 0:
        return mirrored
    (a, b, c, x), (d, e, f, y), (g, h, i, z), last = mirrored
    return (0.0 - a, b, c, x), (0.0 - d, e, f, y), (0.0 - g, h, i, z), last
