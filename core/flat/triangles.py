"""Point in triangle, by two methods that agree on every input.

The boundary is inside, either winding will do, and a flat triangle is the segment or point that
it is. In 3D the point counts where it falls, along the normal, on the triangle's plane.
"""

from collections.abc import Iterable
from math import isfinite
from typing import Any

from ..errors import GeometryError, SpiritLevelError
from ..maths.linalg import Vec3, VectorLike, as_vec3, cross, dot
from .predicates import ORIENTATION_ERROR, UNDERFLOW, as_integers, orientation

# Per squared length of the three offsets from a corner. It is several times what the weights can
# lose together, so a weight below minus this puts the point outside even a flat triangle.
_SOLVING_ERROR = 16 * ORIENTATION_ERROR


def point_in_triangle(
    p: VectorLike, a: VectorLike, b: VectorLike, c: VectorLike, method: str = "barycentric"
) -> bool:
    if method != "barycentric":
        if method != "same_side":
            raise SpiritLevelError(f'the method is "barycentric" or "same_side", not {method!r}')
        return _by_same_side(p, a, b, c)
    # Solves AP = v·AB + u·AC, scaled by the determinant, where the rounding cannot matter.
    try:
        (px, py), (ax, ay), (bx, by), (cx, cy) = p, a, b, c
        ax, ay = float(ax), float(ay)
        px, py, bx, by, cx, cy = px - ax, py - ay, bx - ax, by - ay, cx - ax, cy - ay
        bound = _SOLVING_ERROR * (px * px + py * py + bx * bx + by * by + cx * cx + cy * cy)
        if type(bound) is float and bound > UNDERFLOW:  # NumPy's scalars may have 32 bits.
            area, u, v = bx * cy - by * cx, bx * py - by * px, px * cy - py * cx
            if area < 0.0:
                area, u, v = -area, -u, -v
            if u + bound < 0.0 or v + bound < 0.0 or u + v > area + bound:
                return False
            if u > bound and v > bound and u + v < area - bound:
                return True
    except (TypeError, ValueError, OverflowError):
        pass
    return _by_same_side(p, a, b, c)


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


def _by_same_side(p: VectorLike, a: VectorLike, b: VectorLike, c: VectorLike) -> bool:
    """P is outside exactly when it is left of one edge and right of another."""
    try:
        (px, py), (ax, ay), (bx, by), (cx, cy) = p, a, b, c
        px, py, ax, ay = float(px), float(py), float(ax), float(ay)
        bx, by, cx, cy = float(bx), float(by), float(cx), float(cy)
    except (TypeError, ValueError, OverflowError):
        return _exactly_inside(p, a, b, c)  # 3D points, or bad input that it will name.
    if isfinite(px + py + ax + ay + bx + by + cx + cy):
        first = orientation(ax, ay, bx, by, px, py)
        second = orientation(bx, by, cx, cy, px, py)
        if first * second < 0:
            return False
        third = orientation(cx, cy, ax, ay, px, py)
        if first or second or third:
            return (first + second) * third >= 0
    return _exactly_inside(p, a, b, c)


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
