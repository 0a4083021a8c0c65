"""Point in triangle, by two methods that agree on every input.

The boundary is inside, either winding will do, and a flat triangle is the segment or point that
it is. In 3D the point counts where it falls, along the normal, on the triangle's plane.
"""

from collections.abc import Iterable
from math import isfinite
from typing import Any

from ..errors import GeometryError, SpiritLevelError
from ..linalg import Vec3, VectorLike, as_vec3, cross, dot
from .predicates import ORIENTATION_ERROR, UNDERFLOW, as_integers, orientation


def point_in_triangle(
    p: VectorLike, a: VectorLike, b: VectorLike, c: VectorLike, method: str = "barycentric"
) -> bool:
    test = _METHODS.get(method)
    if test is None:
        raise SpiritLevelError(f'the method is "barycentric" or "same_side", not {method!r}')
    try:
        (px, py), (ax, ay), (bx, by), (cx, cy) = p, a, b, c
        inside = test(
            float(px), float(py), float(ax), float(ay), float(bx), float(by), float(cx), float(cy)
        )
    except (TypeError, ValueError, OverflowError):
        inside = None  # 3D points, or bad input that the exact test will name.
    return _exactly_inside(p, a, b, c) if inside is None else inside


def points_in_triangle(
    points: Iterable[VectorLike], a: VectorLike, b: VectorLike, c: VectorLike
) -> list[bool]:
    """`point_in_triangle` for each point, with the triangle solved once."""
    if hasattr(points, "tolist"):
        points = points.tolist()  # pyright: ignore[reportAttributeAccessIssue]
    elif not isinstance(points, list | tuple):
        points = list(points)
    corners = [as_vec3(corner, "a corner of the triangle") for corner in (a, b, c)]
    if corners[0][2] == corners[1][2] == corners[2][2]:
        try:
            results = _batch(points, *(corner[:2] for corner in corners))
        except (TypeError, ValueError, OverflowError):
            results = None
        if results is not None:
            return results
    return [point_in_triangle(point, a, b, c) for point in points]


def barycentric(p: VectorLike, a: VectorLike, b: VectorLike, c: VectorLike) -> Vec3:
    """The weights of a, b and c that give p, correctly rounded. A flat triangle has none."""
    wa, wb, wc = _exact_weights(*_exact_offsets(p, a, b, c))
    total = wa + wb + wc
    if total == 0:
        raise GeometryError("the triangle is flat, so a point has no unique weights in it")
    return wa / total, wb / total, wc / total


def _by_barycentric(
    px: float, py: float, ax: float, ay: float, bx: float, by: float, cx: float, cy: float
) -> bool | None:
    """Solves AP = v·AB + u·AC, scaled by the determinant. None: floats cannot tell."""
    px, py, bx, by, cx, cy = px - ax, py - ay, bx - ax, by - ay, cx - ax, cy - ay
    area = bx * cy - by * cx
    u = bx * py - by * px
    v = px * cy - py * cx
    if area < 0:
        area, u, v = -area, -u, -v
    size = abs(bx) + abs(by) + abs(cx) + abs(cy)
    bound = 2 * ORIENTATION_ERROR * size * (size + abs(px) + abs(py)) + UNDERFLOW
    if area > bound:
        if u < -bound or v < -bound or u + v > area + bound:
            return False
        if u > bound and v > bound and u + v < area - bound:
            return True
    return None


def _by_same_side(
    px: float, py: float, ax: float, ay: float, bx: float, by: float, cx: float, cy: float
) -> bool | None:
    """P is outside exactly when it is left of one edge and right of another."""
    if not isfinite(px + py + ax + ay + bx + by + cx + cy):
        return None
    first = orientation(ax, ay, bx, by, px, py)
    second = orientation(bx, by, cx, cy, px, py)
    if first * second < 0:
        return False
    third = orientation(cx, cy, ax, ay, px, py)
    if first or second or third:
        return (first + second) * third >= 0
    return None


_METHODS = {"barycentric": _by_barycentric, "same_side": _by_same_side}


def _batch(points: Any, a: VectorLike, b: VectorLike, c: VectorLike) -> list[bool] | None:
    """None where the input needs the careful route: flat, far out of range, or not finite."""
    ax, ay = a
    bx, by, cx, cy = b[0] - ax, b[1] - ay, c[0] - ax, c[1] - ay
    area = bx * cy - by * cx
    size = abs(bx) + abs(by) + abs(cx) + abs(cy)
    if not abs(area) > 1e-9 * size * size + UNDERFLOW:
        return None
    # One bound serves all points: those far enough to exceed it are far outside.
    low = 16 * ORIENTATION_ERROR * size * size / abs(area)
    ux, uy, vx, vy = -by / area, bx / area, cy / area, -cx / area
    below, high, above = -low, 1 - low, 1 + low
    results: list[bool] = []
    total = 0.0
    for x, y in points:
        dx = x - ax
        dy = y - ay
        u = ux * dx + uy * dy
        total += u
        if u < below or (v := vx * dx + vy * dy) < below or u + v > above:
            results.append(False)
        elif u > low and v > low and u + v < high:
            results.append(True)
        else:
            results.append(point_in_triangle((x, y), a, b, c, "same_side"))
    # NumPy's 32-bit scalars would have made the sums above too coarse for the bound.
    return results if isinstance(total, float) and isfinite(total) else None


def _exact_offsets(*points: VectorLike) -> list[list[int]]:
    """From the first point to each other one, as whole numbers on one scale."""
    numbers = as_integers(*(value for point in points for value in as_vec3(point, "a point")))
    return [[numbers[start + i] - numbers[i] for i in range(3)] for start in (3, 6, 9)]


def _exact_weights(a: list[int], b: list[int], c: list[int]) -> list[float]:
    areas = cross(b, c), cross(c, a), cross(a, b)
    normal = [sum(parts) for parts in zip(*areas, strict=True)]
    return [dot(area, normal) for area in areas]


def _exactly_inside(p: VectorLike, a: VectorLike, b: VectorLike, c: VectorLike) -> bool:
    to_a, to_b, to_c = _exact_offsets(p, a, b, c)
    weights = _exact_weights(to_a, to_b, to_c)
    if any(weights):
        return min(weights) >= 0
    # Flat: compare on its line, looking along z if it lies level as a 2D triangle would.
    if to_a[2] == to_b[2] == to_c[2]:
        to_a[2] = to_b[2] = to_c[2] = 0
    edges = (to_a, to_b), (to_b, to_c), (to_c, to_a)
    return any(not any(cross(start, end)) and dot(start, end) <= 0 for start, end in edges)
